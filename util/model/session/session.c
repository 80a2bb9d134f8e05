/* Opening a session, and the loop that reads and orders its records. */
#include "model/session/session.h"

#include <poll.h>
#include <sys/utsname.h>

#include "base/heap.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "cli/progress.h"
#include "format/data/tracing-data.h"
#include "format/event/loss-advice.h"
#include "model/machine/jit.h"
#include "model/runtime/lua/sysprof.h"
#include "model/session/deliver.h"
#include "model/session/pieces.h"
#include "model/session/waiting.h"
#include "model/session/whole-events.h"

#define RECORDS_BETWEEN_PAUSES 4096
/* A round of stack copies holds few samples, so rounds are joined until the workers have enough. */
#define SHORTEST_UNWINDING_ROUND (8U << 20)
/* A pipe counts as empty. */
#define SMALLEST_PREFAULTED (2U << 20)

/* A pipe on standard input is the recording, unless it is closed with nothing in it. */
static const char *default_input(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	struct stat status;

	if (fstat(STDIN_FILENO, &status) || !S_ISFIFO(status.st_mode))
		return "perf.data";
	return poll(&input, 1, -1) == 1 && input.revents & POLLIN ? "-" : "perf.data";
}

static void describe_origin(struct session *session)
{
	struct symbol_options *symbols = &session->symbols;
	const char *hostname = features__string(session->features, FEATURE_HOSTNAME);
	const char *architecture = features__string(session->features, FEATURE_ARCH);
	const struct evsel *first = evlist__at(session->evlist, 0);
	const struct stat *status = &session->reader.status;
	struct utsname here = { 0 };

	uname(&here);
	*symbols = session->options->symbols;
	session->cache_root = symbols->symfs ? xasprintf("%s/.debug", symbols->symfs) :
					       buildid_cache__default_root();
	symbols->cache_root = session->cache_root;
	session->os_release = xstrdup(features__string(session->features, FEATURE_OSRELEASE));
	symbols->os_release = session->os_release;
	symbols->is_from_this_host = !*hostname || str_equal(hostname, here.nodename);
	symbols->is_from_this_kernel = str_equal(symbols->os_release, here.release);
	symbols->has_chosen_clock = first->attr.use_clockid;
	symbols->clock = first->attr.clockid;
	symbols->has_32_bit_kernel =
		*architecture && !strstr(architecture, "64") && !str_equal(architecture, "s390x");
	machine__set_architecture(&session->machine, *architecture ? architecture : here.machine);
	session->machine.full_source_paths = session->options->full_source_paths;
	if (S_ISREG(status->st_mode))
		symbols->recorded_at_ns =
			(u64)status->st_mtim.tv_sec * NSEC_PER_SEC + (u64)status->st_mtim.tv_nsec;
}

static struct error *prepare_filters(struct session *session)
{
	const struct session_options *options = session->options;
	u64 sample_type = evlist__sample_type(session->evlist);
	struct cursor cpu_counts = features__cursor(session->features, FEATURE_NRCPUS);
	u32 nr_cpus = cursor__u32(&cpu_counts);
	struct time_range recorded;
	bool has_times = features__sample_times(session->features, &recorded.first, &recorded.last);

	if (options->itrace && session->features->present[FEATURE_AUXTRACE])
		return error__remedy(
			error__new("--itrace: decoding the hardware trace in %s is not supported",
				   session->reader.name),
			"leave it out to see the ordinary samples");
	if (options->cpus.len && nr_cpus && (u32)vec_last(&options->cpus) >= nr_cpus)
		return error__new("--cpu: %s is from a machine without a CPU %d",
				  session->reader.name, vec_last(&options->cpus));
	if (options->cpus.len && !(sample_type & PERF_SAMPLE_CPU))
		return error__remedy(
			error__new("--cpu: the samples of %s do not say which CPU they are from",
				   session->reader.name),
			"record with --sample-cpu or -a");
	if (options->time && !(sample_type & PERF_SAMPLE_TIME))
		return error__new("--time: the samples of %s have no times", session->reader.name);
	session->filters_samples = options->time || options->cpus.len;
	if (!options->time)
		return NULL;
	if (options->pieces)
		has_times |=
			piece_spans__find(options->pieces, &session->reader.recording, &recorded);
	return error__context(time_ranges__parse(&session->time_ranges, options->time,
						 has_times ? &recorded : NULL),
			      "--time");
}

static void start_empty(struct session *session, const struct session_options *options)
{
	heap__expect_growth();
	memset(session, 0, sizeof(*session));
	session->options = options;
	session->evlist = &session->reader.recording.evlist;
	session->features = &session->reader.recording.features;
	machine__init(&session->machine, &session->symbols);
	unwinder__init(&session->unwinder, &session->machine);
}

