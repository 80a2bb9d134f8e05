#include "format/event/evlist.h"

struct evsel *evlist__add(struct evlist *evlist, const struct perf_event_attr *attr,
			  const char *name)
{
	struct evsel *evsel = xmalloc(sizeof(*evsel));

	*evsel = (struct evsel){ .attr = *attr,
				 .index = evlist__count(evlist),
				 .leader = evsel,
				 .nr_members = 1,
				 .scale = 1 };
	evsel__update_layout(evsel);
	if (name)
		evsel__set_name(evsel, name);
	vec_push(&evlist->events, evsel);
	return evsel;
}

void evlist__add_id(struct evlist *evlist, struct evsel *evsel, u64 id)
{
	vec_push(&evsel->ids, id);
	hashmap__put(&evlist->index_by_id, id, 0, evsel->index);
}

bool evlist__group(struct evlist *evlist, u32 first, u32 count, const char *name)
{
	struct evsel **members;

	if (!count || (u64)first + count > evlist->events.len)
		return false;
	members = evlist->events.items + first;
	for (u32 i = 0; i < count; i++) {
		if (!evsel__is_leader(members[i]) || members[i]->nr_members > 1)
			return false;
	}
	for (u32 i = 0; i < count; i++)
		members[i]->leader = members[0];
	members[0]->nr_members = count;
	free(members[0]->group_name);
	members[0]->group_name = name ? xstrdup(name) : NULL;
	return true;
}

static void add_copy(struct evlist *evlist, const struct evsel *original, u32 shift)
{
	struct evsel *copy = evlist__add(evlist, &original->attr, NULL);
	char **strings[] = { &copy->name,     &copy->group_name,       &copy->tracepoint,
			     &copy->filter,   &copy->cgroup,	       &copy->merged_name,
			     &copy->pmu_name, &copy->added_kinds,      &copy->title,
			     &copy->unit,     &copy->terms.call_graph, &copy->terms.branch_type };

	*copy = *original;
	copy->index += shift;
	copy->leader = evlist__at(evlist, original->leader->index + shift);
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		*strings[i] = *strings[i] ? xstrdup(*strings[i]) : NULL;
	copy->cpus = (int_vec){ 0 };
	vec_append(&copy->cpus, original->cpus.items, original->cpus.len);
}

void evlist__repeat(struct evlist *evlist, u32 count)
{
	u32 shift = evlist__count(evlist);

	for (u32 i = 0; i < count; i++)
		add_copy(evlist, evlist__at(evlist, i), shift);
}

void evlist__truncate(struct evlist *evlist, u32 count)
{
	while (evlist->events.len > count)
		evsel__free(evlist->events.items[--evlist->events.len]);
}

void evlist__free(struct evlist *evlist)
{
	evlist__truncate(evlist, 0);
	vec_free(&evlist->events);
	free(steal(evlist->pmu_filter));
	hashmap__free(&evlist->index_by_id);
}

u64 evlist__sample_type(const struct evlist *evlist)
{
	u64 sample_type = 0;

	evlist__for_each(evsel, evlist)
		sample_type |= evsel->attr.sample_type;
	return sample_type;
}

struct evsel *evlist__find_id(const struct evlist *evlist, u64 id)
{
	return evlist__at(evlist, hashmap__get(&evlist->index_by_id, id, 0));
}

struct evsel *evlist__event_of_id(const struct evlist *evlist, u64 id)
{
	return id && evlist__count(evlist) > 1 ? evlist__find_id(evlist, id) :
						 evlist__at(evlist, 0);
}
