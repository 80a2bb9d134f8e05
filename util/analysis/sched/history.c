#include "analysis/sched/history.h"

static u64 unless_cut(struct sched_history *history, u64 start, u64 lost_until)
{
	if (start == TIME_UNKNOWN || start >= lost_until)
		return start;
	history->nr_cut++;
	return TIME_UNKNOWN;
}

static struct stay leave(struct sched_history *history, const struct sched_event *event)
{
	struct task_history *task = &history->tasks.items[event->current];
	struct cpu_history *cpu = &history->cpus.items[event->cpu];
	struct stay ended = task->stay;

	if (!cpu->has_switched) {
		ended.arrived_at = TIME_UNKNOWN;
	} else if (cpu->running == event->current && task->is_running && task->cpu == event->cpu) {
		ended.arrived_at = unless_cut(history, ended.arrived_at, cpu->lost_until);
	} else {
		history->nr_cut++;
		ended.arrived_at = TIME_UNKNOWN;
	}
	task->is_running = false;
	task->stay = (struct stay){ .left_at = event->time,
				    .ready_at = event->state == 'R' ? event->time : TIME_UNKNOWN,
				    .left_as = event->state };
	/* What is known of an arrival may be of an earlier one. */
	return ended.arrived_at == TIME_UNKNOWN ? (struct stay){ 0 } : ended;
}

static struct stay arrive(struct sched_history *history, const struct sched_event *event,
			  bool is_idle)
{
	struct task_history *task = &history->tasks.items[event->subject];
	struct cpu_history *cpu = &history->cpus.items[event->cpu];
	/* Meanwhile a task may have run on any CPU, but an idle task only on its own. */
	u64 lost_until = is_idle ? cpu->lost_until : history->lost_until;
	struct stay *stay = &task->stay;

	if (task->is_running)
		*stay = (struct stay){ 0 };
	stay->left_at = unless_cut(history, stay->left_at, lost_until);
	stay->ready_at = unless_cut(history, stay->ready_at, lost_until);
	stay->arrived_at = cpu->switched_at = event->time;
	task->is_running = cpu->has_switched = true;
	task->cpu = event->cpu;
	cpu->running = event->subject;
	return *stay;
}

static void wake(struct sched_history *history, const struct sched_event *event)
{
	struct task_history *task = &history->tasks.items[event->subject];
	struct stay *stay = &task->stay;

	/* A task that was about to sleep is woken too, and nothing changes for it. */
	if (task->is_running || (stay->ready_at != TIME_UNKNOWN && !stay->was_woken))
		return;
	/* Between two wakeups it has run, where we could not see it. */
	if (stay->was_woken && stay->ready_at != event->time)
		stay->left_at = TIME_UNKNOWN;
	stay->ready_at = event->time;
	stay->was_woken = true;
}

void sched_history__advance(struct sched_history *history, const struct task_table *tasks,
			    const struct sched_event *event, struct handover *handover)
{
	vec_extend_to(&history->tasks, tasks->all.len, 0);
	vec_extend_to(&history->cpus, event->cpu + 1U, 0);
	if (event->kind == SCHED_SWITCH) {
		handover->ended = leave(history, event);
		handover->begun =
			arrive(history, event, task__is_idle(tasks__at(tasks, event->subject)));
	} else if (event->kind == SCHED_WAKEUP) {
		wake(history, event);
	}
	if (unlikely(event->lost_until)) {
		history->cpus.items[event->cpu].lost_until = event->lost_until;
		history->lost_until = MAX(history->lost_until, event->lost_until);
	}
}

u64 sched_history__running_since(const struct sched_history *history, u32 cpu)
{
	const struct cpu_history *state = &history->cpus.items[cpu];

	return state->switched_at < state->lost_until ? TIME_UNKNOWN : state->switched_at;
}

void sched_history__free(struct sched_history *history)
{
	vec_free(&history->tasks);
	vec_free(&history->cpus);
}
