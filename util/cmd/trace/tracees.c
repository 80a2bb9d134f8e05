#include "cmd/trace/tracees.h"

#include "base/file.h"

void tracee__rename(struct tracee *task, const char *name)
{
	STRBUF(printable);

	text_add_printable(&printable, name, strlen(name));
	free(task->comm);
	task->comm = strbuf__detach(&printable);
}

static struct process *find_process(const struct tracees *tasks, s32 pid, s32 tid,
				    const struct tracee *parent)
{
	const struct tracee *sibling =
		parent && parent->pid == pid ? parent : tracees__find(tasks, pid);

	/* A leader can exit first, or be idle when the others are first seen. */
	for (size_t i = 0; !sibling && !(parent && pid == tid) && i < tasks->all.len; i++) {
		if (tasks->all.items[i]->pid == pid)
			sibling = tasks->all.items[i];
	}
	return sibling ? sibling->process : xcalloc(1, sizeof(struct process));
}

struct tracee *tracees__add(struct tracees *tasks, s32 pid, s32 tid, const struct tracee *parent)
{
	struct tracee *task = xmalloc(sizeof(*task));
	autofree char *name = parent ? NULL : file_read_value("/proc/%d/comm", tid);

	*task = (struct tracee){ .pid = pid,
				 .tid = tid,
				 .process = find_process(tasks, pid, tid, parent),
				 .summary_id = NO_ID };
	task->process->nr_threads++;
	if (name)
		tracee__rename(task, name);
	else
		task->comm = parent ? xstrdup(parent->comm) : xasprintf(":%d", tid);
	hashmap__put(&tasks->by_tid, (u32)tid, 0, (u32)tasks->all.len);
	vec_push(&tasks->all, task);
	return task;
}

void tracees__make_leader(struct tracees *tasks, struct tracee *task)
{
	u32 index = hashmap__get(&tasks->by_tid, (u32)task->tid, 0);

	hashmap__remove(&tasks->by_tid, (u32)task->tid, 0);
	task->tid = task->pid;
	hashmap__put(&tasks->by_tid, (u32)task->tid, 0, index);
}

void tracees__remove(struct tracees *tasks, struct tracee *task)
{
	u32 index = hashmap__get(&tasks->by_tid, (u32)task->tid, 0);
	struct tracee *last = tasks->all.items[--tasks->all.len];

	tasks->all.items[index] = last;
	hashmap__put(&tasks->by_tid, (u32)last->tid, 0, index);
	hashmap__remove(&tasks->by_tid, (u32)task->tid, 0);
	if (!--task->process->nr_threads) {
		descriptors__forget(&task->process->descriptors);
		free(task->process);
	}
	for (size_t i = 0; i < MOST_ARGUMENTS; i++)
		strbuf__free(&task->call.texts[i]);
	free(task->comm);
	free(task);
}

void tracees__free(struct tracees *tasks)
{
	while (tasks->all.len)
		tracees__remove(tasks, vec_last(&tasks->all));
	vec_free(&tasks->all);
	hashmap__free(&tasks->by_tid);
}
