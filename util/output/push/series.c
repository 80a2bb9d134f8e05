#include "output/push/series.h"

#include <ctype.h>

#include "base/clock.h"
#include "output/export/formats.h"
#include "output/export/pprof-writer.h"
#include "output/push/containers.h"

/* A type is part of a query, and Pyroscope refuses one with a dash. */
static const char *type_of_name(struct named_profile *profile, const char *name)
{
	autofree char *type = xasprintf("%s%s", isdigit((u8)*name) ? "_" : "", name);

	for (char *c = type; *c; c++) {
		if (!isalnum((u8)*c))
			*c = '_';
	}
	return named_profile__string(profile, type);
}

static bool has_type(const struct series_set *set, const char *type)
{
	vec_for_each(earlier, &set->types) {
		if (earlier->type && str_equal(earlier->type, type))
			return true;
	}
	return false;
}

static struct value_types find_types(struct series_set *set, const struct sampled_event *event)
{
	const struct evsel *evsel = event->evsel;
	struct value_types types = { .count_type = "samples",
				     .unit = event->is_time ? "nanoseconds" : "count",
				     .period = event->count ? event->weight / event->count : 0 };

	if (evsel__is_bytes(evsel)) {
		const char *const *pair = pprof_heap_types(evsel->heap_event);

		return (struct value_types){
			"memory", pair[0], pair[1], "bytes", "space", 0, true
		};
	}
	if (str_equal(event->name, WALL_EVENT) || evsel->is_off_cpu) {
		types.family = types.type = str_equal(event->name, WALL_EVENT) ? "wall" : "off_cpu";
		types.period = 0;
	} else if (event->is_time) {
		types.family = "process_cpu";
		types.type = "cpu";
	}
	/* A store would add up two clocks that were both "cpu". */
	if (!types.type || has_type(set, types.type)) {
		types.family = "perf";
		types.type = type_of_name(&set->profile, event->name);
	}
	types.period_type = types.type;
	return types;
}

/* The kernel's threads, such as kworker/u8:2, would each be a series. So would ":PID". */
static const char *process_label(struct named_profile *profile, const char *comm)
{
	const char *slash = strchr(comm, '/');
	bool is_numbered = slash && slash > comm && isdigit((u8)slash[1 + (slash[1] == 'u')]);
	autofree char *name = xstrndup(comm, is_numbered ? (size_t)(slash - comm) : strlen(comm));
	bool is_unknown = !*name || (*name == ':' && !name[1 + strspn(name + 1, "-0123456789")]);

	return named_profile__string(profile, is_unknown ? "unknown" : name);
}

/* An event such as an allocation may lack a cgroup, which the process's other samples then give. */
static void fill_in_cgroups(struct named_profile *profile)
{
	struct hashmap witnesses = { 0 };

	for (size_t i = 0; i < profile->threads.len; i++) {
		if (*profile->threads.items[i].cgroup)
			hashmap__add(&witnesses, (u32)profile->threads.items[i].pid, 0, i);
	}
	vec_for_each(thread, &profile->threads) {
		u32 witness = hashmap__get(&witnesses, (u32)thread->pid, 0);

		if (!*thread->cgroup && witness != NO_ID)
			thread->cgroup = profile->threads.items[witness].cgroup;
	}
	hashmap__free(&witnesses);
}

static void find_labels(struct series_set *set, const struct named_thread *thread,
			const char **labels)
{
	struct named_profile *profile = &set->profile;
	autofree char *container =
		xstrndup(cgroup__container_id(thread->cgroup) ?: "", CONTAINER_ID_LENGTH);

	labels[OWN_SERVICE] = labels[OWN_PROCESS] = process_label(profile, thread->process);
	labels[OWN_HOST] = profile->recordings.items[thread->recording].host;
	labels[OWN_CONTAINER] = named_profile__string(profile, container);
	for (enum own_label own = 0; own < NR_OWN_LABELS; own++) {
		if (set->given->own[own])
			labels[own] = set->given->own[own];
	}
}

static int compare_series(const void *left, const void *right)
{
	const struct series *a = left, *b = right;
	int order = strcmp(a->labels[OWN_SERVICE], b->labels[OWN_SERVICE]) ?:
			    (a->event > b->event) - (a->event < b->event);

	for (enum own_label own = 0; !order && own < NR_OWN_LABELS; own++)
		order = strcmp(a->labels[own], b->labels[own]);
	return order;
}

static void add_rows(struct series_set *set)
{
	const struct named_profile *profile = &set->profile;
	struct intern_table label_sets = { 0 };
	struct hashmap series_index = { 0 }, row_index = { 0 };
	autovec u32_vec labels_of_thread = { 0 };

	vec_for_each(thread, &profile->threads) {
		const char *labels[NR_OWN_LABELS];

		find_labels(set, thread, labels);
		vec_push(&labels_of_thread, intern__add(&label_sets, labels, sizeof(labels)));
	}
	vec_for_each(sample, &profile->samples) {
		u32 labels = labels_of_thread.items[sample->thread], index, row;
		struct series *series;

		if (!set->types.items[sample->event].type)
			continue;
		index = hashmap__add(&series_index, labels, sample->event, set->list.len);
		if (index == set->list.len) {
			vec_push(&set->list, { .event = sample->event });
			memcpy(vec_last(&set->list).labels, intern__bytes(&label_sets, labels),
			       intern__size(&label_sets, labels));
		}
		series = &set->list.items[index];
		row = hashmap__add(&row_index, sample->stack, index, series->rows.len);
		if (row == series->rows.len)
			vec_push(&series->rows, { .stack = sample->stack });
		series->rows.items[row].count += sample->count;
		series->rows.items[row].weight += sample->weight;
	}
	intern__free(&label_sets);
	hashmap__free(&series_index);
	hashmap__free(&row_index);
}

void series_set__make(struct series_set *set, const struct given_labels *given, u32 event)
{
	const struct named_recording *recording = set->profile.recordings.items;

	set->given = given;
	set->duration = recording->last_time - recording->first_time;
	set->time = recording->wall_time ?: clock_now_ns(CLOCK_REALTIME) - set->duration;
	for (u32 i = 0; i < set->profile.events.len; i++) {
		const struct sampled_event *each = &set->profile.events.items[i];
		/* alloc_objects stands for heap-count. */
		bool is_sent = i == event ||
			       (event == EVERY_EVENT && each->evsel->heap_event != HEAP_COUNT);

		vec_push(&set->types, is_sent ? find_types(set, each) : (struct value_types){ 0 });
	}
	fill_in_cgroups(&set->profile);
	add_rows(set);
	vec_sort(&set->list, compare_series);
}

void series_set__free(struct series_set *set)
{
	vec_for_each(series, &set->list)
		vec_free(&series->rows);
	vec_free(&set->list);
	vec_free(&set->types);
	named_profile__free(&set->profile);
}
