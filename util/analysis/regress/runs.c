#include "analysis/regress/runs.h"

#include <stdarg.h>

#include "base/clock.h"
#include "base/text.h"

#define LONGEST_WAIT_TO_START_NS (50 * NSEC_PER_MSEC)

/* What is known of a binary, by the id of its name. */
struct binary_use {
	bool is_seen[NR_SIDES];
	u32 renamed_to; /* plus one; 0 if it is not */
};

u32 runs__add_function(struct runs *runs, const char *binary, const char *name)
{
	struct function_key function = { .binary = intern__add_str(&runs->names, binary) };

	function.name = intern__add_str(&runs->names, name);
	return intern__add(&runs->functions, &function, sizeof(function));
}

static void survey_binaries(const struct runs *runs, struct binary_use *uses, u64 *periods)
{
	for (enum side side = OLD; side < NR_SIDES; side++) {
		runs__for_each_cost(cost, runs, side)
		{
			size_t depth;
			const u32 *path = runs__path(runs, cost->path, &depth);

			periods[path[0]] += cost->period;
			for (size_t i = 0; i < depth; i++)
				uses[runs__function(runs, path[i])->binary].is_seen[side] = true;
		}
	}
}

static bool is_unpaired(const struct binary_use *use, enum side side)
{
	return use->is_seen[side] && !use->is_seen[!side] && !use->renamed_to;
}

/* The cost that two binaries have in functions of the same name, plus one for each such name. */
static u64 likeness(const struct runs *runs, const u64 *periods, u32 old, u32 new)
{
	u64 shared = 0;

	for (u32 id = 0; id < intern__count(&runs->functions); id++) {
		struct function_key namesake = { new, runs__function(runs, id)->name };
		u32 other;

		if (runs__function(runs, id)->binary != old)
			continue;
		other = intern__find(&runs->functions, &namesake, sizeof(namesake));
		if (other != NO_ID)
			shared += MIN(periods[id], periods[other]) + 1;
	}
	return shared;
}

/* Returns false when no pair is left. */
static bool pair_closest(const struct runs *runs, struct binary_use *uses, const u64 *periods)
{
	u32 count = (u32)intern__count(&runs->names), best_old = 0, best_new = 0;
	u64 best = 0;

	for (u32 old = 0; old < count; old++) {
		for (u32 new = 0; is_unpaired(&uses[old], OLD) && new < count; new ++) {
			u64 shared = is_unpaired(&uses[new], NEW) ?
					     likeness(runs, periods, old, new) :
					     0;

			if (shared > best) {
				best = shared;
				best_old = old;
				best_new = new;
			}
		}
	}
	if (best) {
		uses[best_old].renamed_to = best_new + 1;
		uses[best_new].is_seen[OLD] = true;
	}
	return best != 0;
}

static u32 rename_path(struct runs *runs, const struct binary_use *uses, u32 id)
{
	autovec u32_vec renamed = { 0 };
	size_t depth;
	const u32 *path = runs__path(runs, id, &depth);

	for (size_t i = 0; i < depth; i++) {
		struct function_key function = *runs__function(runs, path[i]);

		if (uses[function.binary].renamed_to)
			function.binary = uses[function.binary].renamed_to - 1;
		vec_push(&renamed, intern__add(&runs->functions, &function, sizeof(function)));
	}
	return intern__add(&runs->paths, renamed.items, depth * sizeof(u32));
}

void runs__pair_renamed_binaries(struct runs *runs)
{
	autofree struct binary_use *uses = xcalloc(intern__count(&runs->names), sizeof(*uses));
	autofree u64 *periods = xcalloc(intern__count(&runs->functions), sizeof(u64));
	bool paired = false;

	survey_binaries(runs, uses, periods);
	while (pair_closest(runs, uses, periods))
		paired = true;
	if (!paired)
		return;
	runs__for_each_cost(cost, runs, OLD) cost->path = rename_path(runs, uses, cost->path);
}

