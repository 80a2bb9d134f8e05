#include "output/flamegraph/threads.h"

#include <ctype.h>

/* Beyond so many names, those with less than a hundredth of each event are gathered. */
#define MOST_ROOTS 20
#define LEAST_ROOT_SHARE 0.01

/* A profile lists a thread's names as they appear, so the last one wins. */
void flame_threads__list(flame_threads *threads, const struct named_profile *profile, u32_vec *ids)
{
	__cleanup(hashmap__free) struct hashmap by_task = { 0 };

	vec_for_each(named, &profile->threads) {
		u32 id = hashmap__add(&by_task, (u32)named->tid, (u32)named->pid, threads->len);

		vec_extend_to(threads, id + 1UL, 0);
		free(threads->items[id].name);
		threads->items[id] = (struct flame_thread){ xstrdup(named->comm), named->process,
							    named->pid, named->tid };
		vec_push(ids, id);
	}
}

/* Threads in groups by a name, with each group's greatest share of any event. */
struct thread_groups {
	struct intern_table names;
	u32_vec of_thread;
	VEC(double) shares;
};

static void thread_groups__weigh(struct thread_groups *groups, const struct named_profile *profile)
{
	size_t nr_events = profile->events.len, nr_groups = intern__count(&groups->names);
	autofree double *weights = xcalloc(nr_groups * nr_events, sizeof(double));

	vec_for_each(sample, &profile->samples)
		weights[groups->of_thread.items[sample->thread] * nr_events + sample->event] +=
			(double)sample->weight;
	vec_extend_to(&groups->shares, nr_groups, 0);
	for (size_t i = 0; i < nr_groups * nr_events; i++) {
		double total = (double)MAX(profile->events.items[i % nr_events].weight, 1);
		double *share = &groups->shares.items[i / nr_events];

		*share = MAX(*share, weights[i] / total);
	}
}

static struct thread_groups groups_by_name(const struct named_profile *profile)
{
	struct thread_groups groups = { 0 };

	vec_for_each(thread, &profile->threads)
		vec_push(&groups.of_thread, intern__add_str(&groups.names, thread->comm));
	thread_groups__weigh(&groups, profile);
	return groups;
}

static void thread_groups__free(struct thread_groups *groups)
{
	intern__free(&groups->names);
	vec_free(&groups->of_thread);
	vec_free(&groups->shares);
}

/* The costliest program whose name the other side lacks, or NULL. */
static const char *lone_program(const struct named_profile *profile,
				const struct thread_groups *own, const struct thread_groups *other)
{
	const char *name = NULL;
	double greatest = -1;

	for (size_t i = 0; i < profile->threads.len; i++) {
		const struct named_thread *thread = &profile->threads.items[i];
		double share = own->shares.items[own->of_thread.items[i]];

		if (thread->comm == thread->process && share > greatest &&
		    intern__find(&other->names, thread->comm, strlen(thread->comm)) == NO_ID) {
			name = thread->comm;
			greatest = share;
		}
	}
	return name;
}

/* Ids differ from run to run, so threads pair by name. Two builds often differ in theirs. */
void flame_threads__pair(flame_threads *threads, const struct named_profile *before,
			 const struct named_profile *after, u32_vec *old_ids, u32_vec *new_ids)
{
	__cleanup(thread_groups__free) struct thread_groups old = groups_by_name(before);
	__cleanup(thread_groups__free) struct thread_groups new = groups_by_name(after);
	__cleanup(intern__free) struct intern_table names = { 0 };
	const struct named_profile *sides[] = { before, after };
	const char *programs[] = { lone_program(before, &old, &new),
				   lone_program(after, &new, &old) };
	u32_vec *ids[] = { old_ids, new_ids };
	autofree char *renamed =
		programs[0] && programs[1] ? xasprintf("%s → %s", programs[0], programs[1]) : NULL;

	for (size_t side = 0; side < ARRAY_SIZE(sides); side++) {
		vec_for_each(thread, &sides[side]->threads) {
			const char *name =
				renamed && thread->comm == programs[side] ? renamed : thread->comm;
			u32 id = intern__add_str(&names, name);

			if (id == threads->len)
				vec_push(threads, { .name = xstrdup(name), .process = "" });
			vec_push(ids[side], id);
		}
	}
}

static void add_without_numbers(struct strbuf *out, const char *name)
{
	for (const char *at = name; *at; at++) {
		if (!isdigit((u8)*at))
			strbuf__add_char(out, *at);
		else if (!isdigit((u8)at[1]))
			strbuf__add_char(out, '*');
	}
}

static void add_others(struct strbuf *out, const char *name)
{
	strbuf__add_str(out, "[other threads]");
}

static void gather_small(struct thread_groups *groups, const struct named_profile *profile,
			 void (*rename_small)(struct strbuf *out, const char *name))
{
	struct thread_groups gathered = { 0 };
	STRBUF(name);

	if (intern__count(&groups->names) <= MOST_ROOTS)
		return;
	vec_for_each(group, &groups->of_thread) {
		strbuf__clear(&name);
		(groups->shares.items[*group] < LEAST_ROOT_SHARE ? rename_small : strbuf__add_str)(
			&name, intern__bytes(&groups->names, *group));
		vec_push(&gathered.of_thread, intern__add_str(&gathered.names, strbuf__str(&name)));
	}
	thread_groups__weigh(&gathered, profile);
	thread_groups__free(groups);
	*groups = gathered;
}

str_vec flame_threads__roots(const struct named_profile *profile)
{
	__cleanup(thread_groups__free) struct thread_groups groups = groups_by_name(profile);
	str_vec roots = { 0 };

	if (intern__count(&groups.names) < 2)
		return roots;
	gather_small(&groups, profile, add_without_numbers);
	gather_small(&groups, profile, add_others);
	vec_for_each(group, &groups.of_thread)
		vec_push(&roots, xstrdup(intern__bytes(&groups.names, *group)));
	return roots;
}
