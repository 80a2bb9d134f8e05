/* The loop that reads, orders and applies a session's records, and what it says at the end. */
#include "base/log.h"
#include "format/event/loss-advice.h"
#include "model/machine/changes.h"
#include "model/machine/jit.h"
#include "model/machine/mappings.h"
#include "model/session/session.h"
#include "model/session/whole-events.h"
#include "model/stacks/unnamed.h"

#define RECORDS_BETWEEN_REPORTS 4096
#define SAMPLES_BETWEEN_PAUSES (4U << 20)
#define RECORDS_AHEAD 16

static bool take_build_id(struct session *session, const struct record_header *record)
{
	struct build_id_record entry;
	struct cursor cursor = cursor__over(record, record->size, false);

	if (!record__decode_build_id(&cursor, &entry))
		return false;
	machine__add_build_id(&session->machine, &entry);
	return true;
}

static bool apply(struct session *session, const struct session_event *event)
{
	const struct record_header *record = event->record;
	struct thread_table *threads = &session->machine.threads;
	struct lines_record names;
	struct task_record task;

	switch (record->type) {
	case PERF_RECORD_LOST:
		session->totals.lost_in_rings += record__lost_count(record);
		return true;
	case PERF_RECORD_LOST_SAMPLES:
		if (record->misc & MISC_LOSS_MADE_UP) {
			session->totals.skipped_samples += record__lost_count(record);
			return true;
		}
		session->totals.lost_samples += record__lost_count(record);
		sample_totals__of(&session->totals.samples, event->evsel)->lost_records++;
		return true;
	case RECORD_CALLCHAIN_DEFERRED:
		return dispatcher__take_chain(&session->dispatcher, event);
	case RECORD_BUILD_ID:
		return take_build_id(session, record);
	case PERF_RECORD_BPF_EVENT:
		workers__expect_change(&session->workers);
		if (record__decode_jit_names(record, &names))
			machine__map_jit_names(&session->machine, &names);
		return machine__apply(&session->machine, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		workers__expect_change(&session->workers);
		threads__set_on_cpu(threads,
				    threads__get(threads, event->sample.pid, event->sample.tid),
				    !(record->misc & PERF_RECORD_MISC_SWITCH_OUT));
		return true;
	default:
		/* Before the thread and its maps are forgotten. */
		if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task))
			dispatcher__give_up(&session->dispatcher, &task.tid);
		workers__expect_change(&session->workers);
		return machine__apply(&session->machine, record);
	}
}

static void deliver_other(struct session *session, const struct record_header *record, u64 offset)
{
	struct session_event event = { .record = record,
				       .offset = offset,
				       .sample = { .pid = -1, .tid = -1, .cpu = -1 } };
	struct sample_details details = { 0 };
	struct tool *tool = session->tool;

	event.sample.details = &details;
	if (record->type < RECORD_FIRST_USER_TYPE) {
		event.evsel = evlist__event_of(session->evlist, record);
		/* Some recorders leave the sample id off the records that they synthesize. */
		if (!event.evsel ||
		    !sample__decode(&event.evsel->layout, record, &event.sample, &details))
			event.evsel = evlist__at(session->evlist, 0);
	}
	if (heap_ledger__is_open(&session->dispatcher.heap))
		heap_ledger__note(&session->dispatcher.heap, &event);
	if (!apply(session, &event))
		sample_totals__count_malformed(&session->totals.samples, offset, record->type);
	else if (tool->record)
		tool->record(tool, session, &event);
	if (!tool->is_parallel && tool->out && !output__relieve(tool->out))
		session->stop = true;
}

static void pause_workers(struct session *session)
{
	workers__drain(&session->workers);
	/* Names are made on first need, which must not be on a worker. */
	evlist__for_each(evsel, session->evlist)
		evsel__name(evsel);
	if (session->tool->pause)
		session->tool->pause(session->tool, session);
	session->tool->wants_pause = false;
	session->is_tool_prepared = true;
}

/* A pipe can add or rename events at any time, and workers read them. */
static void before_events_change(struct reader *reader)
{
	struct session *session = container_of(reader, struct session, reader);

	workers__drain(&session->workers);
	session->is_tool_prepared = false;
}

