#include "cmd/trace/tracees.h"

#include "base/file.h"

void tracee__rename(struct tracee *tracee, const char *name)
{
	char *printable = text_printable(name);

	free(tracee->comm);
	tracee->comm = printable;
}

static struct traced_process *find_process(const struct tracees *tracees, s32 pid, s32 tid,
					   const struct tracee *parent)
{
	const struct tracee *sibling =
		parent && parent->pid == pid ? parent : tracees__find(tracees, pid);

	/* A leader can exit first, or be idle when the others are first seen. */
	for (size_t i = 0; !sibling && !(parent && pid == tid) && i < tracees->all.len; i++) {
		if (tracees->all.items[i]->pid == pid)
			sibling = tracees->all.items[i];
	}
	return sibling ? sibling->process : xcalloc(1, sizeof(struct traced_process));
}

struct tracee *tracees__add(struct tracees *tracees, s32 pid, s32 tid, const struct tracee *parent)
{
	struct tracee *tracee = xmalloc(sizeof(*tracee));
	autofree char *name =
		parent || !tracees->are_running ? NULL : file_read_value("/proc/%d/comm", tid);

	*tracee = (struct tracee){ .pid = pid,
				   .tid = tid,
				   .process = find_process(tracees, pid, tid, parent),
				   .summary_id = NO_ID };
	tracee->process->nr_threads++;
	if (name)
		tracee__rename(tracee, name);
	else
		tracee->comm = parent ? xstrdup(parent->comm) : xasprintf(":%d", tid);
	hashmap__put(&tracees->by_tid, (u32)tid, 0, (u32)tracees->all.len);
	vec_push(&tracees->all, tracee);
	return tracee;
}

void tracees__make_leader(struct tracees *tracees, struct tracee *tracee)
{
	u32 index = hashmap__get(&tracees->by_tid, (u32)tracee->tid, 0);

	hashmap__remove(&tracees->by_tid, (u32)tracee->tid, 0);
	tracee->tid = tracee->pid;
	hashmap__put(&tracees->by_tid, (u32)tracee->tid, 0, index);
}

void tracees__remove(struct tracees *tracees, struct tracee *tracee)
{
	u32 index = hashmap__get(&tracees->by_tid, (u32)tracee->tid, 0);
	struct tracee *last = tracees->all.items[--tracees->all.len];

	tracees->all.items[index] = last;
	hashmap__put(&tracees->by_tid, (u32)last->tid, 0, index);
	hashmap__remove(&tracees->by_tid, (u32)tracee->tid, 0);
	if (!--tracee->process->nr_threads) {
		descriptors__forget(&tracee->process->descriptors);
		free(tracee->process);
	}
	for (size_t i = 0; i < MOST_ARGUMENTS; i++)
		strbuf__free(&tracee->call.texts[i]);
	free(tracee->comm);
	free(tracee);
}

void tracees__free(struct tracees *tracees)
{
	while (tracees->all.len)
		tracees__remove(tracees, vec_last(&tracees->all));
	vec_free(&tracees->all);
	hashmap__free(&tracees->by_tid);
}