struct error *session__open(struct session *session, const struct session_options *options,
			    const char *path)
{
	struct build_id_record entry;
	struct cursor build_ids;

	start_empty(session, options);
	TRY(reader__open(&session->reader, path ? path : default_input(), options->force));
	if (!options->takes_sysprof)
		TRY(reader__refuse_sysprof(&session->reader));
	if (session->reader.recording.is_sysprof)
		TRY(sysprof__open(
			&session->sysprof, &session->reader, &session->machine,
			(struct lua_naming){ options->lua_names, options->compares_runs }));
	describe_origin(session);
	build_ids = features__cursor(session->features, FEATURE_BUILD_ID);
	while (cursor__left(&build_ids) && record__decode_build_id(&build_ids, &entry))
		machine__add_build_id(&session->machine, &entry);
	session__make_events_whole(session);
	TRY(session__find_waits(session));
	return prepare_filters(session);
}

void session__open_live(struct session *session, const struct session_options *options,
			struct evlist *evlist, struct feature_set *features)
{
	struct recording *recording = &session->reader.recording;

	start_empty(session, options);
	session->evlist = evlist;
	session->reader.name = xstrdup("the live profile");
	session->reader.fd = -1;
	recording->features = *features;
	*features = (struct feature_set){ 0 };
	recording__complete_events(recording);
	if (recording->tracing)
		tracing_data__attach(recording->tracing, evlist);
	session__make_events_whole(session);
	describe_origin(session);
}

struct prefaulter *session__prefault(const struct session *session)
{
	return session->reader.bytes_total >= SMALLEST_PREFAULTED ? prefaulter__start() : NULL;
}

void session__sweep(struct session *session, const space_list *also_in_use)
{
	/* Its rules are cached by the ids of DSOs. */
	unwinder__free(&session->unwinder);
	machine__sweep(&session->machine, also_in_use);
}

void session__forget_frames(struct session *session)
{
	stack_health__free(&session->stack_health);
	machine__forget_frames(&session->machine);
}

void session__close(struct session *session)
{
	if (!session->options)
		return;
	unwinder__free(&session->unwinder);
	stack_health__free(&session->stack_health);
	sysprof__free(session->sysprof);
	machine__free(&session->machine);
	order__free(&session->queue);
	reader__close(&session->reader);
	session__free_delivery(session);
	vec_free(&session->totals.events);
	vec_free(&session->time_ranges);
	free(session->cache_root);
	free(session->os_release);
	session->options = NULL;
}

static void deliver_released(struct session *session, size_t count, struct progress *progress)
{
	const struct queued_record *records = session->queue.records.items;

	for (size_t i = 0; i < count && !session->stop; i++) {
		if (i + RECORD_DISTANCE < count)
			prefetch(records[i + RECORD_DISTANCE].header);
		if (session->ahead.wants_stacks)
			session__look_ahead_at_stacks(session, records, i, count);
		session->machine.now = records[i].time;
		if (unlikely(records[i].time >= session->machine.next_change))
			machine__advance(&session->machine);
		session__deliver(session, records[i].header, records[i].offset);
		if (unlikely(i % RECORDS_BETWEEN_PAUSES == RECORDS_BETWEEN_PAUSES - 1))
			progress__update(progress, records[i].offset);
	}
	look_ahead__forget(&session->ahead);
}

static void end_round(struct session *session, u64 offset, struct progress *progress)
{
	deliver_released(session, order__end_round(&session->queue), progress);
	/* What still waits was read in the round that has just ended. */
	reader__release_before(&session->reader, session->round_start);
	session->round_start = offset;
	session->bytes_in_round = 0;
	progress__update(progress, offset);
}

static void take_user_record(struct session *session, const struct record *record,
			     struct progress *progress)
{
	u32 type = record->header->type;

	if (type == RECORD_ATTR || type == RECORD_TRACING_DATA || type == RECORD_FEATURE)
		session->events_changed = true;
	session__deliver(session, record->header, record->offset);
	if (type == RECORD_FINISHED_ROUND && reader__has_rounds(&session->reader))
		end_round(session, record->offset, progress);
}

/* Returns whether the record has to wait for its turn. */
static inline bool queue_or_deliver(struct session *session, const struct record *record,
				    bool sorted)
{
	const struct evsel *evsel =
		sorted ? evlist__event_of(session->evlist, record->header) : NULL;
	u64 time = evsel ? sample_layout__time(&evsel->layout, record->header) : 0;

	if (time == 0 || time == ~0ULL) {
		session__deliver(session, record->header, record->offset);
		return false;
	}
	order__add(&session->queue, record, time);
	return true;
}

