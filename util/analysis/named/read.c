#include "analysis/named/read.h"

#include "analysis/named/happenings.h"
#include "base/log.h"
#include "binary/symbol/overloads.h"
#include "model/profile/builder.h"

/* The places in a label set, as make_plan() fills it. */
enum {
	TASK_LABEL = 1,
	PROCESS_LABEL,
	STATE_LABEL,
	WAKER_LABEL
};

struct naming {
	struct named_profile *named;
	const struct named_request *request;
	struct session session;
	struct profile_plan plan;
	struct profile_builder builder;
	struct profile profile;
	struct happenings happenings;
	struct named_recording recording;

	/* From the profile's ids to the named ones; NO_ID until they are needed. */
	u32_vec events, threads, frames, binaries, mappings, samples;
	struct intern_table thread_keys;
	struct hashmap wakers; /* by label */
	u32_vec path;
};

static enum code_kind kind_of(const struct frame *frame)
{
	const struct dso *dso = frame__dso(frame);

	if (frame->kind == FRAME_MARKER)
		return CODE_TRUNCATED;
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL ||
	    frame->cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return CODE_KERNEL;
	return frame->kind == FRAME_INTERPRETED || (dso && dso->kind == DSO_JIT) ? CODE_JIT :
										   CODE_USER;
}

static u32 find_mapping(struct naming *naming, const struct map *map)
{
	if (!map)
		return NO_ID;
	vec_extend_to(&naming->mappings, map->id + 1UL, 0xff);
	if (naming->mappings.items[map->id] == NO_ID)
		naming->mappings.items[map->id] = named_profile__add_mapping(naming->named, map);
	return naming->mappings.items[map->id];
}

static u32 find_binary(struct naming *naming, const struct dso *dso)
{
	if (!dso)
		return NO_ID;
	vec_extend_to(&naming->binaries, dso->id + 1UL, 0xff);
	if (naming->binaries.items[dso->id] == NO_ID)
		naming->binaries.items[dso->id] = named_profile__add_binary(naming->named, dso);
	return naming->binaries.items[dso->id];
}

static char *name_without_symbol(const struct frame *frame)
{
	const char *binary = frame->map ? frame->map->dso->short_name : "unknown";

	return xasprintf(*binary == '[' ? "%s" : "[%s]", binary);
}

static u32 add_function(struct naming *naming, const struct frame *frame)
{
	struct named_profile *named = naming->named;
	const struct symbol *symbol = frame->symbol;
	autofree char *stand_in = symbol ? NULL : name_without_symbol(frame);
	struct named_function function = {
		.name = named_profile__string(named,
					      symbol ? symbol__distinct_name(symbol) : stand_in),
		.binary = find_binary(naming, frame__dso(frame)),
		.kind = kind_of(frame),
		.inlined = symbol && symbol->inlined,
		.has_symbol = symbol != NULL,
	};

	return named_profile__add_function(named, &function);
}

static u32 add_frame(struct naming *naming, const struct frame *frame)
{
	struct named_frame shown = { .function = add_function(naming, frame), .mapping = NO_ID };

	if (naming->request->with_lines && frame->kind != FRAME_MARKER) {
		const struct source_place *place = frame__place(frame);
		u64 address = frame__address(frame);

		shown.mapping = find_mapping(naming, frame->map);
		shown.address = address - (frame->is_return_address && frame->map &&
					   frame->ip > frame->map->start &&
					   !(frame->symbol && frame->symbol->start == address));
		shown.file = place->file ? named_profile__string(naming->named, place->file) : NULL;
		shown.line = place->line;
		if (place->file && *place->file != '/' && place->folder)
			shown.folder = named_profile__string(naming->named, place->folder);
	}
	return named_profile__add_frame(naming->named, &shown);
}

static u32 add_state_frame(struct named_profile *profile, enum run_state state)
{
	autofree char *name = xasprintf("[%s]", run_state__frame_name(state));
	struct named_function function = {
		.name = named_profile__string(profile, name),
		.binary = NO_ID,
		.kind = state == STATE_BLOCKED	? CODE_BLOCKED :
			state == STATE_RUNNABLE ? CODE_RUNNABLE :
						  CODE_UNKNOWN_STATE,
	};

	return named_profile__add_frame(
		profile,
		&(struct named_frame){ .function = named_profile__add_function(profile, &function),
				       .mapping = NO_ID });
}

