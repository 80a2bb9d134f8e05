#include "model/session/deliver.h"

#include "model/session/waiting.h"
#include "model/session/whole-events.h"

/* A sample waits only until its thread returns to user space, so few do at a time. */
#define MOST_DEFERRED 4096

static const struct deferred_chain never_came;

static void count_malformed(struct session *session, u64 offset)
{
	if (!session->totals.malformed++)
		session->totals.first_malformed_offset = offset;
}

static inline struct event_totals *totals_of(struct session *session, const struct evsel *evsel)
{
	vec_extend_to(&session->totals.events, evsel->index + 1, 0);
	return &session->totals.events.items[evsel->index];
}

static inline bool decode(struct session *session, struct session_event *event,
			  struct sample_details *details)
{
	event->evsel = evlist__event_of(session->evlist, event->record);
	return event->evsel &&
	       sample__decode(&event->evsel->layout, event->record, &event->sample, details);
}

static bool is_selected(const struct session *session, const struct sample *sample)
{
	const struct session_options *options = session->options;

	if (options->time && sample->time &&
	    !time_ranges__contain(&session->time_ranges, sample->time))
		return false;
	return !options->cpus.len || sample->cpu < 0 ||
	       int_vec__contains(&options->cpus, sample->cpu);
}

static void survey_name(struct session *session, const struct session_event *event)
{
	const struct sample_filter *filter = &session->options->filter;
	const struct sample *sample = &event->sample;
	struct machine *machine = &session->machine;
	struct frame_key key = { .scope = sample->cpumode };

	if (!sample->ip || !is_selected(session, sample) ||
	    !filter__takes_task(filter, sample->pid, sample->tid) ||
	    !filter__takes_comm(filter,
				threads__comm_name(&machine->threads, event->thread->comm))) {
		name_survey__add(&machine->names, NULL);
		return;
	}
	if (sample->cpumode == PERF_RECORD_MISC_USER)
		key = machine__frame_key(machine, event->thread, sample->cpumode, sample->ip);
	name_survey__add(&machine->names, &key);
}

static inline void call_tool(struct session *session, const struct session_event *event)
{
	enum sample_side side = session->options->side;

	totals_of(session, event->evsel)->samples++;
	if (unlikely(name_survey__is_due(&session->machine.names)))
		survey_name(session, event);
	if (unlikely(side != SIDE_BOTH &&
		     cpumode__is_guest(event->sample.cpumode) != (side == SIDE_GUEST)))
		session->totals.other_side++;
	else if (session->tool->sample &&
		 (likely(!session->filters_samples) || is_selected(session, &event->sample)))
		session->tool->sample(session->tool, session, event);
}

void session__call_tool(struct session *session, const struct session_event *event)
{
	call_tool(session, event);
}

static inline void deliver_one(struct session *session, const struct session_event *event)
{
	struct session_event adjusted;

	if (unlikely(evsel__needs_adjusting(event->evsel))) {
		adjusted = *event;
		session_event__adjust(&adjusted);
		event = &adjusted;
	}
	if (unlikely(session->waits))
		session__deliver_among_waits(session, event);
	else
		call_tool(session, event);
}

/* With leader sampling, a sample carries each member's running count, and stands for one sample of
 * each. */
static void deliver_counts(struct session *session, const struct session_event *event)
{
	const struct evsel *leader = event->evsel;
	struct session_event member = *event;

	for (u64 i = 0; i < event->sample.details->nr_counts; i++) {
		struct counter_reading reading = sample__count(&leader->layout, &event->sample, i);
		u32 thread = leader->attr.inherit ? (u32)event->sample.tid : 0;
		u32 slot = hashmap__get(&session->previous_count_by_id, reading.id, thread);

		member.evsel = evlist__event_of_id(session->evlist, reading.id);
		if (!member.evsel) {
			count_malformed(session, event->offset);
			continue;
		}
		if (slot == NO_ID) {
			slot = (u32)session->previous_counts.len;
			vec_push(&session->previous_counts, 0);
			hashmap__put(&session->previous_count_by_id, reading.id, thread, slot);
		}
		member.sample.id = reading.id;
		member.sample.period = reading.value;
		/* A count that went down belongs to a new thread with the same id. */
		if (reading.value >= session->previous_counts.items[slot])
			member.sample.period -= session->previous_counts.items[slot];
		session->previous_counts.items[slot] = reading.value;
		if (member.sample.period)
			deliver_one(session, &member);
	}
}