static inline void deliver(struct session *session, const struct record_header *record, u64 offset)
{
	/* The mask matters only if the file is rewritten under us. */
	session->totals.records[record->type % RECORD_TYPE_LIMIT]++;
	if (likely(record->type == PERF_RECORD_SAMPLE)) {
		if (unlikely(!session->is_tool_prepared ||
			     atomic_load_explicit(&session->tool->wants_pause,
						  memory_order_relaxed) ||
			     session->totals.records[PERF_RECORD_SAMPLE] % SAMPLES_BETWEEN_PAUSES ==
				     0))
			pause_workers(session);
		dispatcher__add(&session->dispatcher, record, offset);
		session->stop |= session->workers.output_failed;
	} else if (record->size >= sizeof(*record)) {
		deliver_other(session, record, offset);
	}
}

/* No record before @offset waits to be put in order. */
static void report_progress(struct session *session, u64 offset)
{
	reader__release_before(session->current,
			       MIN(offset, workers__least_offset(&session->workers)));
	progress__update(&session->progress, session->sequence.bytes_done + offset);
	if (session->tool->show_progress)
		session->tool->show_progress(session->tool, session);
}

static void deliver_released(struct session *session, size_t count)
{
	const struct queued_record *records = session->queue.records.items;

	for (size_t i = 0; i < count && !session->stop; i++) {
		prefetch(records[MIN(i + RECORDS_AHEAD, count - 1)].header);
		session->machine.now = records[i].time - session->time_shift;
		if (unlikely(session->machine.now >= session->machine.next_change)) {
			workers__expect_change(&session->workers);
			machine__advance(&session->machine);
		}
		deliver(session, records[i].header, records[i].offset);
		if (unlikely(i % RECORDS_BETWEEN_REPORTS == RECORDS_BETWEEN_REPORTS - 1)) {
			progress__update(&session->progress,
					 session->sequence.bytes_done + records[i].offset);
			if (session->tool->show_progress)
				session->tool->show_progress(session->tool, session);
		}
	}
}

static void end_round(struct session *session, u64 offset)
{
	deliver_released(session, order__end_round(&session->queue));
	/* What still waits was read in the round that has just ended. */
	report_progress(session, session->round_start);
	session->round_start = offset;
}

static void take_user_record(struct session *session, const struct record *record)
{
	u32 type = record->header->type;

	if (type == RECORD_ATTR || type == RECORD_TRACING_DATA || type == RECORD_FEATURE)
		session->events_changed = true;
	deliver(session, record->header, record->offset);
	if (type == RECORD_FINISHED_ROUND && reader__has_rounds(session->current))
		end_round(session, record->offset);
}

static void read_records(struct session *session, struct record_source *source)
{
	/* Unless every record has a time, sorting would part samples from their mappings. */
	bool sorts =
		!session->tool->file_order && evlist__at(session->evlist, 0)->attr.sample_id_all;
	struct record record;

	for (u64 count = 1; !session->stop && source->next(source, &record); count++) {
		const struct evsel *evsel;
		u64 time;

		session->workers.copies_records |= record.transient;
		if (unlikely(record.header->type >= RECORD_FIRST_USER_TYPE)) {
			take_user_record(session, &record);
			continue;
		}
		if (unlikely(session->events_changed)) {
			workers__drain(&session->workers);
			recording__complete_events(&session->reader.recording);
			session->events_changed = false;
		}
		evsel = sorts ? evlist__event_of(session->evlist, record.header) : NULL;
		time = evsel ? sample_layout__time(&evsel->layout, record.header) : 0;
		if (likely(time && time != ~0ULL))
			order__add(&session->queue, &record, time);
		else
			deliver(session, record.header, record.offset);
		if (unlikely(order__is_full(&session->queue)))
			end_round(session, record.offset);
		else if (unlikely(!sorts && count % RECORDS_BETWEEN_REPORTS == 0))
			report_progress(session, record.offset);
	}
}

static void await_readers(struct machine *machine)
{
	workers__drain(&container_of(machine, struct session, machine)->workers);
}

