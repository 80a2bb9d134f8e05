#include "model/session/heap-trends.h"

#include "base/hash.h"

/* Programs allocate through wrappers, so a site is this many frames. */
#define FRAMES_OF_A_SITE 4
#define MOST_LEVELS 4096
#define FIRST_STEP_NS (100 * NSEC_PER_USEC)
/* A vector that doubles rises three times after the first checkpoint. */
#define FEWEST_RISES 3
#define MOST_FALL_PERCENT 10

void heap_trends__init(struct heap_trends *trends, u64 first, u64 last)
{
	*trends = (struct heap_trends){ .first = first,
					.last = MAX(first, last),
					.step = FIRST_STEP_NS };
}

/* In a script, the native frames are the interpreter's, and the same for every site. */
static u64 key_of(const struct sample *sample)
{
	size_t length = sample->callchain_length;

	for (size_t i = 0; i < length; i++) {
		if (runtime_of_address(sample->callchain[i]) < MOST_RUNTIMES)
			return sample->callchain[i];
	}
	return length ? hash_bytes(sample->callchain,
				   MIN(length, 1 + FRAMES_OF_A_SITE) * sizeof(u64)) :
			0;
}

u32 heap_trends__site_of(struct heap_trends *trends, const struct sample *sample,
			 const struct thread_snapshot *thread)
{
	u32 index = hashmap__add(&trends->site_by_key, key_of(sample), thread->program,
				 trends->sites.len);

	if (index == trends->sites.len) {
		vec_push(&trends->sites, { .thread = *thread });
		thread_snapshot__hold(&vec_last(&trends->sites).thread);
		vec_append(&vec_last(&trends->sites).chain, sample->callchain,
			   sample->callchain_length);
	}
	return index;
}

static u64 spacing(const struct heap_trends *trends)
{
	return (trends->last - trends->first) / (HEAP_CHECKPOINTS + 1);
}

static void check_until(const struct heap_trends *trends, struct heap_site *site, u64 time)
{
	while (site->nr_checked < HEAP_CHECKPOINTS &&
	       trends->first + (site->nr_checked + 1) * spacing(trends) < time)
		site->live_at[site->nr_checked++] = site->live;
}

void heap_trends__change(struct heap_trends *trends, u32 site, u64 time, u64 bytes)
{
	check_until(trends, &trends->sites.items[site], time);
	trends->sites.items[site].live += bytes;
}

static void add_level(struct heap_trends *trends, struct heap_level level)
{
	struct heap_level *last = trends->levels.len ? &vec_last(&trends->levels) : NULL;

	if (last && level.time / trends->step == last->time / trends->step)
		*last = (struct heap_level){ last->time, MAX(last->highest, level.highest),
					     level.last };
	else
		vec_append(&trends->levels, &level, 1);
}

void heap_trends__note_level(struct heap_trends *trends, u64 time, u64 live_bytes)
{
	while (trends->levels.len >= MOST_LEVELS) {
		size_t count = trends->levels.len;

		trends->step *= 2;
		trends->levels.len = 0;
		for (size_t i = 0; i < count; i++)
			add_level(trends, trends->levels.items[i]);
	}
	add_level(trends, (struct heap_level){ time, live_bytes, live_bytes });
}

void heap_trends__finish(struct heap_trends *trends)
{
	vec_for_each(site, &trends->sites)
		check_until(trends, site, ~0ULL);
}

double heap_site__steady_growth(const struct heap_site *site, const struct heap_trends *trends)
{
	const u64 *live = site->live_at;
	u64 final = live[HEAP_CHECKPOINTS - 1], half_way = live[HEAP_CHECKPOINTS / 2 - 1];
	unsigned int rises = 0;

	for (size_t i = 1; i < HEAP_CHECKPOINTS; i++) {
		if (live[i] + final / 100 * MOST_FALL_PERCENT < live[i - 1])
			return 0;
		rises += live[i] > live[i - 1];
	}
	/* A cache that fills up, or data that is loaded late, grows in only one half. */
	if (!spacing(trends) || rises < FEWEST_RISES || half_way <= live[0] ||
	    final < half_way + half_way / 2)
		return 0;
	return (double)(final - live[0]) * NSEC_PER_SEC /
	       (double)((HEAP_CHECKPOINTS - 1) * spacing(trends));
}

void heap_trends__free(struct heap_trends *trends)
{
	vec_for_each(site, &trends->sites) {
		thread_snapshot__release(&site->thread);
		vec_free(&site->chain);
	}
	vec_free(&trends->sites);
	vec_free(&trends->levels);
	hashmap__free(&trends->site_by_key);
}
