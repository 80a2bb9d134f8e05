/* A whole profile as one pprof file, with two columns for each event. */
#include "base/text.h"
#include "output/export/formats.h"
#include "output/export/pprof-writer.h"

/* Stores know CPU time as "cpu", and join a type to its unit with a colon. */
static char *type_name(const struct sampled_event *event, bool is_alone)
{
	char *name = xstrdup(is_alone && event->is_time ? "cpu" : event->name);

	for (char *colon = strchr(name, ':'); colon; colon = strchr(colon, ':'))
		*colon = '_';
	return name;
}

/* Beside the other events, alloc_objects stands for heap-count. */
static bool has_columns(const struct named_profile *profile, u32 event, u32 choice)
{
	return event == choice || (choice == EVERY_EVENT &&
				   profile->events.items[event].evsel->heap_event != HEAP_COUNT);
}

static void write_heap_types(struct pprof *pprof, const struct evsel *evsel, bool is_main)
{
	const char *const *pair = pprof_heap_types(evsel->heap_event);

	pprof__add_sample_type(pprof, pair[0], "count");
	pprof__add_sample_type(pprof, pair[1], "bytes");
	if (!is_main)
		return;
	pprof__set_period(pprof, "space", "bytes", 0);
	pprof__set_default_type(pprof, pair[1]);
}

static void write_types(struct pprof *pprof, u32 choice)
{
	const struct named_profile *profile = pprof->profile;
	bool is_alone = choice != EVERY_EVENT || profile->events.len == 1;

	for (u32 i = 0; i < profile->events.len; i++) {
		const struct sampled_event *event = &profile->events.items[i];
		autofree char *type = type_name(event, is_alone);
		autofree char *counted = xasprintf("%s_samples", type);
		const char *unit = event->is_time ? "nanoseconds" : "count";
		bool is_main = is_alone || i == named_profile__main_event(profile);

		if (!has_columns(profile, i, choice))
			continue;
		if (evsel__is_bytes(event->evsel)) {
			write_heap_types(pprof, event->evsel, is_main);
			continue;
		}
		pprof__add_sample_type(pprof, is_alone ? "samples" : counted, "count");
		pprof__add_sample_type(pprof, type, unit);
		if (!is_main)
			continue;
		pprof__set_period(pprof, type, unit, event->weight / event->count);
		pprof__set_default_type(pprof, type);
	}
}

/* As pprof itself merges profiles: the earliest start, and the sum of the lengths. */
static void write_times(struct pprof *pprof)
{
	u64 start = 0, duration = 0;

	vec_for_each(recording, &pprof->profile->recordings) {
		if (recording->wall_time && (!start || recording->wall_time < start))
			start = recording->wall_time;
		duration += recording->last_time - recording->first_time;
	}
	pprof__set_times(pprof, start, duration);
}

/* Readers take the first mapping for the program: here, that of the costliest stack. */
static u32 find_main_mapping(const struct named_profile *profile)
{
	const struct named_sample *costliest = profile->samples.items;
	const char *process;

	vec_for_each(sample, &profile->samples) {
		if (sample->weight > costliest->weight)
			costliest = sample;
	}
	process = profile->threads.items[costliest->thread].process;
	for (u32 i = 0; i < profile->mappings.len; i++) {
		if (str_starts_with(profile->binaries.items[profile->mappings.items[i].binary].name,
				    process))
			return i;
	}
	return 0;
}

static struct strbuf make_labels(struct pprof *pprof, const struct named_thread *thread)
{
	struct strbuf labels = { 0 };

	pprof__add_label(pprof, &labels, "host",
			 pprof->profile->recordings.items[thread->recording].host, 0);
	pprof__add_label(pprof, &labels, "process", thread->process, 0);
	pprof__add_label(pprof, &labels, "thread", thread->comm, 0);
	pprof__add_label(pprof, &labels, "pid", "", thread->pid);
	pprof__add_label(pprof, &labels, "tid", "", thread->tid);
	return labels;
}

static void write_mappings(struct pprof *pprof)
{
	if (pprof->profile->mappings.len)
		pprof__add_mapping(pprof, find_main_mapping(pprof->profile));
	for (u32 i = 0; i < pprof->profile->mappings.len; i++)
		pprof__add_mapping(pprof, i);
}

static void write_samples(struct pprof *pprof, u32 choice, struct export_stream *stream)
{
	const struct named_profile *profile = pprof->profile;
	autofree u64 *values = xcalloc(2 * profile->events.len, sizeof(u64));
	VEC(struct strbuf) labels = { 0 }; /* by thread */

	vec_for_each(thread, &profile->threads)
		vec_push(&labels, make_labels(pprof, thread));
	for (size_t i = 0; i < profile->samples.len && export_stream__relieve(stream); i++) {
		const struct named_sample *sample = &profile->samples.items[i];
		size_t count = 0;

		if (!has_columns(profile, sample->event, choice))
			continue;
		for (u32 event = 0; event < profile->events.len; event++) {
			if (!has_columns(profile, event, choice))
				continue;
			values[count++] = event == sample->event ? sample->count : 0;
			values[count++] = event == sample->event ? sample->weight : 0;
		}
		pprof__add_sample(pprof, sample->stack, values, count,
				  &labels.items[sample->thread]);
	}
	vec_for_each(each, &labels)
		strbuf__free(each);
	vec_free(&labels);
}

static void write_pprof(const struct named_profile *profile, u32 event,
			struct export_stream *stream)
{
	struct pprof pprof;

	pprof__start(&pprof, profile, &stream->text);
	write_types(&pprof, event);
	write_times(&pprof);
	write_mappings(&pprof);
	vec_for_each(note, &profile->notes.list)
		pprof__add_comment(&pprof, note->text);
	write_samples(&pprof, event, stream);
	pprof__free(&pprof);
}

const struct export_format format_pprof = { .name = "pprof",
					    .with_lines = true,
					    .counts_objects = true,
					    .has_several_events = true,
					    .is_gzipped = true,
					    .write = write_pprof };