static void start_workers(struct session *session, struct tool *tool)
{
	const struct session_options *options = session->options;
	struct worker model = {
		.resolver = { .rules = tool->frames, .runtime = session->runtime },
		.stack_rules = tool->stacks,
		.inlines = options->inline_frames ?: tool->inlines,
		.shows_interpreter = options->shows_interpreter,
		.has_stack_copies = evlist__sample_type(session->evlist) & PERF_SAMPLE_STACK_USER,
	};

	model.stack_rules.max_depth = options->max_stack_given ? options->max_stack : UINT32_MAX;
	model.resolver.rules.with_symbols |= filter__looks_at_symbols(&options->filter);
	/* The list of symbols to show can hold addresses. */
	model.resolver.rules.by_function &= !options->filter.symbols.len;
	/* A runtime's source changes the machine as it reads. */
	tool->is_parallel &= !session->runtime;
	session->tool = tool;
	session->dispatcher.joined_waits = tool->wants_wakers ? session->selection.waits : NULL;
	session->dispatcher.pieces.stay_apart = tool->keeps_pieces;
	session->machine.wants_symbols = tool->frames.with_symbols;
	session->machine.await_readers = await_readers;
	session->reader.before_change = before_events_change;
	workers__start(&session->workers, session, &session->machine, &session->selection, tool,
		       &model);
}

static void await_workers(struct session *session)
{
	struct survey leaves = { 0 };

	workers__drain(&session->workers);
	vec_for_each(worker, &session->workers.list) {
		sample_totals__merge(&session->totals.samples, &(*worker)->totals);
		survey__merge(&leaves, &(*worker)->leaves);
	}
	survey__release_warnings(&leaves, session->machine.store);
	survey__free(&session->workers.list.items[0]->leaves);
	session->workers.list.items[0]->leaves = leaves;
	dso_store__hold_warnings(session->machine.store, false);
}

void session__feed(struct session *session, struct tool *tool, struct record_source *source)
{
	if (!session->tool)
		start_workers(session, tool);
	dso_store__hold_warnings(session->machine.store, tool->is_parallel);
	read_records(session, source);
	await_workers(session);
}

void session__warn_of_stacks(struct session *session)
{
	struct stack_health health = { 0 };

	vec_for_each(worker, &session->workers.list)
		stack_health__merge(&health, &(*worker)->health);
	if (session->runtime)
		session->runtime->warn_of_stacks(session->runtime);
	else
		stack_health__warn(&health);
	stack_health__free(&health);
}

/* To be freed. Allocations do not pass through the rings, so the rate has no part in their loss. */
static char *advise_on_losses(const struct session *session)
{
	const char *for_rings = evlist__advice_on_losses(session->evlist);
	bool in_heap = false, in_rings = session->totals.lost_in_rings;

	evlist__for_each(evsel, session->evlist) {
		if (session__event_totals(session, evsel).lost_records)
			*(evsel->heap_event ? &in_heap : &in_rings) = true;
	}
	if (in_heap && in_rings)
		return xasprintf("%s and " ADVICE_ON_HEAP_LOSSES, for_rings);
	return xstrdup(in_heap ? ADVICE_ON_HEAP_LOSSES : for_rings);
}

static void warn_of_losses(const struct session *session, const struct tool *tool)
{
	const struct session_totals *totals = &session->totals;
	const char *name = session->reader.name;
	u64 lost = MAX(totals->lost_in_rings, totals->lost_samples);
	autofree char *advice = lost ? advise_on_losses(session) : NULL;

	if (lost && !tool->reports_losses)
		log_warning("%s: %llu samples (%.2f%%) were lost while recording; record with %s",
			    name, lost,
			    100.0 * (double)lost /
				    ((double)lost + (double)totals->records[PERF_RECORD_SAMPLE]),
			    advice);
	if (totals->skipped_samples * 100 > totals->records[PERF_RECORD_SAMPLE] &&
	    !tool->only_stack_warnings && !tool->reports_losses)
		log_warning("%s: %llu samples were skipped under load, and those just before them "
			    "stand for them; totals hold, but shares are less precise",
			    name, totals->skipped_samples);
	if (session->dispatcher.heap.totals.has_lost_frees)
		log_warning("%s: frees were lost, so it has no heap-peak or heap-live", name);
	if (totals->samples.malformed)
		log_warning("%s: skipped %llu damaged records, the first at offset %#llx: %s (%u)",
			    name, totals->samples.malformed, totals->samples.first_malformed_offset,
			    record_type__name(totals->samples.first_malformed_type) ?: "unknown",
			    totals->samples.first_malformed_type);
	if (session->queue.late_records)
		log_warning("%s: %llu records came too late to be put in time order, so some "
			    "samples may have the wrong names",
			    name, session->queue.late_records);
	if (totals->samples.other_side && !session->options->side_given)
		log_warning("%s: %llu samples are a KVM guest's and are not shown; see them with "
			    "'perf kvm --guest'",
			    name, totals->samples.other_side);
}

