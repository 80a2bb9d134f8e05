/*
 * Perfetto's trace: a run of TracePacket messages. Samples are PerfSample, and waits are TrackEvent
 * slices. The numbers of the fields are from protos/perfetto in Perfetto's repository.
 */
#include "output/export/formats.h"
#include "output/export/protobuf.h"
#include "output/export/tracks.h"

// clang-format off
enum { TRACE_PACKET = 1 };
enum { PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_TRACK_EVENT = 11, PACKET_INTERNED = 12,
       PACKET_FLAGS = 13, PACKET_DEFAULTS = 59, PACKET_TRACK = 60, PACKET_SAMPLE = 66 };
enum { STATE_IS_CLEARED = 1, STATE_IS_NEEDED = 2 };
enum { DEFAULTS_OF_SAMPLES = 12, SAMPLES_TIMEBASE = 1, TIMEBASE_NAME = 10 };
enum { INTERNED_FUNCTION_NAME = 5, INTERNED_FRAME = 6, INTERNED_STACK = 7, INTERNED_BUILD_ID = 16,
       INTERNED_MAPPING_PATH = 17, INTERNED_SOURCE_PATH = 18, INTERNED_MAPPING = 19 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2, STACK_FRAME = 2 };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { FRAME_NAME = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4, FRAME_SOURCE = 5, FRAME_LINE = 6 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_COUNTER = 8 };
