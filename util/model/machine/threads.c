#include "model/machine/threads.h"

#define EXITED_THREADS_KEPT 1024

void threads__rename(struct thread_table *table, struct thread *thread, const char *name)
{
	comm_id comm = comms__add(&table->comms, name);

	if (!thread->is_named)
		comms__settle(&table->comms, thread->comm, comm);
	thread->comm = comm;
	thread->is_named = true;
}

struct thread *threads__find(const struct thread_table *table, s32 tid)
{
	u32 slot = hashmap__get(&table->slot_by_tid, (u32)tid, 0);

	return slot == NO_ID ? NULL : table->slots.items[slot];
}

static void leave_process(struct thread *thread)
{
	struct process *process = steal(thread->process);

	if (process && !--process->references) {
		space__release(process->space);
		free(process);
	}
}

static void join_process(struct thread *thread, struct process *process)
{
	process->references++;
	leave_process(thread);
	thread->process = process;
}

static struct thread *add_thread(struct thread_table *table, s32 pid, s32 tid)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));
	struct process *process = xcalloc(1, sizeof(*process));
	char placeholder[16];

	snprintf(placeholder, sizeof(placeholder), ":%d", tid);
	*thread = (struct thread){ .pid = pid,
				   .tid = tid,
				   .comm = comms__add_stand_in(&table->comms, placeholder) };
	if (!pid && !tid)
		threads__rename(table, thread, "swapper");
	process->space = space__new();
	process->program = programs__add(&table->programs);
	join_process(thread, process);

	hashmap__put(&table->slot_by_tid, (u32)tid, 0, (u32)table->slots.len);
	vec_push(&table->slots, thread);
	return thread;
}

static void join_leader(struct thread_table *table, struct thread *thread)
{
	struct thread *leader;

	if (thread->pid == thread->tid || thread->pid == -1)
		return;
	leader = threads__find(table, thread->pid);
	if (!leader)
		leader = add_thread(table, thread->pid, thread->pid);
	join_process(thread, leader->process);
}

struct thread *threads__get_slowly(struct thread_table *table, s32 pid, s32 tid)
{
	struct thread *thread = threads__find(table, tid);

	if (!thread) {
		thread = add_thread(table, pid, tid);
		join_leader(table, thread);
	} else if (thread->pid == -1 && pid != -1) {
		thread->pid = pid;
		join_leader(table, thread);
	}
	table->recent[(u32)tid % RECENT_THREADS] = thread;
	return thread;
}

void threads__set_on_cpu(struct thread_table *table, struct thread *thread, bool is_on_cpu)
{
	/* All CPUs' idle threads have the id 0, and a thread that is gone has -1. */
	is_on_cpu &= thread->tid > 0;
	table->nr_on_cpu += is_on_cpu - (thread->presence == PRESENCE_ON_CPU);
	thread->presence = is_on_cpu ? PRESENCE_ON_CPU : PRESENCE_OFF_CPU;
}

void threads__exec(struct thread_table *table, struct thread *thread)
{
	thread->process->language = LANGUAGE_NATIVE;
	thread->process->program = programs__add(&table->programs);
	/* Another thread has taken the leader's id, and its own ends without a record. */
	if (thread->exit_number) {
		vec_for_each(other, &table->slots) {
			if ((*other)->process == thread->process)
				threads__set_on_cpu(table, *other, false);
		}
	}
	threads__set_on_cpu(table, thread, true);
}

static void forget_thread(struct thread_table *table, s32 tid)
{
	u32 slot = hashmap__get(&table->slot_by_tid, (u32)tid, 0);
	struct thread *thread;

	if (slot == NO_ID)
		return;
	thread = table->slots.items[slot];
	table->slots.items[slot] = table->slots.items[--table->slots.len];
	hashmap__put(&table->slot_by_tid, (u32)table->slots.items[slot]->tid, 0, slot);
	hashmap__remove(&table->slot_by_tid, (u32)tid, 0);
	table->recent[(u32)tid % RECENT_THREADS] = NULL;
	threads__set_on_cpu(table, thread, false);
	leave_process(thread);
	free(thread);
}

void threads__forget_all(struct thread_table *table)
{
	while (table->slots.len)
		forget_thread(table, vec_last(&table->slots)->tid);
}

/* A thread is still sampled in the kernel after its EXIT record, so it is retired later. */
void threads__exit(struct thread_table *table, s32 tid)
{
	struct thread *thread = threads__find(table, tid);
	size_t position = table->nr_exits % EXITED_THREADS_KEPT;
	const struct thread *oldest;

	if (thread)
		threads__set_on_cpu(table, thread, false);
	if (!thread || thread->exit_number)
		return;
	thread->exit_number = ++table->nr_exits;
	vec_extend_to(&table->exited_tids, position + 1, 0);
	oldest = threads__find(table, table->exited_tids.items[position]);
	if (oldest && oldest->exit_number &&
	    oldest->exit_number + EXITED_THREADS_KEPT == table->nr_exits)
		forget_thread(table, oldest->tid);
	table->exited_tids.items[position] = tid;
}

void threads__fork(struct thread_table *table, const struct task_record *task, bool inherits_maps)
{
	struct thread *parent = threads__find(table, task->parent_tid);
	struct thread *child;

	if (task->tid == task->parent_tid)
		return;
	/* Both ids may have been reused since a thread whose EXIT record was lost. */
	if (parent && parent->pid != task->parent_pid && parent->pid != -1)
		forget_thread(table, task->parent_tid);
	forget_thread(table, task->tid);
	parent = threads__get(table, task->parent_pid, task->parent_tid);
	child = threads__get(table, task->pid, task->tid);
	if (parent->is_named) {
		child->comm = parent->comm;
		child->is_named = true;
	}
	if (child->pid == parent->pid) {
		join_process(child, parent->process);
	} else if (inherits_maps && child->pid == child->tid && child->process != parent->process) {
		space__release(child->process->space);
		child->process->space = space__share(parent->process->space);
		child->process->language = parent->process->language;
		child->process->program = parent->process->program;
	}
}

struct comm_table threads__renew_comms(struct thread_table *table)
{
	struct comm_table old = table->comms;

	table->comms = (struct comm_table){ 0 };
	vec_for_each(slot, &table->slots) {
		struct thread *thread = *slot;

		thread->comm = (thread->is_named ? comms__add : comms__add_stand_in)(
			&table->comms, comms__name(&old, thread->comm));
	}
	return old;
}

void threads__free(struct thread_table *table)
{
	vec_for_each(thread, &table->slots) {
		leave_process(*thread);
		free(*thread);
	}
	vec_free(&table->slots);
	vec_free(&table->exited_tids);
	hashmap__free(&table->slot_by_tid);
	comms__free(&table->comms);
	programs__free(&table->programs);
}
