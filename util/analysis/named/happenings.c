#include "analysis/named/happenings.h"

#include "format/abi/record.h"

static void add_loss(struct loss_list *list, const struct session_event *event)
{
	u64 count = record__lost_count(event->record);

	if (!count || !event->sample.time)
		return;
	vec_push(&list->losses, { .time = event->sample.time, .count = count });
	list->total += count;
}

/* A tid that is used again lives from its first birth to its last death. */
static void add_fork_or_exit(struct happenings *happenings, const struct record_header *record)
{
	struct task_record task;
	struct thread_life *life;
	u32 index;

	if (!record__decode_task(record, &task))
		return;
	index = hashmap__add(&happenings->life_by_task, (u32)task.tid, (u32)task.pid,
			     happenings->lives.len);
	vec_extend_to(&happenings->lives, index + 1UL, 0);
	life = &happenings->lives.items[index];
	if (record->type == PERF_RECORD_EXIT)
		life->exited_at = task.time;
	else if (life->exited_at)
		life->exited_at = 0;
	else
		*life = (struct thread_life){ task.time, 0, task.parent_pid };
}

void happenings__take(struct happenings *happenings, const struct session_event *event)
{
	const struct record_header *record = event->record;

	if (record->type == PERF_RECORD_LOST)
		add_loss(&happenings->in_rings, event);
	else if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOSS_MADE_UP))
		add_loss(&happenings->of_events, event);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		add_fork_or_exit(happenings, record);
}

void happenings__add_to(const struct happenings *happenings, struct named_profile *profile)
{
	u32 recording = (u32)profile->recordings.len;
	const struct loss_list *fuller = happenings->of_events.total > happenings->in_rings.total ?
						 &happenings->of_events :
						 &happenings->in_rings;

	vec_for_each(loss, &fuller->losses)
		vec_push(&profile->losses, { loss->time, loss->count, recording });
	for (size_t i = profile->threads.len;
	     i-- && profile->threads.items[i].recording == recording;) {
		struct named_thread *thread = &profile->threads.items[i];
		u32 index =
			hashmap__get(&happenings->life_by_task, (u32)thread->tid, (u32)thread->pid);

		if (index == NO_ID)
			continue;
		thread->forked_at = happenings->lives.items[index].forked_at;
		thread->exited_at = happenings->lives.items[index].exited_at;
		thread->parent_pid = happenings->lives.items[index].parent_pid;
	}
}

void happenings__add_heap(const struct heap_ledger *heap, u64 end, struct named_profile *profile)
{
	u32 recording = (u32)profile->recordings.len;

	if (heap->totals.has_lost_frees || !heap->totals.peak_time)
		return;
	vec_for_each(level, &heap->trends.levels) {
		vec_push(&profile->heap_levels,
			 { level->time, level->highest, level->last, recording });
		end = MAX(end, level->time);
	}
	vec_push(&profile->heap_levels, { .time = end + 1, .recording = recording });
}

void happenings__free(struct happenings *happenings)
{
	vec_free(&happenings->in_rings.losses);
	vec_free(&happenings->of_events.losses);
	vec_free(&happenings->lives);
	hashmap__free(&happenings->life_by_task);
}