static struct error *conclude(struct session *session, const struct tool *tool)
{
	const struct session_totals *totals = &session->totals;

	if (!session->sequence.pieces.len)
		TRY(reader__conclude(&session->reader));
	if (session->runtime)
		TRY(session->runtime->conclude(session->runtime));
	if (totals->records[PERF_RECORD_SAMPLE] && !totals->samples.good_samples)
		return error__new(
			"%s: damaged at offset %llu: no sample fits its event's description",
			session->reader.name, totals->samples.first_malformed_offset);
	if (!tool->only_stack_warnings) {
		warn_of_losses(session, tool);
		evlist__tell_of_whole(session->evlist, session->features, session->reader.name,
				      tool);
	}
	survey__warn_of_unnamed(&session->workers.list.items[0]->leaves, session->machine.store);
	if (!tool->no_stack_warnings)
		session__warn_of_stacks(session);
	return NULL;
}

static void read_all(struct session *session, struct record_source *source)
{
	read_records(session, source);
	deliver_released(session, order__drain(&session->queue));
}

static struct error *read_sequence(struct session *session)
{
	const struct sequence_piece *piece, *last = NULL;

	while (!session->stop && (piece = sequence__next(&session->sequence, session->evlist))) {
		session__begin_piece(session, last && last->origin == piece->origin);
		session->time_shift = piece->shift;
		session->round_start = session->queue.released_time = 0;
		session->queue.newest_time = session->queue.previous_round_time = 0;
		read_all(session, sequence__source(&session->sequence));
		last = piece;
		if (piece == &vec_last(&session->sequence.pieces) ||
		    piece[1].origin != piece->origin)
			dispatcher__give_up(&session->dispatcher, NULL);
		workers__drain(&session->workers);
		workers__expect_change(&session->workers);
		if (!session->stop)
			TRY(sequence__end_piece(&session->sequence));
	}
	return NULL;
}

struct error *session__run(struct session *session, struct tool *tool)
{
	const struct sample_filter *filter = &session->options->filter;
	struct error *error = NULL;

	start_workers(session, tool);
	session->selection.surveys_names = tool->frames.with_symbols && !session->runtime &&
					   !tool->no_stack_warnings && !filter->dsos.len &&
					   !filter__looks_at_symbols(filter);
	if (!tool->file_order)
		heap_ledger__init(&session->dispatcher.heap, session->evlist, &session->workers,
				  &session->machine, &session->selection);
	if (!tool->hide_progress && !tool->show_progress)
		progress__start(&session->progress, "Reading",
				session->sequence.bytes_total ?: session->reader.bytes_total);
	dso_store__hold_warnings(session->machine.store, tool->is_parallel);
	if (session->sequence.pieces.len)
		error = read_sequence(session);
	else
		read_all(session,
			 session->runtime ? session->runtime->source : &session->reader.source);
	if (!session->stop)
		dispatcher__give_up(&session->dispatcher, NULL);
	if (!session->stop && heap_ledger__is_open(&session->dispatcher.heap))
		heap_ledger__finish(&session->dispatcher.heap);
	workers__drain(&session->workers);
	order__free(&session->queue);
	progress__finish(&session->progress);
	await_workers(session);
	if (error || session->stop || (tool->out && tool->out->error_code))
		return error;
	return conclude(session, tool);
}
