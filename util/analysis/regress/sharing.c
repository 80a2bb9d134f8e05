#include "analysis/regress/sharing.h"

#include "base/clock.h"

#define LONGEST_WAIT_TO_RESUME_NS (50 * NSEC_PER_MSEC)

/* No record tells of a wake-up. But whoever waited for a thread to end was woken when it did. */
static u64 time_asleep(const struct sharing *sharing, s32 pid, u64 passed)
{
	bool was_woken = pid == sharing->parent || pid == sharing->process;

	return was_woken && passed <= LONGEST_WAIT_TO_RESUME_NS ? 0 : passed;
}

void sharing__set(struct sharing *sharing, u64 time, s32 pid, s32 tid, enum task_state state)
{
	u32 *counts = sharing->counts, wanting = counts[TASK_WAITING_FOR_CPU] + counts[TASK_ON_CPU];
	u64 passed = sharing->now && time > sharing->now ? time - sharing->now : 0;
	u32 earlier = hashmap__get(&sharing->state_by_tid, (u32)tid, 0);

	vec_extend_to(&sharing->work_ns, wanting + 1UL, 0);
	sharing->work_ns.items[wanting] += (double)passed * counts[TASK_ON_CPU];
	sharing->asleep_ns += wanting ? 0 : time_asleep(sharing, pid, passed);
	sharing->parent = sharing->process = 0;
	sharing->most_on_cpu = MAX(sharing->most_on_cpu, counts[TASK_ON_CPU]);
	sharing->now = MAX(sharing->now, time);
	if (earlier != NO_ID)
		counts[earlier]--;
	counts[state]++;
	hashmap__put(&sharing->state_by_tid, (u32)tid, 0, state);
}

void sharing__exit(struct sharing *sharing, u64 time, const struct task_record *task)
{
	sharing__set(sharing, time, task->pid, task->tid, TASK_ASLEEP);
	sharing->parent = task->parent_pid;
	sharing->process = task->pid;
}

u64 sharing__time_alone(const struct sharing *sharing)
{
	double time = (double)sharing->asleep_ns;

	for (size_t wanting = 1; wanting < sharing->work_ns.len && sharing->most_on_cpu; wanting++)
		time += sharing->work_ns.items[wanting] /
			(double)MIN(wanting, sharing->most_on_cpu);
	return (u64)MIN(time, 0x1p63);
}

bool sharing__wants_more_cpus(const struct sharing *sharing)
{
	double crowded = 0;

	for (size_t wanting = 2; wanting < sharing->work_ns.len; wanting++)
		crowded += sharing->work_ns.items[wanting];
	return sharing->most_on_cpu == 1 && crowded > sharing->work_ns.items[1];
}

void sharing__free(struct sharing *sharing)
{
	hashmap__free(&sharing->state_by_tid);
	vec_free(&sharing->work_ns);
}
