#include "model/session/heap-trends.h"

#include "base/hash.h"

/* Programs allocate through wrappers, so a site is this many frames. */
#define FRAMES_OF_A_SITE 4
#define MOST_LEVELS 4096
#define FIRST_STEP_NS (100 * NSEC_PER_USEC)
/* A vector that doubles rises three times after the first checkpoint. */
#define FEWEST_RISES 3
#define MOST_FALL_PERCENT 10

void heap_trends__init(struct heap_trends *trends, u64 first)
{
	*trends = (struct heap_trends){ .first = first, .step = FIRST_STEP_NS };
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

static void mark_until(struct heap_site *site, u64 nr_marks)
{
	while (site->nr_marks < nr_marks)
		site->marks[site->nr_marks++] = site->live;
}

static void thin_marks(struct heap_trends *trends)
{
	vec_for_each(site, &trends->sites) {
		site->nr_marks = (site->nr_marks + 1) / 2;
		for (size_t i = 0; i < site->nr_marks; i++)
			site->marks[i] = site->marks[2 * i];
	}
	trends->mark_spacing *= 2;
}

/* Returns how many marks lie before @time. The first is at the beginning. */
static u64 advance_to(struct heap_trends *trends, u64 time)
{
	if (!trends->mark_spacing) {
		trends->first = MAX(trends->first, time);
		trends->mark_spacing = 1;
	}
	if (time <= trends->first)
		return 0;
	while ((time - trends->first) / trends->mark_spacing >= HEAP_MARKS)
		thin_marks(trends);
	return (time - trends->first) / trends->mark_spacing + 1;
}

void heap_trends__change(struct heap_trends *trends, u32 site, u64 time, u64 bytes)
{
	mark_until(&trends->sites.items[site], advance_to(trends, time));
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

static u64 mark_of_checkpoint(u64 index, u64 nr_marks)
{
	return (index + 1) * nr_marks / (HEAP_CHECKPOINTS + 1);
}

void heap_trends__finish(struct heap_trends *trends, u64 last)
{
	u64 nr_marks = advance_to(trends, last);

	trends->checked_span =
		trends->mark_spacing * (mark_of_checkpoint(HEAP_CHECKPOINTS - 1, nr_marks) -
					mark_of_checkpoint(0, nr_marks));
	vec_for_each(site, &trends->sites) {
		mark_until(site, nr_marks);
		for (size_t i = 0; i < HEAP_CHECKPOINTS; i++)
			site->live_at[i] = site->marks[mark_of_checkpoint(i, nr_marks)];
	}
}

double heap_site__steady_growth(const struct heap_site *site, const struct heap_trends *trends)
{
	const u64 *live = site->live_at;
	u64 final = live[HEAP_CHECKPOINTS - 1], half_way = live[HEAP_CHECKPOINTS / 2 - 1];
	/* What it had when the chosen time began is no growth. */
	u64 base = MIN(site->marks[0], live[0]);
	unsigned int rises = 0;

	/* A cache that fills up, or data that is loaded late, grows in only one half. */
	if (!trends->checked_span || half_way <= live[0] ||
	    final < half_way + (half_way - base) / 2)
		return 0;
	for (size_t i = 1; i < HEAP_CHECKPOINTS; i++) {
		if (live[i] + (final - base) / 100 * MOST_FALL_PERCENT < live[i - 1])
			return 0;
		rises += live[i] > live[i - 1];
	}
	if (rises < FEWEST_RISES)
		return 0;
	return (double)(final - live[0]) * NSEC_PER_SEC / (double)trends->checked_span;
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