static u32 add_stack(struct naming *naming, const struct profile_sample *sample)
{
	enum run_state state = profile__labels(&naming->profile, sample->labels)[STATE_LABEL];
	u32_vec *path = &naming->path;
	u32 depth;
	const frame_id *frames = profile__stack(&naming->profile, sample->stack, &depth);

	path->len = 0;
	vec_reserve(path, depth + 1UL);
	while (depth--) {
		u32 *frame = &naming->frames.items[frames[depth]];

		if (unlikely(*frame == NO_ID))
			*frame = add_frame(naming, profile__frame(&naming->profile, frames[depth]));
		path->items[path->len++] = *frame;
	}
	if (state != STATE_RUNNING)
		vec_push(path, add_state_frame(naming->named, state));
	return intern__add(&naming->named->stacks, path->items, path->len * sizeof(u32));
}

CAPTURE_DETAIL(capture_cgroup, cgroup)

static const char *find_cgroup(const struct naming *naming, u32 label_set)
{
	if (!naming->request->with_cgroups)
		return "";
	return machine__cgroup_name(&naming->session.machine, profile__label(&naming->profile, label_set, capture_cgroup)) ?:
		       "";
}

static u32 add_thread(struct naming *naming, u32 label_set)
{
	const u64 *labels = profile__labels(&naming->profile, label_set);
	struct named_profile *named = naming->named;
	struct named_thread thread = {
		.comm = named_profile__string(named, profile__comm(&naming->profile, label_set)),
		.process = named_profile__string(
			named, comms__name(naming->profile.comms, (comm_id)labels[PROCESS_LABEL])),
		.cgroup = named_profile__string(named, find_cgroup(naming, label_set)),
		.pid = (s32)(labels[TASK_LABEL] >> 32),
		.tid = (s32)labels[TASK_LABEL],
		.recording = (u32)named->recordings.len,
	};
	u64 key[] = { (uintptr_t)thread.comm, labels[TASK_LABEL], (uintptr_t)thread.cgroup };
	size_t known = intern__count(&naming->thread_keys);
	size_t earlier = named->threads.len - known;
	u32 index = intern__add(&naming->thread_keys, key, sizeof(key));

	if (index == known)
		vec_push(&named->threads, thread);
	return (u32)earlier + index;
}

/* What is live in the chosen time can have been allocated long before, and is put at its start. */
static u64 not_before_chosen_time(const struct naming *naming, u64 time)
{
	const time_ranges *ranges = &naming->session.selection.time_ranges;

	return time && ranges->len ? MAX(time, ranges->items[0].first) : time;
}

/* That nothing is live is a result too, and readers of objects expect its columns. */
static void expect_live_objects(struct naming *naming)
{
	const struct heap_ledger *heap = &naming->session.dispatcher.heap;
	u32 *events = naming->events.items;

	if (heap_ledger__is_open(heap) && !heap->totals.has_lost_frees &&
	    events[heap->events[HEAP_ALLOCATED]->index] != NO_ID)
		events[heap->events[HEAP_LIVE]->index] = 0;
}

/* Marks the samples that the filters let through, and adds their events in the recording's order.
 */
static void choose_samples(struct naming *naming)
{
	const struct profile *profile = &naming->profile;
	const struct sample_filter *filter = &naming->request->session->filter;
	struct time_span span = { 0 };

	vec_extend_to(&naming->events, evlist__count(naming->session.evlist), 0xff);
	vec_for_each(sample, &profile->samples) {
		bool is_chosen = profile__has_chosen_task(profile, filter, sample->labels);

		if (is_chosen)
			time_span__widen(&span, profile->spans.items[sample->labels]);
		is_chosen = is_chosen &&
			    filter__takes_frame(filter, profile__frame(profile, sample->leaf));
		if (is_chosen)
			naming->events.items[profile__event(profile, sample->labels)] = 0;
		vec_push(&naming->samples, is_chosen ? 0 : NO_ID);
	}
	if (naming->request->counts_objects)
		expect_live_objects(naming);
	evlist__for_each(evsel, naming->session.evlist) {
		if (naming->events.items[evsel->index] != NO_ID)
			naming->events.items[evsel->index] =
				named_profile__add_event(naming->named, evsel);
	}
	naming->recording.first_time = not_before_chosen_time(naming, span.first);
	naming->recording.last_time = not_before_chosen_time(naming, span.last);
}

