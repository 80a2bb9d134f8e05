/*
 * From a recording to a profile. A sample only adds to a tally of ids; names, lines and inlined
 * calls are looked up afterwards, once for each distinct frame.
 */
#include "base/heap.h"
#include "base/log.h"
#include "binary/symbol/overloads.h"
#include "model/profile/profile-tables.h"
#include "model/session/waiting.h"

struct context {
	u32 event; /* its index in the recording */
	s32 pid, tid;
	comm_id comm;
	enum run_state state;
};

struct stack_tally {
	u32 context;
	stack_id stack; /* or NO_ID */
	frame_id leaf;
	u32 sample; /* what it became in the profile, or NO_ID */
	u64 weight, count;
};

/* The profile's frames for one of the machine's, outermost first. */
struct frame_run {
	u32 first, count;
};

struct reading {
	struct tool tool;
	struct profile *profile;
	const struct profile_request *request;
	struct session_options options;
	struct session session;
	struct prefaulter *prefaulter;
	struct profile_recording recording;

	struct intern_table contexts;
	u32_vec process_comms; /* in step with contexts */
	struct context latest;
	u32 latest_id;
	VEC(struct stack_tally) tallies;
	struct hashmap tally_index;

	bool with_inlines;
	u32_vec event_of_evsel, thread_of_context, mapping_of_map;
	struct intern_table thread_keys;
	struct hashmap function_by_symbol;
	VEC(struct frame_run) run_of_frame;
	u32_vec runs, path;
};

static u32 find_context(struct reading *reading, const struct session_event *event)
{
	struct context context = { event->evsel->index, event->sample.pid, event->sample.tid,
				   event->thread->comm, event->state };

	if (likely(reading->latest_id != NO_ID &&
		   memcmp(&context, &reading->latest, sizeof(context)) == 0))
		return reading->latest_id;
	reading->latest = context;
	reading->latest_id = intern__add(&reading->contexts, &context, sizeof(context));
	if (reading->latest_id == reading->process_comms.len) {
		const struct thread *first =
			threads__find(&reading->session.machine.threads, context.pid);

		vec_push(&reading->process_comms,
			 first && first->is_named ? first->comm : context.comm);
	}
	return reading->latest_id;
}

static void tally_sample(struct tool *tool, struct session *session,
			 const struct session_event *event)
{
	struct reading *reading = container_of(tool, struct reading, tool);
	const struct sample *sample = &event->sample;
	struct profile_recording *recording = &reading->recording;
	/* A wait is recorded at its end, and a timeline places it by its start. */
	u64 time = sample->time - (event->state ? MIN(sample->period, sample->time) : 0);
	struct frame_key leaf;
	struct stack_tally tally = { .sample = NO_ID };
	u32 index;

	if (!filter__takes_task(&reading->options.filter, sample->pid, sample->tid))
		return;
	leaf = machine__frame_key(&session->machine, event->thread, sample->cpumode, sample->ip);
	machine__prefetch_frame(&session->machine, &leaf);
	tally.context = find_context(reading, event);
	tally.stack = session__stack(session, event);
	tally.leaf = machine__frame_of(&session->machine, &leaf);
	index = hashmap__get(&reading->tally_index, pack_ids(tally.stack, tally.leaf),
			     tally.context);
	if (index == NO_ID) {
		index = (u32)reading->tallies.len;
		hashmap__put(&reading->tally_index, pack_ids(tally.stack, tally.leaf),
			     tally.context, index);
		vec_push(&reading->tallies, tally);
	}
	reading->tallies.items[index].weight += sample->period;
	reading->tallies.items[index].count++;
	if (time && (!recording->first_time || time < recording->first_time))
		recording->first_time = time;
	recording->last_time = MAX(recording->last_time, sample->time);
	if (reading->request->with_times)
		vec_push(&reading->profile->moments, { time, sample->period, index });
}

static enum code_kind kind_of(const struct frame *frame)
{
	const struct dso *dso = frame__dso(frame);

	if (frame->cut)
		return CODE_TRUNCATED;
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL ||
	    frame->cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return CODE_KERNEL;
	return dso && (dso->kind == DSO_JIT || dso->kind == DSO_SCRIPT) ? CODE_JIT : CODE_USER;
}

static u32 find_mapping(struct reading *reading, const struct map *map)
{
	if (!map)
		return NO_ID;
	vec_extend_to(&reading->mapping_of_map, map->id + 1, 0xff);
	if (reading->mapping_of_map.items[map->id] == NO_ID)
		reading->mapping_of_map.items[map->id] =
			profile__add_mapping(reading->profile, map);
	return reading->mapping_of_map.items[map->id];
}