enum { COUNTER_UNIT = 3, UNIT_BYTES = 3 };
enum { TASK_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum { ANNOTATION_NUMBER = 3, ANNOTATION_NAME = 10 };
enum { EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_NAME = 23, EVENT_VALUE = 30,
       EVENT_STACK = 56 };
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum { SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_STACK = 4, SAMPLE_MODE = 5, SAMPLE_COUNT = 6 };
enum { MODE_KERNEL = 1, MODE_USER = 2 };
enum { NOTES_UUID = 1, FIRST_TASK_UUID };
// clang-format on

struct perfetto {
	const struct named_profile *profile;
	struct export_stream *stream;
	struct strbuf packet, message, part; /* each is nested in the one before */
	struct intern_table source_paths;
	u32_vec track_of_thread;
	u32 next_track;
	bool has_begun;
};

static void add_text(struct strbuf *out, u32 field, const char *text)
{
	protobuf__bytes(out, field, text, strlen(text));
}

/* Makes a packet of the message. Returns false once there is no point in producing more. */
static bool send(struct perfetto *writer, u32 field, u64 time)
{
	protobuf__number(&writer->packet, PACKET_TIMESTAMP, time);
	protobuf__number(&writer->packet, PACKET_SEQUENCE, 1);
	protobuf__number(&writer->packet, PACKET_FLAGS,
			 writer->has_begun ? STATE_IS_NEEDED : STATE_IS_CLEARED);
	protobuf__nest(&writer->packet, field, &writer->message);
	protobuf__nest(&writer->stream->text, TRACE_PACKET, &writer->packet);
	writer->has_begun = true;
	return export_stream__relieve(writer->stream);
}

static void send_defaults(struct perfetto *writer, const struct sampled_event *event)
{
	STRBUF(timebase);

	add_text(&timebase, TIMEBASE_NAME, event->name);
	protobuf__nest(&writer->part, SAMPLES_TIMEBASE, &timebase);
	protobuf__nest(&writer->message, DEFAULTS_OF_SAMPLES, &writer->part);
	send(writer, PACKET_DEFAULTS, 0);
}

/* The part becomes the entry of a table. Ids there start at 1, so each is its index and one. */
static void intern_part(struct perfetto *writer, u32 table, u32 index)
{
	protobuf__number(&writer->part, INTERNED_ID, index + 1ULL);
	protobuf__nest(&writer->message, table, &writer->part);
	if (writer->message.len >= OUTPUT_CHUNK)
		send(writer, PACKET_INTERNED, 0);
}

static void intern_bytes(struct perfetto *writer, u32 table, u32 index, const void *bytes,
			 size_t size)
{
	protobuf__bytes(&writer->part, INTERNED_TEXT, bytes, size);
	intern_part(writer, table, index);
}

/* Readers put a slash in front of each part of a path. */
static void intern_binary(struct perfetto *writer, u32 index, const struct named_binary *binary)
{
	const char *path = binary->path + (*binary->path == '/');

	intern_bytes(writer, INTERNED_MAPPING_PATH, index, path, strlen(path));
	intern_bytes(writer, INTERNED_BUILD_ID, index, binary->build_id.bytes,
		     binary->build_id.size);
	protobuf__number(&writer->part, MAPPING_BUILD_ID, index + 1ULL);
	protobuf__number(&writer->part, MAPPING_PATH, index + 1ULL);
	intern_part(writer, INTERNED_MAPPING, index);
}

static void intern_frame(struct perfetto *writer, u32 index)
{
	const struct named_profile *profile = writer->profile;
	const struct named_frame *frame = &profile->frames.items[index];
	u32 binary = profile->functions.items[frame->function].binary;

	if (frame->file) {
		size_t known = intern__count(&writer->source_paths);
		u32 file = intern__add_str(&writer->source_paths, frame->file);

		if (file == known)
			intern_bytes(writer, INTERNED_SOURCE_PATH, file, frame->file,
				     strlen(frame->file));
		protobuf__number(&writer->part, FRAME_SOURCE, file + 1ULL);
		protobuf__number(&writer->part, FRAME_LINE, frame->line);
	}
	protobuf__number(&writer->part, FRAME_NAME, frame->function + 1ULL);
	protobuf__number(&writer->part, FRAME_MAPPING, MIN(binary, profile->binaries.len) + 1ULL);
	protobuf__number_or_zero(&writer->part, FRAME_ADDRESS, frame->address);
	intern_part(writer, INTERNED_FRAME, index);
}

static void send_stacks(struct perfetto *writer)
{
	const struct named_profile *profile = writer->profile;

	for (u32 i = 0; i < profile->binaries.len; i++)
		intern_binary(writer, i, &profile->binaries.items[i]);
	/* Older readers drop a stack if one of its frames has no mapping. */
	intern_binary(writer, (u32)profile->binaries.len,
		      &(struct named_binary){ .path = "[unknown]" });
	for (u32 i = 0; i < profile->functions.len; i++)
		intern_bytes(writer, INTERNED_FUNCTION_NAME, i, profile->functions.items[i].name,
			     strlen(profile->functions.items[i].name));
	for (u32 i = 0; i < profile->frames.len; i++)
		intern_frame(writer, i);
	for (u32 i = 0; i < intern__count(&profile->stacks); i++) {
		size_t depth;
		const u32 *frames = named_profile__stack(profile, i, &depth);

		for (size_t at = 0; at < depth; at++)
			protobuf__number(&writer->part, STACK_FRAME, frames[at] + 1ULL);
		intern_part(writer, INTERNED_STACK, i);
	}
	send(writer, PACKET_INTERNED, 0);
}

/* A second track for a task would mean that its id was used again, so each has its last name. */
static void send_tracks(struct perfetto *writer)
{
	const struct named_profile *profile = writer->profile;
	__cleanup(hashmap__free) struct hashmap processes = { 0 };
	__cleanup(hashmap__free) struct hashmap threads = { 0 };
	u32 next = FIRST_TASK_UUID;

	vec_extend_to(&writer->track_of_thread, profile->threads.len, 0);
	for (size_t i = profile->threads.len; i--;) {
		const struct named_thread *thread = &profile->threads.items[i];

		if (hashmap__add(&processes, (u32)thread->pid, 0, next) == next) {
			protobuf__number_or_zero(&writer->part, TASK_PID, (u64)(s64)thread->pid);
			add_text(&writer->part, PROCESS_NAME, thread->process);
			protobuf__nest(&writer->message, TRACK_PROCESS, &writer->part);
			protobuf__number(&writer->message, TRACK_UUID, next++);
			send(writer, PACKET_TRACK, 0);
		}
		writer->track_of_thread.items[i] =
			hashmap__add(&threads, (u32)thread->tid, (u32)thread->pid, next);
		if (writer->track_of_thread.items[i] != next)
			continue;
		protobuf__number_or_zero(&writer->part, TASK_PID, (u64)(s64)thread->pid);
		protobuf__number_or_zero(&writer->part, THREAD_TID, (u64)(s64)thread->tid);
		add_text(&writer->part, THREAD_NAME, thread->comm);
		protobuf__nest(&writer->message, TRACK_THREAD, &writer->part);
		protobuf__number(&writer->message, TRACK_UUID, next++);
		send(writer, PACKET_TRACK, 0);
	}
	writer->next_track = next;
}

static bool send_event(struct perfetto *writer, u32 track, u32 type, u64 time, const char *name)
{
	protobuf__number(&writer->message, EVENT_TYPE, type);
	protobuf__number(&writer->message, EVENT_TRACK, track);
	if (name)
		add_text(&writer->message, EVENT_NAME, name);
	return send(writer, PACKET_TRACK_EVENT, time);
}

static void send_notes(struct perfetto *writer, u64 start)
{
	const struct named_profile *profile = writer->profile;

	protobuf__number(&writer->message, TRACK_UUID, NOTES_UUID);
	add_text(&writer->message, TRACK_NAME, "Notes");
	send(writer, PACKET_TRACK, 0);
	vec_for_each(note, &profile->notes.list)
		send_event(writer, NOTES_UUID, INSTANT, start, note->text);
	vec_for_each(loss, &profile->losses) {
		autofree char *name = xasprintf("%llu samples lost", loss->count);

		send_event(writer, NOTES_UUID, INSTANT, loss->time, name);
	}
}

static void send_heap(struct perfetto *writer, u32 recording)
{
	const struct named_profile *profile = writer->profile;
	autovec heap_step_list steps = heap_steps__of(profile, recording);
	autofree char *name =
		xasprintf("Live heap of %s", profile->recordings.items[recording].name);
	u32 track = writer->next_track++;

	if (!steps.len)
		return;
	protobuf__number(&writer->message, TRACK_UUID, track);
	add_text(&writer->message, TRACK_NAME, profile->recordings.len > 1 ? name : "Live heap");
	protobuf__number(&writer->part, COUNTER_UNIT, UNIT_BYTES);
	protobuf__nest(&writer->message, TRACK_COUNTER, &writer->part);
	send(writer, PACKET_TRACK, 0);
	vec_for_each(step, &steps) {
		protobuf__number_or_zero(&writer->message, EVENT_VALUE, step->bytes);
		send_event(writer, track, COUNTER, step->time, NULL);
	}
}

static void annotate(struct perfetto *writer, const char *name, u64 value)
{
	add_text(&writer->part, ANNOTATION_NAME, name);
	protobuf__number(&writer->part, ANNOTATION_NUMBER, value);
	protobuf__nest(&writer->message, EVENT_ANNOTATION, &writer->part);
}

/* Short waits that were summed have no times, so they are one instant, at the end of their window.
 */
static bool send_wait(struct perfetto *writer, const struct profile_moment *wait)
{
	const struct named_sample *sample = &writer->profile->samples.items[wait->sample];
	u32 track = writer->track_of_thread.items[sample->thread];
	const char *state =
		code_kind__state_name(named_profile__leaf_of(writer->profile, wait->sample)->kind);

	protobuf__number(&writer->message, EVENT_STACK, sample->stack + 1ULL);
	if (wait->summed) {
		autofree char *name = xasprintf("%s, summed", state);

		annotate(writer, "waits", wait->summed);
		annotate(writer, "total_ns", wait->period);
		return send_event(writer, track, INSTANT, wait->time + wait->window, name);
	}
	send_event(writer, track, SLICE_BEGIN, wait->time, state);
	return send_event(writer, track, SLICE_END, wait->time + wait->period, NULL);
}

/* The count is that of the event so far, in all threads. */
static bool send_sample(struct perfetto *writer, const struct profile_moment *moment, u64 count)
{
	const struct named_profile *profile = writer->profile;
	const struct named_sample *sample = &profile->samples.items[moment->sample];
	const struct named_thread *thread = &profile->threads.items[sample->thread];
	bool is_kernel = named_profile__leaf_of(profile, moment->sample)->kind == CODE_KERNEL;

	protobuf__number(&writer->message, SAMPLE_PID, (u32)thread->pid);
	protobuf__number(&writer->message, SAMPLE_TID, (u32)thread->tid);
	protobuf__number(&writer->message, SAMPLE_STACK, sample->stack + 1ULL);
	protobuf__number(&writer->message, SAMPLE_MODE, is_kernel ? MODE_KERNEL : MODE_USER);
	protobuf__number(&writer->message, SAMPLE_COUNT, count);
	return send(writer, PACKET_SAMPLE, moment->time);
}

static void write_perfetto(const struct named_profile *profile, u32 event,
			   struct export_stream *stream)
{
	struct perfetto writer = { .profile = profile, .stream = stream };
	autovec moment_list moments = moments_in_order(profile);
	bool goes_on = true;
	u64 count = 0;

	send_defaults(&writer, &profile->events.items[event]);
	send_tracks(&writer);
	send_stacks(&writer);
	send_notes(&writer, moments.items[0]->time);
	for (u32 i = 0; i < profile->recordings.len; i++)
		send_heap(&writer, i);
	for (size_t i = 0; i < moments.len && goes_on; i++) {
		const struct profile_moment *moment = moments.items[i];

		if (named_profile__is_wait(profile, moment->sample))
			goes_on = send_wait(&writer, moment);
		else if (profile->samples.items[moment->sample].event == event)
			goes_on = send_sample(&writer, moment, count += moment->period);
	}
	strbuf__free(&writer.packet);
	strbuf__free(&writer.message);
	strbuf__free(&writer.part);
	intern__free(&writer.source_paths);
	vec_free(&writer.track_of_thread);
}

const struct export_format format_perfetto = { .name = "perfetto",
					       .with_lines = true,
					       .with_times = true,
					       .marks_waits = true,
					       .needs_one_clock = true,
					       .is_binary = true,
					       .write = write_perfetto };