static void add_waker_stack(struct strbuf *text, const struct session_event *event,
			    const struct wait_cause *cause)
{
	const u32_vec *frames = session_event__waker_stack(event, cause);

	for (size_t i = 0; frames && i < frames->len; i++) {
		const struct frame *frame = session_event__frame(event, frames->items[i]);
		autofree char *stand_in = frame->symbol ? NULL : name_without_symbol(frame);

		strbuf__add_char(text, '\0');
		strbuf__add_str(text, stand_in ?: symbol__distinct_name(frame->symbol));
	}
}

/* A recorded thread's tid or 0, above a text: the name, and a NUL before each function's. */
static u64 capture_waker(const struct labelled *item)
{
	struct wait_cause cause = item->event->state == STATE_BLOCKED ?
					  wait_cause__decode(&item->event->sample) :
					  NO_WAIT_CAUSE;
	STRBUF(text);

	if (cause.waker == WAKER_UNKNOWN)
		return NO_ID;
	if (cause.waker != WAKER_THREAD || *cause.waker_name)
		return intern__add_str(item->bytes, *cause.waker_name ?
							    cause.waker_name :
							    waker_kind__name(cause.waker));
	add_waker_stack(&text, item->event, &cause);
	return pack_ids((u32)cause.tid, intern__add(item->bytes, strbuf__str(&text), text.len));
}

static u32 name_waker(struct naming *naming, u64 word)
{
	const char *text = intern__bytes(&naming->profile.bytes, (u32)word);
	const char *end = text + intern__size(&naming->profile.bytes, (u32)word);
	const struct named_waker waker = { named_profile__string(naming->named, text),
					   (s32)(word >> 32) };
	STRBUF(bytes);

	strbuf__add(&bytes, &waker, sizeof(waker));
	while ((text += strlen(text) + 1) <= end) {
		const char *function = named_profile__string(naming->named, text);

		strbuf__add(&bytes, &function, sizeof(function));
	}
	return intern__add(&naming->named->wakers, bytes.data, bytes.len);
}

static u32 add_waker(struct naming *naming, const struct profile_moment *moment)
{
	const struct profile *profile = &naming->profile;
	u64 word = profile__labels(profile,
				   profile->samples.items[moment->sample].labels)[WAKER_LABEL];

	if (word != NO_ID && hashmap__get(&naming->wakers, word, 0) == NO_ID)
		hashmap__put(&naming->wakers, word, 0, name_waker(naming, word));
	return hashmap__get(&naming->wakers, word, 0);
}

static void add_samples(struct naming *naming)
{
	const struct profile *profile = &naming->profile;

	vec_extend_to(&naming->threads, profile->spans.len, 0xff);
	vec_extend_to(&naming->frames, profile->frames.frames.len, 0xff);
	for (size_t i = 0; i < naming->samples.len; i++) {
		const struct profile_sample *sample = &profile->samples.items[i];
		u32 *thread = &naming->threads.items[sample->labels];

		if (naming->samples.items[i] == NO_ID)
			continue;
		if (*thread == NO_ID)
			*thread = add_thread(naming, sample->labels);
		naming->samples.items[i] = named_profile__add_sample(
			naming->named,
			&(struct named_sample){
				naming->events.items[profile__event(profile, sample->labels)],
				*thread, add_stack(naming, sample), sample->period,
				sample->count });
	}
	vec_for_each(moment, &profile->moments) {
		u32 sample = naming->samples.items[moment->sample];

		if (sample == NO_ID)
			continue;
		vec_push(&naming->named->moments,
			 { not_before_chosen_time(naming, moment->time), moment->period, sample,
			   moment->summed, moment->window, moment->slack });
		if (naming->request->with_wakers)
			vec_push(&naming->named->moment_wakers, add_waker(naming, moment));
	}
}

static u64 find_wall_time(const struct naming *naming)
{
	const struct named_recording *recording = &naming->recording;
	u64 written = naming->session.machine.options->recorded_at_ns;
	struct wall_clock clock;
	u64 first, last, length;

	if (features__wall_clock(naming->session.features, &clock) && recording->first_time)
		return wall_clock__since_epoch(&clock, recording->first_time);
	/* The file was written just after its last sample, which a filter may have hidden. */
	if (!features__sample_times(naming->session.features, &first, &last))
		last = 0;
	length = MAX(last, recording->last_time) - recording->first_time;
	return written > length ? written - length : 0;
}

