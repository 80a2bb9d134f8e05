/* The Firefox Profiler's processed format. The viewer upgrades old versions as it loads them. */
#include "output/export/firefox-markers.h"
#include "output/export/formats.h"
#include "output/export/tracks.h"

#define PROCESSED_VERSION 49
#define GECKO_VERSION 24

struct firefox {
	const struct named_profile *profile;
	const struct sampled_event *event;
	struct export_stream *stream;
	struct json json;
	u32_vec node_of_sample; /* in its thread's stack table */
	u32_vec written_threads;
	struct hashmap uses_of_tid;
	struct hashmap recordings_begun; /* the first thread of each has its losses */
};

static void write_raw(struct json *json, const char *key, const char *text)
{
	json__raw(json, key, text, strlen(text));
}

static u64 sampling_interval(const struct sampled_event *event)
{
	return event->is_time && event->weight >= event->count ? event->weight / event->count :
								 NSEC_PER_MSEC;
}

/* The viewer lists these under "Profile Info". */
static void write_notes(struct json *json, const struct notes *notes)
{
	if (!notes->list.len)
		return;
	json__open(json, "extra", '[');
	json__open(json, NULL, '{');
	json__string(json, "label", "Notes");
	json__open(json, "entries", '[');
	vec_for_each(note, &notes->list) {
		autofree char *number = xasprintf("%td", note - notes->list.items + 1);

		json__open(json, NULL, '{');
		json__string(json, "label", number);
		json__string(json, "format", "string");
		json__string(json, "value", note->text);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__close(json, '}');
	json__close(json, ']');
}

static void write_meta(struct firefox *writer, const struct named_thread *busiest)
{
	const struct named_profile *profile = writer->profile;
	const struct named_recording *recording = &profile->recordings.items[busiest->recording];
	autofree char *product =
		xasprintf("%s%s%s, %s%s", busiest->process, *recording->host ? " on " : "",
			  recording->host, writer->event->name,
			  profile->notes.list.len ? " (see the notes in Profile Info)" : "");
	struct json *json = &writer->json;

	json__open(json, "meta", '{');
	json__u64(json, "version", GECKO_VERSION);
	json__u64(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json__string(json, "product", product);
	json__string(json, "oscpu", "Linux");
	firefox_write_milliseconds(json, "interval", sampling_interval(writer->event));
	firefox_write_milliseconds(json, "startTime", recording->wall_time);
	json__u64(json, "processType", 0);
	firefox_write_categories(json);
	write_notes(json, &profile->notes);
	if (writer->event->is_time)
		write_raw(
			json, "sampleUnits",
			"{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"\\u00b5s\"}");
	write_raw(json, "extensions", "{\"length\":0,\"id\":[],\"name\":[],\"baseURL\":[]}");
	firefox_write_marker_schema(json);
	write_raw(json, "pausedRanges", "[]");
	json__bool(json, "debug", false);
	json__bool(json, "symbolicated", true);
	json__bool(json, "usesOnlyOneStackType", true);
	json__bool(json, "doesNotUseFrameImplementation", true);
	json__bool(json, "sourceCodeIsNotOnSearchfox", true);
	json__close(json, '}');
}

/* Breakpad reads the start of a build id as a little-endian GUID, and adds an age of 0. */
static void add_breakpad_id(struct strbuf *out, const struct build_id *id)
{
	static const u8 order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		strbuf__addf(out, "%02X", id->bytes[order[i]]);
	strbuf__add_char(out, '0');
}

static void write_library(struct json *json, const struct named_binary *binary)
{
	struct build_id_text build_id = build_id__text(&binary->build_id);
	STRBUF(breakpad_id);

	add_breakpad_id(&breakpad_id, &binary->build_id);
	json__open(json, NULL, '{');
	json__string(json, "name", binary->name);
	json__string(json, "path", binary->path);
	json__string(json, "debugName", binary->name);
	json__string(json, "debugPath", binary->path);
	json__string(json, "breakpadId", breakpad_id.data);
	json__string(json, "codeId", binary->build_id.size ? build_id.hex : NULL);
	json__string(json, "arch", NULL);
	json__close(json, '}');
}

/* Every recording starts at 0. Samples without a time follow one another evenly. */
static u64 time_of(const struct firefox *writer, const struct track *track, size_t index)
{
	const struct named_profile *profile = writer->profile;
	u32 recording = profile->threads.items[track->thread].recording;
	u64 time = track->moments.items[index]->time;

	if (!vec_last(&track->moments)->time)
		return index * sampling_interval(writer->event);
	return time ? time - profile->recordings.items[recording].first_time : 0;
}

enum sample_column {
	SAMPLE_STACK,
	SAMPLE_TIME,
	SAMPLE_WEIGHT,
	SAMPLE_CPU_DELTA
};

static void write_sample_column(struct firefox *writer, const struct track *track, const char *name,
				enum sample_column column)
{
	struct json *json = &writer->json;

	json__open(json, name, '[');
	for (size_t i = 0; i < track->moments.len && export_stream__relieve(writer->stream); i++) {
		const struct profile_moment *moment = track->moments.items[i];

		if (column == SAMPLE_STACK)
			json__u64(json, NULL, writer->node_of_sample.items[moment->sample]);
		else if (column == SAMPLE_TIME)
			firefox_write_milliseconds(json, NULL, time_of(writer, track, i));
		else if (column == SAMPLE_CPU_DELTA)
			json__u64(json, NULL, moment->period / NSEC_PER_USEC);
		else if (writer->event->is_time)
			firefox_write_milliseconds(json, NULL, moment->period);
		else
			json__u64(json, NULL, moment->period);
	}
	json__close(json, ']');
}

static void write_contents(struct firefox *writer, const struct track *track,
			   const struct track *waits)
{
	u32 recording = writer->profile->threads.items[track->thread].recording;
	bool is_first = hashmap__add(&writer->recordings_begun, recording, 0, track->thread) ==
			track->thread;
	struct firefox_tables tables = { .profile = writer->profile };
	struct json *json = &writer->json;

	vec_for_each(moment, &track->moments) {
		u32 *node = &writer->node_of_sample.items[(*moment)->sample];

		if (*node == NO_ID)
			*node = firefox_tables__stack(
				&tables, writer->profile->samples.items[(*moment)->sample].stack);
	}
	firefox_write_markers(&tables, json, writer->stream, track->thread, waits, is_first);
	firefox_tables__write(&tables, json, writer->stream);
	firefox_tables__free(&tables);
	json__open(json, "samples", '{');
	json__u64(json, "length", track->moments.len);
	json__string(json, "weightType",
		     writer->event->is_time		   ? "tracing-ms" :
		     evsel__is_bytes(writer->event->evsel) ? "bytes" :
							     "samples");
	write_sample_column(writer, track, "stack", SAMPLE_STACK);
	write_sample_column(writer, track, "time", SAMPLE_TIME);
	write_sample_column(writer, track, "weight", SAMPLE_WEIGHT);
	if (writer->event->is_time)
		write_sample_column(writer, track, "threadCPUDelta", SAMPLE_CPU_DELTA);
	json__close(json, '}');
}

static void write_pid(struct firefox *writer, const struct named_thread *thread)
{
	STRBUF(pid);

	strbuf__addf(&pid, "%d", thread->pid);
	if (writer->profile->recordings.len > 1)
		strbuf__addf(&pid, "@%u", thread->recording + 1);
	json__string(&writer->json, "pid", pid.data);
}

/* Ids must be unique, across recordings and across the names that one thread has had. */
static void write_identity(struct firefox *writer, const struct named_thread *thread)
{
	u32 earlier = hashmap__get(&writer->uses_of_tid, (u32)thread->tid, thread->recording) + 1;
	struct json *json = &writer->json;
	STRBUF(tid);

	hashmap__put(&writer->uses_of_tid, (u32)thread->tid, thread->recording, earlier);
	strbuf__addf(&tid, "%d", thread->tid);
	if (writer->profile->recordings.len > 1)
		strbuf__addf(&tid, "@%u", thread->recording + 1);
	if (earlier)
		strbuf__addf(&tid, ".%u", earlier);
	json__string(json, "name", thread->comm);
	json__string(json, "processName", thread->process);
	json__string(json, "processType", "default");
	write_pid(writer, thread);
	json__string(json, "tid", tid.data);
	json__bool(json, "isMainThread", thread->pid == thread->tid && !earlier);
}

static void write_thread(struct firefox *writer, const struct track *track,
			 const struct track *waits)
{
	struct json *json = &writer->json;

	json__open(json, NULL, '{');
	vec_push(&writer->written_threads, track->thread);
	write_identity(writer, &writer->profile->threads.items[track->thread]);
	json__u64(json, "processStartupTime", 0);
	write_raw(json, "processShutdownTime", "null");
	json__u64(json, "registerTime", 0);
	write_raw(json, "unregisterTime", "null");
	write_raw(json, "pausedRanges", "[]");
	json__bool(json, "showMarkersInTimeline", false);
	write_raw(json, "nativeSymbols",
		  "{\"length\":0,\"address\":[],\"functionSize\":[],\"libIndex\":[],\"name\":[]}");
	write_contents(writer, track, waits);
	json__close(json, '}');
}

/* Those with samples, and then those that only waited. */
static void write_threads(struct firefox *writer, const track_list *tracks)
{
	__cleanup(tracks__free) track_list waits = tracks__of_waits(writer->profile);
	autovec VEC(const struct track *) waits_by_thread = { 0 };

	vec_extend_to(&waits_by_thread, writer->profile->threads.len, 0);
	vec_for_each(track, &waits)
		waits_by_thread.items[track->thread] = track;
	json__open(&writer->json, "threads", '[');
	vec_for_each(track, tracks)
		write_thread(writer, track, steal(waits_by_thread.items[track->thread]));
	vec_for_each(track, &waits) {
		if (waits_by_thread.items[track->thread])
			write_thread(writer, &(struct track){ .thread = track->thread }, track);
	}
	json__close(&writer->json, ']');
}

/* The viewer draws a counter of the category "Memory" as bytes, and adds up its changes. */
static void write_heap(struct firefox *writer, size_t thread_index)
{
	const struct named_profile *profile = writer->profile;
	const struct named_thread *thread =
		&profile->threads.items[writer->written_threads.items[thread_index]];
	autovec heap_step_list steps = heap_steps__of(profile, thread->recording);
	u64 start = profile->recordings.items[thread->recording].first_time;
	struct json *json = &writer->json;

	if (!steps.len)
		return;
	json__open(json, NULL, '{');
	json__string(json, "name", "Live heap");
	json__string(json, "category", "Memory");
	json__string(json, "description", "The live heap of all processes");
	write_pid(writer, thread);
	json__u64(json, "mainThreadIndex", thread_index);
	json__open(json, "samples", '{');
	json__u64(json, "length", steps.len);
	json__open(json, "time", '[');
	vec_for_each(step, &steps)
		firefox_write_milliseconds(json, NULL, step->time - MIN(start, step->time));
	json__close(json, ']');
	json__open(json, "count", '[');
	for (size_t i = 0; i < steps.len; i++)
		json__s64(json, NULL,
			  (s64)(steps.items[i].bytes - (i ? steps.items[i - 1].bytes : 0)));
	json__close(json, ']');
	json__close(json, '}');
	json__close(json, '}');
}

/* A counter belongs to a process, so it goes with its recording's busiest thread. */
static void write_counters(struct firefox *writer)
{
	json__open(&writer->json, "counters", '[');
	for (size_t i = 0; i < writer->written_threads.len; i++) {
		u32 thread = writer->written_threads.items[i];

		if (hashmap__get(&writer->recordings_begun,
				 writer->profile->threads.items[thread].recording, 0) == thread)
			write_heap(writer, i);
	}
	json__close(&writer->json, ']');
}

static void write_firefox(const struct named_profile *profile, u32 event,
			  struct export_stream *stream)
{
	struct firefox writer = { .profile = profile,
				  .event = &profile->events.items[event],
				  .stream = stream,
				  .json.out = &stream->text };
	__cleanup(tracks__free) track_list tracks = tracks__of(profile, event);
	struct json *json = &writer.json;

	vec_extend_to(&writer.node_of_sample, profile->samples.len, 0xff);
	json__open(json, NULL, '{');
	write_meta(&writer, &profile->threads.items[tracks.items->thread]);
	json__open(json, "libs", '[');
	vec_for_each(binary, &profile->binaries)
		write_library(json, binary);
	json__close(json, ']');
	write_threads(&writer, &tracks);
	write_raw(json, "pages", "[]");
	write_counters(&writer);
	write_raw(json, "profilerOverhead", "[]");
	json__close(json, '}');
	json__end_line(json);
	vec_free(&writer.node_of_sample);
	vec_free(&writer.written_threads);
	hashmap__free(&writer.uses_of_tid);
	hashmap__free(&writer.recordings_begun);
}

const struct export_format format_firefox = { .name = "firefox",
					      .with_lines = true,
					      .with_times = true,
					      .marks_waits = true,
					      .write = write_firefox };