void session__feed(struct session *session, struct tool *tool, struct record_source *source)
{
	struct progress unseen = { 0 };
	struct record record;

	session->tool = tool;
	session->machine.prefetch_symbols = tool->wants_symbols;
	while (source->next(source, &record)) {
		if (record.header->type == RECORD_FINISHED_ROUND)
			deliver_released(session, order__end_round(&session->queue), &unseen);
		else
			queue_or_deliver(session, &record, true);
	}
}

static void read_records(struct session *session, struct progress *progress)
{
	const struct evsel *first = evlist__at(session->evlist, 0);
	/* Unless every record has a time, sorting would part samples from their mappings. */
	bool sorted = !session->tool->file_order && first->attr.sample_id_all;
	struct record record;

	while (!session->stop && reader__next(&session->reader, &record)) {
		if (unlikely(record.header->type >= RECORD_FIRST_USER_TYPE)) {
			take_user_record(session, &record, progress);
			continue;
		}
		if (unlikely(session->events_changed)) {
			recording__complete_events(&session->reader.recording);
			session->events_changed = false;
		}
		if (!queue_or_deliver(session, &record, sorted))
			continue;
		session->bytes_in_round += record.header->size;
		if (unlikely(order__is_full(&session->queue)))
			end_round(session, record.offset, progress);
	}
	deliver_released(session, order__drain(&session->queue), progress);
	session__flush_deferred(session);
}

static void read_sysprof(struct session *session, struct progress *progress)
{
	struct record record;

	for (u64 count = 1; !session->stop && sysprof__next(session->sysprof, &record); count++) {
		session__deliver(session, record.header, record.offset);
		if (unlikely(count % RECORDS_BETWEEN_PAUSES == 0)) {
			reader__release_before(&session->reader, record.offset);
			progress__update(progress, record.offset);
		}
	}
}

static void warn_of_losses(const struct session *session, const struct tool *tool)
{
	const struct session_totals *totals = &session->totals;
	const char *name = session->reader.name;
	u64 lost = MAX(totals->lost_in_rings, totals->lost_samples);

	if (lost && !tool->reports_losses)
		log_warning("%s: %llu samples (%.2f%%) were lost while recording; record with %s",
			    name, lost,
			    100.0 * (double)lost /
				    ((double)lost + (double)totals->records[PERF_RECORD_SAMPLE]),
			    evlist__advice_on_losses(session->evlist));
	if (totals->skipped_samples * 100 > totals->records[PERF_RECORD_SAMPLE] &&
	    !tool->only_stack_warnings && !tool->reports_losses)
		log_warning("%s: %llu samples were skipped under load, and those just before them "
			    "stand for them; totals hold, but shares are less precise",
			    name, totals->skipped_samples);
	if (totals->malformed)
		log_warning("%s: skipped %llu damaged records, the first at offset %llu", name,
			    totals->malformed, totals->first_malformed_offset);
	if (session->queue.late_records)
		log_warning("%s: %llu records came too late to be put in time order, so some "
			    "samples may have the wrong names",
			    name, session->queue.late_records);
	if (totals->other_side && !session->options->side_given)
		log_warning("%s: %llu samples are a KVM guest's and are not shown; see them with "
			    "'perf kvm --guest'",
			    name, totals->other_side);
}

struct error *session__run(struct session *session, struct tool *tool)
{
	const struct session_totals *totals = &session->totals;
	struct progress progress = { 0 };

	session->tool = tool;
	session->machine.prefetch_symbols = tool->wants_symbols;
	if (tool->wants_symbols && !session->sysprof && !session->options->filter.dsos.len &&
	    !filter__looks_at_symbols(&session->options->filter))
		name_survey__start(&session->machine.names);
	if (!tool->hide_progress)
		progress__start(&progress, "Reading", session->reader.bytes_total);
	(session->sysprof ? read_sysprof : read_records)(session, &progress);
	progress__finish(&progress);
	if (session->stop)
		return NULL;
	TRY(reader__conclude(&session->reader));
	if (session->sysprof)
		TRY(sysprof__conclude(session->sysprof));
	if (totals->records[PERF_RECORD_SAMPLE] && !totals->good_samples)
		return error__new(
			"%s: damaged at offset %llu: no sample fits its event's description",
			session->reader.name, totals->first_malformed_offset);
	if (!tool->only_stack_warnings) {
		warn_of_losses(session, tool);
		session__tell_of_whole_events(session);
	}
	name_survey__warn(&session->machine.names, &session->machine);
	if (tool->no_stack_warnings)
		return NULL;
	if (session->sysprof)
		sysprof__warn_of_stacks(session->sysprof);
	else
		stack_health__warn(&session->stack_health, &session->machine);
	return NULL;
}