static u32 add_function(struct reading *reading, const struct frame *frame,
			const struct symbol *symbol)
{
	struct profile *profile = reading->profile;
	u32 mapping = find_mapping(reading, frame->map);
	const char *binary = frame->map ? frame->map->dso->short_name : "unknown";
	autofree char *stand_in = symbol ? NULL : xasprintf(*binary == '[' ? "%s" : "[%s]", binary);
	struct profile_function function = {
		.name = profile__string(profile, symbol ? symbol__distinct_name(symbol) : stand_in),
		.binary = mapping == NO_ID ? NO_ID : profile->mappings.items[mapping].binary,
		.kind = kind_of(frame),
		.inlined = symbol && symbol->inlined,
		.has_symbol = symbol != NULL,
	};

	return profile__add_function(profile, &function);
}

static u32 find_function(struct reading *reading, frame_id id)
{
	const struct symbol *symbol = machine__symbol(&reading->session.machine, id);
	const struct frame *frame = machine__frame_at(&reading->session.machine, id);
	u64 key = symbol ? (uintptr_t)symbol : (uintptr_t)frame__dso(frame);
	u32 function = hashmap__get(&reading->function_by_symbol, key, kind_of(frame));

	if (function == NO_ID) {
		function = add_function(reading, frame, symbol);
		hashmap__put(&reading->function_by_symbol, key, kind_of(frame), function);
	}
	return function;
}

static u32 add_frame(struct reading *reading, frame_id id)
{
	struct machine *machine = &reading->session.machine;
	struct profile_frame shown = { .function = find_function(reading, id), .mapping = NO_ID };

	if (reading->request->with_lines && !machine__frame_at(machine, id)->cut) {
		struct source_place place = machine__source_place(machine, id);
		const struct frame *frame = machine__frame_at(machine, id);
		u64 address = frame__address(frame);

		shown.mapping = find_mapping(reading, frame->map);
		shown.address = address - (frame->is_return_address && frame->map &&
					   frame->ip > frame->map->start &&
					   !(frame->symbol && frame->symbol->start == address));
		shown.file = place.file ? profile__string(reading->profile, place.file) : NULL;
		shown.line = place.line;
	}
	return profile__add_frame(reading->profile, &shown);
}

static stack_id expand_frame(struct machine *machine, frame_id id)
{
	return machine__with_inlines(machine, intern__add(&machine->stacks, &id, sizeof(id)));
}

/* An inlined function's name depends on whether it has an overload, so all must be known first. */
static void find_inlined_functions(struct reading *reading)
{
	struct machine *machine = &reading->session.machine;
	size_t count = reading->with_inlines ? machine->frames.len : 0;

	for (frame_id id = 0; id < count; id++)
		expand_frame(machine, id);
}

static struct frame_run make_run(struct reading *reading, frame_id id)
{
	struct machine *machine = &reading->session.machine;
	struct frame_run run = { .first = (u32)reading->runs.len };
	const frame_id *frames = &id;
	size_t count = 1;

	if (reading->with_inlines)
		frames = machine__stack_frames(machine, expand_frame(machine, id), &count);
	for (; run.count < count; run.count++)
		vec_push(&reading->runs, add_frame(reading, frames[count - 1 - run.count]));
	return run;
}

static inline void extend_path(struct reading *reading, frame_id id)
{
	struct frame_run *run;

	vec_extend_to(&reading->run_of_frame, id + 1, 0);
	run = &reading->run_of_frame.items[id];
	if (unlikely(!run->count))
		*run = make_run(reading, id);
	for (u32 i = 0; i < run->count; i++)
		vec_push(&reading->path, reading->runs.items[run->first + i]);
}

static u32 add_state_frame(struct profile *profile, enum run_state state)
{
	autofree char *name = xasprintf("[%s]", run_state__frame_name(state));
	struct profile_function function = {
		.name = profile__string(profile, name),
		.binary = NO_ID,
		.kind = state == STATE_BLOCKED	? CODE_BLOCKED :
			state == STATE_RUNNABLE ? CODE_RUNNABLE :
						  CODE_UNKNOWN_STATE,
	};

	return profile__add_frame(
		profile,
		&(struct profile_frame){ .function = profile__add_function(profile, &function),
					 .mapping = NO_ID });
}

static bool in_one_function(struct machine *machine, frame_id a, frame_id b)
{
	return frame__dso(machine__frame_at(machine, a)) ==
		       frame__dso(machine__frame_at(machine, b)) &&
	       machine__symbol(machine, a) == machine__symbol(machine, b);
}