static bool was_read(const struct named_profile *profile, const struct reader *reader)
{
	vec_for_each(earlier, &profile->recordings) {
		if (earlier->device == reader->status.st_dev &&
		    earlier->inode == reader->status.st_ino) {
			log_warning("%s is the same file as %s, and counts once", reader->name,
				    earlier->name);
			return true;
		}
	}
	return false;
}

static void make_plan(struct naming *naming)
{
	bool with_lines = naming->request->with_lines;
	bool has_stack_copies =
		evlist__sample_type(naming->session.evlist) & PERF_SAMPLE_STACK_USER;

	naming->plan = (struct profile_plan){
		.labels = { { .capture = label__task },
			    { label__process_comm, LABEL_COMM },
			    { .capture = label__run_state },
			    { capture_waker, LABEL_BYTES } },
		.nr_labels = naming->request->with_wakers ? WAKER_LABEL : STATE_LABEL,
		.frames = { .with_symbols = true,
			    .with_lines = with_lines,
			    .by_function = !with_lines,
			    .by_binary = !with_lines },
		.stacks.stands_alone = true,
		.inlines = naming->request->with_inlines || has_stack_copies ? TRISTATE_YES :
									       TRISTATE_NO,
		.with_stacks = true,
		.counts_objects = naming->request->counts_objects,
		.with_moments = naming->request->with_times,
	};
	if (naming->request->with_cgroups)
		profile_plan__add_label(&naming->plan, (struct label){ .capture = capture_cgroup });
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	happenings__take(&container_of(tool, struct naming, builder.tool)->happenings, event);
}

static struct error *read_recording(struct naming *naming, const char *path)
{
	struct named_recording *recording = &naming->recording;
	struct named_profile *named = naming->named;
	struct session *session = &naming->session;
	__cleanup(warning_log__close) struct warning_log warnings;

	warning_log__open(&warnings);
	TRY(session__open(session, naming->request->session, path));
	if (naming->request->name) {
		free(session->reader.name);
		session->reader.name = xstrdup(naming->request->name);
	}
	if (was_read(named, &session->reader)) {
		notes__add_session(&named->notes, session, &warnings);
		return NULL;
	}
	make_plan(naming);
	profile_builder__init(&naming->builder, &naming->plan);
	naming->builder.tool.no_stack_warnings = naming->request->without_advice;
	/* Pieces count as they do in report. */
	naming->builder.tool.wants_wakers = naming->builder.tool.keeps_pieces =
		naming->request->with_wakers;
	if (naming->request->with_times)
		naming->builder.tool.record = take_record;
	TRY(profile_builder__run(&naming->builder, session, &naming->profile));
	choose_samples(naming);
	add_samples(naming);
	happenings__add_to(&naming->happenings, named);
	if (naming->request->with_times)
		happenings__add_heap(&session->dispatcher.heap, recording->last_time, named);
	notes__add_session(&named->notes, session, &warnings);
	recording->name = named_profile__string(named, session->reader.name);
	recording->host =
		named_profile__string(named, features__string(session->features, FEATURE_HOSTNAME));
	recording->wall_time = find_wall_time(naming);
	recording->device = session->reader.status.st_dev;
	recording->inode = session->reader.status.st_ino;
	recording->evlist = *session->evlist;
	*session->evlist = (struct evlist){ 0 };
	vec_push(&named->recordings, *recording);
	return NULL;
}

struct error *named_profile__read(struct named_profile *profile,
				  const struct named_request *request, const char *path)
{
	struct naming naming = { .named = profile, .request = request };
	struct error *error;

	profile->stacks.trusts_hash = true;
	error = read_recording(&naming, path);
	profile__free(&naming.profile);
	session__close(&naming.session);
	happenings__free(&naming.happenings);
	vec_free(&naming.events);
	vec_free(&naming.threads);
	vec_free(&naming.frames);
	vec_free(&naming.binaries);
	vec_free(&naming.mappings);
	vec_free(&naming.samples);
	intern__free(&naming.thread_keys);
	hashmap__free(&naming.wakers);
	vec_free(&naming.path);
	return error;
}
