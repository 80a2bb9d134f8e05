#include "base/conveyor.h"

/* Enough that the lanes stay busy while the adding thread prepares its next items. */
#define WINDOW_BASE 16
#define WINDOW_PER_LANE 8

struct conveyor_lane {
	struct job job;
	struct conveyor *conveyor;
	bool is_busy;
};

struct conveyor_slot {
	bool is_done;
	struct strbuf text;
};

/* Whoever finishes the oldest item writes it, while its text is still in that CPU's cache. */
static void write_done_items(struct conveyor *conveyor)
{
	struct conveyor_slot *slot;

	if (conveyor->is_writing)
		return;
	conveyor->is_writing = true;
	while ((slot = &conveyor->slots[conveyor->nr_written % conveyor->window])->is_done) {
		if (slot->text.len) {
			pthread_mutex_unlock(&conveyor->lock);
			output__add(conveyor->out, &slot->text);
			pthread_mutex_lock(&conveyor->lock);
			conveyor->cannot_write = conveyor->out->error_code;
		}
		strbuf__clear(&slot->text);
		vec_push(&conveyor->spare_texts, slot->text);
		*slot = (struct conveyor_slot){ 0 };
		conveyor->nr_written++;
		pthread_cond_signal(&conveyor->advanced);
	}
	conveyor->is_writing = false;
}

/* Called, and returns, with the lock held. Returns false if no item waits. */
static bool do_next_item(struct conveyor *conveyor, unsigned int lane)
{
	u64 item = conveyor->nr_started;
	struct strbuf text = { 0 };

	if (item == conveyor->nr_added)
		return false;
	conveyor->nr_started++;
	if (conveyor->spare_texts.len)
		text = conveyor->spare_texts.items[--conveyor->spare_texts.len];
	pthread_mutex_unlock(&conveyor->lock);
	conveyor->work(conveyor, lane, item, &text);
	pthread_mutex_lock(&conveyor->lock);
	conveyor->slots[item % conveyor->window] = (struct conveyor_slot){ true, text };
	write_done_items(conveyor);
	return true;
}

static void run_lane(struct job *job)
{
	struct conveyor_lane *lane = container_of(job, struct conveyor_lane, job);
	struct conveyor *conveyor = lane->conveyor;

	pthread_mutex_lock(&conveyor->lock);
	while (do_next_item(conveyor, (unsigned int)(lane - conveyor->lanes)))
		;
	lane->is_busy = false;
	pthread_mutex_unlock(&conveyor->lock);
}

void conveyor__start(struct conveyor *conveyor, struct pool *pool, unsigned int most_lanes,
		     conveyor_work *work, struct output *out)
{
	unsigned int nr_lanes = MAX(MIN(pool__threads(pool), most_lanes), 1);
	unsigned int window = nr_lanes == 1 ? 1 : WINDOW_BASE + WINDOW_PER_LANE * nr_lanes;

	*conveyor = (struct conveyor){ .nr_lanes = nr_lanes,
				       .window = window,
				       .work = work,
				       .pool = pool,
				       .out = out,
				       .lock = PTHREAD_MUTEX_INITIALIZER,
				       .advanced = PTHREAD_COND_INITIALIZER,
				       .lanes = xcalloc(nr_lanes, sizeof(*conveyor->lanes)),
				       .slots = xcalloc(window, sizeof(*conveyor->slots)) };
	for (unsigned int i = 1; i < nr_lanes; i++)
		conveyor->lanes[i] = (struct conveyor_lane){
			.job = { .run = run_lane, .needs_own_thread = true, .state = JOB_DONE },
			.conveyor = conveyor
		};
}

/* Returns false once output has failed. */
static bool work_until_left(struct conveyor *conveyor, u64 most_left)
{
	bool can_write;

	pthread_mutex_lock(&conveyor->lock);
	while (conveyor->nr_added - conveyor->nr_written > most_left) {
		if (!do_next_item(conveyor, 0))
			pthread_cond_wait(&conveyor->advanced, &conveyor->lock);
	}
	can_write = !conveyor->cannot_write;
	pthread_mutex_unlock(&conveyor->lock);
	return can_write;
}

bool conveyor__add(struct conveyor *conveyor)
{
	struct conveyor_lane *idle = NULL;

	pthread_mutex_lock(&conveyor->lock);
	conveyor->nr_added++;
	for (unsigned int i = 1; i < conveyor->nr_lanes && !idle; i++)
		idle = conveyor->lanes[i].is_busy ? NULL : &conveyor->lanes[i];
	if (idle)
		idle->is_busy = true;
	pthread_mutex_unlock(&conveyor->lock);
	if (idle) {
		pool__wait(conveyor->pool, &idle->job);
		pool__submit(conveyor->pool, &idle->job);
	}
	return work_until_left(conveyor, conveyor->window - 1);
}

void conveyor__drain(struct conveyor *conveyor)
{
	work_until_left(conveyor, 0);
}

void conveyor__end(struct conveyor *conveyor)
{
	conveyor__drain(conveyor);
	for (unsigned int i = 1; i < conveyor->nr_lanes; i++)
		pool__wait(conveyor->pool, &conveyor->lanes[i].job);
	vec_for_each(text, &conveyor->spare_texts)
		strbuf__free(text);
	vec_free(&conveyor->spare_texts);
	free(conveyor->lanes);
	free(conveyor->slots);
}