/*
 * The sampled address ends the stack, so that self costs are those of "perf report". Returns how
 * many of the chain's entries it replaces: none if those are callers across the kernel's boundary.
 * A precise sample's chain is from a little later. If that has left the function, but not by a
 * call, the address has no known callers, and @leaf becomes the chain's own.
 */
static size_t join_leaf(struct machine *machine, const frame_id *frames, size_t depth,
			frame_id *leaf)
{
	const struct frame *innermost = machine__frame_at(machine, frames[0]);
	const struct frame *sampled = machine__frame_at(machine, *leaf);

	if (innermost->cut != sampled->cut || innermost->cpumode != sampled->cpumode)
		return 0;
	if (innermost->ip == sampled->ip || in_one_function(machine, frames[0], *leaf))
		return 1;
	if (depth > 1 && in_one_function(machine, frames[1], *leaf))
		return 2;
	*leaf = frames[0];
	return 1;
}

static u32 add_stack(struct reading *reading, const struct stack_tally *tally)
{
	const struct session_options *asked = reading->request->session;
	struct machine *machine = &reading->session.machine;
	const struct context *context = intern__bytes(&reading->contexts, tally->context);
	const frame_id *frames = NULL;
	frame_id leaf = tally->leaf;
	size_t depth = 0, first = 0;
	bool is_cut = false;

	if (tally->stack != NO_ID) {
		frames = machine__stack_frames(machine, tally->stack, &depth);
		is_cut = stack_health__hit_kernel_limit(&reading->session.stack_health, machine,
							tally->stack);
	}
	if (depth)
		first = join_leaf(machine, frames, depth, &leaf);
	if (asked->max_stack_given && depth - first >= MAX(asked->max_stack, 1)) {
		depth = first + MAX(asked->max_stack, 1) - 1;
		is_cut = true;
	}
	reading->path.len = 0;
	if (is_cut)
		extend_path(reading, machine__cut_frame(machine, STACK_TOO_DEEP));
	while (depth > first)
		extend_path(reading, frames[--depth]);
	extend_path(reading, leaf);
	if (context->state != STATE_RUNNING)
		vec_push(&reading->path, add_state_frame(reading->profile, context->state));
	return intern__add(&reading->profile->stacks, reading->path.items,
			   reading->path.len * sizeof(u32));
}

static u32 add_thread(struct reading *reading, u32 context_id)
{
	const struct context *context = intern__bytes(&reading->contexts, context_id);
	const struct thread_table *threads = &reading->session.machine.threads;
	struct profile *profile = reading->profile;
	comm_id process = reading->process_comms.items[context_id];
	struct profile_thread thread = {
		.comm = profile__string(profile, threads__comm_name(threads, context->comm)),
		.process = profile__string(profile, threads__comm_name(threads, process)),
		.pid = context->pid,
		.tid = context->tid,
		.recording = (u32)profile->recordings.len,
	};
	u64 key[] = { (uintptr_t)thread.comm, pack_ids((u32)thread.pid, (u32)thread.tid) };
	size_t known = intern__count(&reading->thread_keys);
	size_t earlier = profile->threads.len - known;
	u32 index = intern__add(&reading->thread_keys, key, sizeof(key));

	if (index == known)
		vec_push(&profile->threads, thread);
	return (u32)earlier + index;
}

static bool is_shown(struct reading *reading, const struct stack_tally *tally)
{
	const struct context *context = intern__bytes(&reading->contexts, tally->context);
	const struct sample_filter *filter = &reading->options.filter;
	struct machine *machine = &reading->session.machine;

	return filter__takes_comm(filter, threads__comm_name(&machine->threads, context->comm)) &&
	       filter__takes_frame(filter, machine, tally->leaf);
}

static u32 evsel_of(const struct reading *reading, const struct stack_tally *tally)
{
	return ((const struct context *)intern__bytes(&reading->contexts, tally->context))->event;
}

static void add_events(struct reading *reading)
{
	vec_extend_to(&reading->event_of_evsel, evlist__count(reading->session.evlist), 0xff);
	vec_for_each(tally, &reading->tallies) {
		if (is_shown(reading, tally))
			tally->sample = reading->event_of_evsel.items[evsel_of(reading, tally)] = 0;
	}
	evlist__for_each(evsel, reading->session.evlist) {
		if (reading->event_of_evsel.items[evsel->index] == NO_ID)
			continue;
		reading->event_of_evsel.items[evsel->index] = profile__add_event(
			reading->profile, evsel__name(evsel), evsel__is_time(evsel));
	}
	reading->with_inlines =
		tristate_or(reading->request->session->inline_frames,
			    reading->session.has_stack_copies || reading->request->with_lines);
}

