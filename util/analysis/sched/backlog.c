#include "analysis/sched/backlog.h"

void backlog__add(struct backlog *backlog, const struct sched_event *event)
{
	vec_push(&backlog->events, *event);
	vec_extend_to(&backlog->latest, event->cpu + 1U, 0);
	backlog->latest.items[event->cpu] = backlog->dropped + backlog->events.len;
}

void backlog__mark_loss(struct backlog *backlog, s32 cpu, u64 until)
{
	for (u32 each = 0; each < backlog->latest.len; each++) {
		struct sched_event *event;

		if (!backlog__knows_cpu(backlog, each) || (cpu >= 0 && (u32)cpu != each))
			continue;
		event = &backlog->events.items[backlog->latest.items[each] - 1 - backlog->dropped];
		event->lost_until = MAX(event->lost_until, until);
	}
}

/* Only when they are the larger part, so that an event is moved once on average. */
static void drop_taken(struct backlog *backlog)
{
	size_t kept = backlog->events.len - backlog->taken;

	if (backlog->taken <= kept)
		return;
	memmove(backlog->events.items, backlog->events.items + backlog->taken,
		kept * sizeof(struct sched_event));
	backlog->events.len = kept;
	backlog->dropped += backlog->taken;
	backlog->taken = 0;
}

const struct sched_event *backlog__take(struct backlog *backlog, bool all, size_t *count)
{
	size_t end;

	drop_taken(backlog);
	end = backlog->events.len;
	vec_for_each(latest, &backlog->latest) {
		if (*latest && !all)
			end = MIN(end, *latest - 1 - backlog->dropped);
	}
	*count = end - backlog->taken;
	backlog->taken = end;
	return *count ? &backlog->events.items[end - *count] : NULL;
}

void backlog__free(struct backlog *backlog)
{
	vec_free(&backlog->events);
	vec_free(&backlog->latest);
}