bool runs__are_interleaved(const struct runs *runs)
{
	u64 previous_end = 0;

	if (runs->sides[OLD].len != runs->sides[NEW].len)
		return false;
	for (size_t i = 0; i < runs->sides[OLD].len; i++) {
		const struct run *old = &runs->sides[OLD].items[i],
				 *new = &runs->sides[NEW].items[i];

		if (!old->samples || !new->samples)
			continue;
		if (MIN(old->first_time, new->first_time) <= previous_end)
			return false;
		previous_end = MAX(old->last_time, new->last_time);
	}
	return true;
}

/* For at least half of the shorter. */
static bool overlap(u64 first_a, u64 last_a, u64 first_b, u64 last_b)
{
	u64 start = MAX(first_a, first_b), end = MIN(last_a, last_b);

	return start <= end && end - start >= MIN(last_a - first_a, last_b - first_b) / 2;
}

/* A short run can be over before its partner gets the CPU, and only a duet records switches. */
static bool are_partners(const struct run *old, const struct run *new)
{
	u64 slack = old->alone_ns && new->alone_ns ? LONGEST_WAIT_TO_START_NS : 0;

	return old->wall_ns &&
	       new->wall_ns &&overlap(old->start_ns, old->start_ns + old->wall_ns + slack,
				      new->start_ns, new->start_ns + new->wall_ns + slack);
}

bool runs__ran_together(const struct runs *runs)
{
	size_t count = runs->sides[OLD].len, together = 0;

	for (size_t i = 0; count == runs->sides[NEW].len && i < count; i++)
		together += are_partners(&runs->sides[OLD].items[i], &runs->sides[NEW].items[i]);
	return !runs->has_several_hosts && count > 1 && together > count / 2;
}

bool runs__took_turns(const struct runs *runs)
{
	u64 first[NR_SIDES] = { ~0ULL, ~0ULL }, last[NR_SIDES] = { 0 };

	if (runs->has_several_hosts)
		return false;
	if (runs__ran_together(runs) || (runs->sides[OLD].len > 1 && runs__are_interleaved(runs)))
		return true;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(run, &runs->sides[side]) {
			if (!run->samples)
				continue;
			first[side] = MIN(first[side], run->first_time);
			last[side] = MAX(last[side], run->last_time);
		}
	}
	return overlap(first[OLD], last[OLD], first[NEW], last[NEW]);
}

void runs__doubt(struct runs *runs, enum side side, const char *format, ...)
{
	STRBUF(text);

	if (runs->doubts[side])
		return;
	strbuf__add_arguments(&text, format);
	runs->doubts[side] = xstrdup(text.data);
}

struct counted *runs__add_counter(struct runs *runs, const char *name, const char *unit)
{
	struct counted counted = { .name = arena__strdup(&runs->storage, name),
				   .unit = arena__strdup(&runs->storage, unit) };

	for (enum side side = OLD; side < NR_SIDES; side++)
		counted.values[side] =
			arena__zalloc(&runs->storage, runs->sides[side].len * sizeof(double));
	vec_push(&runs->counters, counted);
	return &vec_last(&runs->counters);
}

const struct counted *runs__counter(const struct runs *runs, const char *name)
{
	vec_for_each(counted, &runs->counters) {
		if (str_equal(counted->name, name))
			return counted;
	}
	return NULL;
}

void runs__free(struct runs *runs)
{
	arena__free(&runs->storage);
	vec_free(&runs->counters);
	free(steal(runs->core_kinds));
	for (enum side side = OLD; side < NR_SIDES; side++) {
		vec_for_each(run, &runs->sides[side])
			vec_free(&run->costs);
		vec_free(&runs->sides[side]);
		free(steal(runs->doubts[side]));
	}
	intern__free(&runs->names);
	intern__free(&runs->functions);
	intern__free(&runs->paths);
	free(steal(runs->event));
	str_vec__free(&runs->warnings);
}

const struct counted *runs__deciding_wall_time(const struct runs *runs)
{
	return runs->is_filtered || runs->heap_event ? NULL : runs__counter(runs, WALL_TIME);
}
