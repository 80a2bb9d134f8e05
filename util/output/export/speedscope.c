/* speedscope's own format: a sampled profile for each thread and event. */
#include "base/json.h"
#include "output/export/formats.h"
#include "output/export/tracks.h"

/* Readers recognize the format by this exact text. */
#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct speedscope {
	const struct named_profile *profile;
	struct export_stream *stream;
	struct json json;
	struct arena texts;
	VEC(struct interned) text_of_stack;
	struct strbuf scratch;
};

static void write_frames(struct speedscope *writer)
{
	const struct named_profile *profile = writer->profile;
	struct json *json = &writer->json;

	json__open(json, "frames", '[');
	vec_for_each(function, &profile->functions) {
		json__open(json, NULL, '{');
		json__string(json, "name", function->name);
		if (function->binary != NO_ID)
			json__string(json, "file", profile->binaries.items[function->binary].path);
		json__close(json, '}');
		export_stream__relieve(writer->stream);
	}
	json__close(json, ']');
}

static void write_stack(struct speedscope *writer, u32 stack)
{
	struct interned *text = &writer->text_of_stack.items[stack];

	if (!text->bytes) {
		struct json array = { .out = &writer->scratch };
		size_t depth;
		const u32 *frames = named_profile__stack(writer->profile, stack, &depth);

		strbuf__clear(array.out);
		json__open(&array, NULL, '[');
		for (size_t i = 0; i < depth; i++)
			json__u64(&array, NULL, frames[i]);
		json__close(&array, ']');
		text->size = array.out->len;
		text->bytes = arena__copy(&writer->texts, array.out->data, text->size);
	}
	json__raw(&writer->json, NULL, text->bytes, text->size);
}

/* Neighbours with one stack become one sample. */
static void write_samples(struct speedscope *writer, const struct track *track)
{
	struct json *json = &writer->json;
	autovec u64_vec weights = { 0 };

	json__open(json, "samples", '[');
	for (size_t i = 0; i < track->moments.len && export_stream__relieve(writer->stream); i++) {
		const struct profile_moment *moment = track->moments.items[i];

		if (!i || moment->sample != track->moments.items[i - 1]->sample) {
			write_stack(writer, writer->profile->samples.items[moment->sample].stack);
			vec_push(&weights, 0);
		}
		vec_last(&weights) += moment->period;
	}
	json__close(json, ']');
	json__open(json, "weights", '[');
	for (size_t i = 0; i < weights.len && export_stream__relieve(writer->stream); i++)
		json__u64(json, NULL, weights.items[i]);
	json__close(json, ']');
}

static void write_track(struct speedscope *writer, const struct track *track)
{
	const struct named_profile *profile = writer->profile;
	const struct named_thread *thread = &profile->threads.items[track->thread];
	const struct sampled_event *event = &profile->events.items[track->event];
	struct json *json = &writer->json;
	STRBUF(name);

	strbuf__addf(&name, "%s %d/%d, %s", thread->comm, thread->pid, thread->tid, event->name);
	if (profile->recordings.len > 1)
		strbuf__addf(&name, ", %s", profile->recordings.items[thread->recording].name);
	json__open(json, NULL, '{');
	json__string(json, "type", "sampled");
	json__string(json, "name", name.data);
	json__string(json, "unit",
		     event->is_time		   ? "nanoseconds" :
		     evsel__is_bytes(event->evsel) ? "bytes" :
						     "none");
	json__u64(json, "startValue", 0);
	json__u64(json, "endValue", track->weight);
	write_samples(writer, track);
	json__close(json, '}');
}

/* The name is the only text about the whole file that the viewer shows. */
static void write_name(struct speedscope *writer, const struct named_thread *busiest)
{
	STRBUF(name);

	strbuf__add_str(&name, busiest->process);
	vec_for_each(note, &writer->profile->notes.list)
		strbuf__addf(&name, " [%s]", note->text);
	json__string(&writer->json, "name", strbuf__str(&name));
}

static size_t first_to_show(const struct named_profile *profile, const track_list *tracks)
{
	for (size_t i = 0; i < tracks->len; i++) {
		if (profile->events.items[tracks->items[i].event].evsel->heap_event)
			return i;
	}
	return 0;
}

static void write_speedscope(const struct named_profile *profile, u32 event,
			     struct export_stream *stream)
{
	struct speedscope writer = { .profile = profile,
				     .stream = stream,
				     .json.out = &stream->text };
	__cleanup(tracks__free) track_list tracks = tracks__of(profile, event);
	struct json *json = &writer.json;

	vec_extend_to(&writer.text_of_stack, intern__count(&profile->stacks), 0);
	json__open(json, NULL, '{');
	json__string(json, "$schema", SCHEMA);
	json__string(json, "exporter", "perf@" PERF_VERSION);
	write_name(&writer, &profile->threads.items[tracks.items->thread]);
	json__u64(json, "activeProfileIndex", first_to_show(profile, &tracks));
	json__open(json, "shared", '{');
	write_frames(&writer);
	json__close(json, '}');
	json__open(json, "profiles", '[');
	vec_for_each(track, &tracks)
		write_track(&writer, track);
	json__close(json, ']');
	json__close(json, '}');
	json__end_line(json);
	arena__free(&writer.texts);
	vec_free(&writer.text_of_stack);
	strbuf__free(&writer.scratch);
}

const struct export_format format_speedscope = { .name = "speedscope",
						 .with_times = true,
						 .has_several_events = true,
						 .write = write_speedscope };