static void add_samples(struct reading *reading)
{
	find_inlined_functions(reading);
	vec_extend_to(&reading->thread_of_context, intern__count(&reading->contexts), 0xff);
	vec_for_each(tally, &reading->tallies) {
		u32 *thread = &reading->thread_of_context.items[tally->context];
		struct profile_sample sample = { .weight = tally->weight, .count = tally->count };

		if (tally->sample == NO_ID)
			continue;
		if (*thread == NO_ID)
			*thread = add_thread(reading, tally->context);
		sample.event = reading->event_of_evsel.items[evsel_of(reading, tally)];
		sample.thread = *thread;
		sample.stack = add_stack(reading, tally);
		tally->sample = profile__add_sample(reading->profile, &sample);
	}
}

/* Until now they name tallies. */
static void settle_moments(struct reading *reading, size_t first)
{
	struct profile *profile = reading->profile;
	size_t kept = first;

	for (size_t i = first; i < profile->moments.len; i++) {
		struct profile_moment moment = profile->moments.items[i];

		moment.sample = reading->tallies.items[moment.sample].sample;
		if (moment.sample != NO_ID)
			profile->moments.items[kept++] = moment;
	}
	profile->moments.len = kept;
}

static u64 find_wall_time(const struct reading *reading)
{
	const struct profile_recording *recording = &reading->recording;
	struct cursor clocks = features__cursor(reading->session.features, FEATURE_CLOCK_DATA);
	u64 written = reading->session.symbols.recorded_at_ns;
	u64 wall, same_moment, first, last, length;

	cursor__u64(&clocks); /* the version and the clock's id */
	wall = cursor__u64(&clocks);
	same_moment = cursor__u64(&clocks);
	if (wall && recording->first_time)
		return wall + recording->first_time - same_moment;
	/* The file was written just after its last sample, which a filter may have hidden. */
	if (!features__sample_times(reading->session.features, &first, &last))
		last = 0;
	length = MAX(last, recording->last_time) - recording->first_time;
	return written > length ? written - length : 0;
}

static bool was_read(const struct profile *profile, const struct reader *reader)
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

static struct error *read_recording(struct reading *reading, const char *path)
{
	struct profile_recording *recording = &reading->recording;
	struct profile *profile = reading->profile;
	struct session *session = &reading->session;
	size_t first_moment = profile->moments.len;

	TRY(session__open(session, &reading->options, path));
	if (reading->request->name) {
		free(session->reader.name);
		session->reader.name = xstrdup(reading->request->name);
	}
	if (was_read(profile, &session->reader))
		return NULL;
	reading->prefaulter = session__prefault(session);
	TRY(session__run(session, &reading->tool));
	add_events(reading);
	add_samples(reading);
	settle_moments(reading, first_moment);
	recording->name = profile__string(profile, session->reader.name);
	recording->host =
		profile__string(profile, features__string(session->features, FEATURE_HOSTNAME));
	recording->wall_time = find_wall_time(reading);
	recording->device = session->reader.status.st_dev;
	recording->inode = session->reader.status.st_ino;
	vec_push(&profile->recordings, *recording);
	return NULL;
}

struct error *profile__read(struct profile *profile, const struct profile_request *request,
			    const char *path)
{
	struct reading reading = { .tool = { .sample = tally_sample, .wants_symbols = true },
				   .profile = profile,
				   .request = request,
				   .options = *request->session,
				   .latest_id = NO_ID };
	__cleanup(warning_log__close) struct warning_log warnings;
	struct error *error;

	warning_log__open(&warnings);
	/* Whether a stack was cut shows only in the whole of it, before inlined calls are added. */
	reading.options.inline_frames = TRISTATE_NO;
	reading.options.max_stack_given = false;
	error = read_recording(&reading, path);
	if (!error)
		notes__add_session(&profile->notes, &reading.session, &warnings);
	prefaulter__end(reading.prefaulter);
	session__close(&reading.session);
	intern__free(&reading.contexts);
	vec_free(&reading.process_comms);
	vec_free(&reading.tallies);
	hashmap__free(&reading.tally_index);
	vec_free(&reading.event_of_evsel);
	vec_free(&reading.thread_of_context);
	vec_free(&reading.mapping_of_map);
	intern__free(&reading.thread_keys);
	hashmap__free(&reading.function_by_symbol);
	vec_free(&reading.run_of_frame);
	vec_free(&reading.runs);
	vec_free(&reading.path);
	return error;
}
