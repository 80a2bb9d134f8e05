#include "analysis/sched/tasks.h"

#include "base/text.h"

static task_id add_task(struct task_table *tasks, s32 tid, u32 scope)
{
	task_id id = (task_id)tasks->all.len;

	vec_push(&tasks->all, { .tid = tid, .pid = tid, .parent = -1, .comm = NO_ID });
	hashmap__put(&tasks->living, (u32)tid, scope, id);
	return id;
}

/* Takes @text. */
static label_id add_label(struct task_table *tasks, char *text)
{
	autofree char *taken = text;

	return intern__add_str(&tasks->labels, taken);
}

static void make_labels(struct task_table *tasks, struct task *task, const struct thread *thread)
{
	const char *name = thread ? comms__name(&tasks->threads->comms, thread->comm) : "";
	STRBUF(kernel_name);

	text_add_printable(&kernel_name, task->kernel_name,
			   strnlen(task->kernel_name, TASK_NAME_SIZE));
	if (thread && thread->pid > 0)
		task->pid = thread->pid;
	/* /proc adds to a kernel worker's name. Any other difference is a missed rename. */
	if (!thread || !thread->is_named || !str_starts_with(name, strbuf__str(&kernel_name)))
		name = strbuf__str(&kernel_name);
	task->kernel_label =
		add_label(tasks, xasprintf("%s[%d]", strbuf__str(&kernel_name), task->tid));
	task->name = intern__add_str(&tasks->labels, task__is_idle(task) ? "swapper" : name);
	if (task__is_idle(task))
		task->label = task->name;
	else if (task->pid == task->tid)
		task->label = add_label(tasks, xasprintf("%s[%d]", name, task->tid));
	else
		task->label = add_label(tasks, xasprintf("%s[%d/%d]", name, task->tid, task->pid));
}

task_id tasks__mention(struct task_table *tasks, s32 tid, const char name[TASK_NAME_SIZE], u32 cpu)
{
	const struct thread *thread =
		tasks->ids_differ || !tid ? NULL : threads__find(tasks->threads, tid);
	comm_id comm = thread ? thread->comm : NO_ID;
	u32 scope = tid ? 0 : cpu;
	task_id id = hashmap__get(&tasks->living, (u32)tid, scope);
	struct task *task;

	if (unlikely(id == NO_ID))
		id = add_task(tasks, tid, scope);
	task = tasks__at(tasks, id);
	if (likely(task->was_mentioned && task->comm == comm &&
		   (!thread || thread->pid <= 0 || thread->pid == task->pid) &&
		   (!name || memcmp(name, task->kernel_name, TASK_NAME_SIZE) == 0)))
		return id;
	if (name)
		memcpy(task->kernel_name, name, TASK_NAME_SIZE);
	else if (thread && thread->is_named)
		memset(task->kernel_name, 0, TASK_NAME_SIZE);
	task->was_mentioned = true;
	task->comm = comm;
	make_labels(tasks, task, thread);
	return id;
}

void tasks__apply(struct task_table *tasks, const struct record_header *record)
{
	struct task_record change;
	task_id id;

	if (tasks->ids_differ || !record__decode_task(record, &change) || change.tid <= 0)
		return;
	if (record->type == PERF_RECORD_FORK) {
		id = add_task(tasks, change.tid, 0);
		tasks__at(tasks, id)->parent = change.parent_tid;
		return;
	}
	id = hashmap__get(&tasks->living, (u32)change.tid, 0);
	if (id != NO_ID)
		tasks__at(tasks, id)->has_exited = true;
}

void tasks__bury(struct task_table *tasks, task_id id)
{
	struct task *task = tasks__at(tasks, id);

	task->has_exited = true;
	hashmap__remove(&tasks->living, (u32)task->tid, 0);
}

void tasks__free(struct task_table *tasks)
{
	vec_free(&tasks->all);
	hashmap__free(&tasks->living);
	intern__free(&tasks->labels);
}