static inline void deliver_sample(struct session *session, struct session_event *event)
{
	event->thread =
		threads__get(&session->machine.threads, event->sample.pid, event->sample.tid);
	if (unlikely(event->sample.details->nr_counts &&
		     event->evsel->attr.read_format & PERF_FORMAT_ID))
		deliver_counts(session, event);
	else
		deliver_one(session, event);
}

/* Delivers the waiting sample at @index, with @user in place of its marker and cookie. */
static void complete_deferred(struct session *session, size_t index,
			      const struct deferred_chain *user)
{
	struct deferred_sample *waiting = &session->deferred.items[index];
	autofree struct record_header *record = waiting->record;
	struct session_event event = { .record = record, .offset = waiting->offset };
	autovec u64_vec chain = { 0 };
	struct sample_details details;

	memmove(waiting, waiting + 1, (--session->deferred.len - index) * sizeof(*waiting));
	if (!decode(session, &event, &details))
		return;
	sample__join_callchain(&event.sample, user, &chain);
	event.sample.callchain = chain.items;
	event.sample.callchain_length = chain.len;
	deliver_sample(session, &event);
}

static void defer(struct session *session, const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	struct deferred_sample waiting = {
		.record = memcpy(xmalloc(event->record->size), event->record, event->record->size),
		.offset = event->offset,
		.cookie = sample->callchain[sample->callchain_length - 1],
		.tid = sample->tid,
	};

	if (session->deferred.len >= MOST_DEFERRED)
		complete_deferred(session, 0, &never_came);
	vec_push(&session->deferred, waiting);
}

static bool take_deferred_chain(struct session *session, const struct session_event *event)
{
	struct deferred_chain chain;

	if (!record__decode_deferred_chain(event->record, &chain))
		return false;
	for (size_t i = 0; i < session->deferred.len;) {
		const struct deferred_sample *waiting = &session->deferred.items[i];

		if (waiting->cookie == chain.cookie &&
		    (event->sample.tid == -1 || waiting->tid == event->sample.tid))
			complete_deferred(session, i, &chain);
		else
			i++;
	}
	return true;
}

/* Before the thread and its maps are forgotten. */
static void flush_deferred_of(struct session *session, const struct record_header *exit_record)
{
	struct task_record task;

	if (!record__decode_task(exit_record, &task))
		return;
	for (size_t i = 0; i < session->deferred.len;) {
		if (session->deferred.items[i].tid == task.tid)
			complete_deferred(session, i, &never_came);
		else
			i++;
	}
}

void session__flush_deferred(struct session *session)
{
	while (session->deferred.len && !session->stop)
		complete_deferred(session, 0, &never_came);
}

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
		totals_of(session, event->evsel)->lost_records++;
		return true;
	case RECORD_CALLCHAIN_DEFERRED:
		return take_deferred_chain(session, event);
	case RECORD_BUILD_ID:
		return take_build_id(session, record);
	default:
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
	/* Some recorders leave the sample id off the records that they synthesize. */
	if (record->type < RECORD_FIRST_USER_TYPE && !decode(session, &event, &details))
		event.evsel = evlist__at(session->evlist, 0);
	if (record->type == PERF_RECORD_EXIT)
		flush_deferred_of(session, record);
	if (!apply(session, &event))
		count_malformed(session, offset);
	else if (tool->record)
		tool->record(tool, session, &event);
}

void session__deliver(struct session *session, const struct record_header *record, u64 offset)
{
	struct sample_details details;
	struct session_event event;

	/* The mask matters only if the file is rewritten under us. */
	session->totals.records[record->type % RECORD_TYPE_LIMIT]++;
	if (unlikely(record->type != PERF_RECORD_SAMPLE)) {
		if (record->size >= sizeof(*record))
			deliver_other(session, record, offset);
		return;
	}
	event.record = record;
	event.offset = offset;
	event.kept_chain = NULL;
	event.state = STATE_RUNNING;
	if (unlikely(!decode(session, &event, &details))) {
		count_malformed(session, offset);
		return;
	}
	session->totals.good_samples++;
	if (unlikely(sample__is_deferred(&event.sample)))
		defer(session, &event);
	else
		deliver_sample(session, &event);
}

void session__free_delivery(struct session *session)
{
	vec_for_each(waiting, &session->deferred)
		free(waiting->record);
	vec_free(&session->deferred);
	hashmap__free(&session->previous_count_by_id);
	vec_free(&session->previous_counts);
	vec_free(&session->chain);
}
