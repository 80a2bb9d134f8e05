#include "output/text/task-text.h"

#include <sys/mman.h>

#define MAPPING_INDENT 32

static void print_mappings(struct strbuf *text, const struct address_space *space, u32 level)
{
	space__for_each_in(span, space, 0, UINT64_MAX) {
		const struct task_mapping *mapping = span__task_mapping(span);

		strbuf__fill(text, ' ', MAPPING_INDENT + (size_t)level);
		strbuf__addf(text, "%llx-%llx %c%c%c%c %08llx %s %s\n", span->start, span->end,
			     mapping->protection & PROT_READ ? 'r' : '-',
			     mapping->protection & PROT_WRITE ? 'w' : '-',
			     mapping->protection & PROT_EXEC ? 'x' : '-',
			     mapping->flags & MAP_SHARED ? 's' : 'p',
			     map__dso_address(span->map, span->start), mapping->identity,
			     mapping->path);
	}
}

static void print_task(struct strbuf *text, const struct task_tree *tree,
		       const struct session *session, const struct task *task, u32 level)
{
	const char *name = comms__name(&session->machine.threads.comms, task->comm);
	const struct sample_filter *filter = &session->options->filter;

	if (!filter__takes_comm(filter, name) || !filter__takes_task(filter, task->pid, task->tid))
		return;
	strbuf__addf(text, "  %8d %8d %8d |%*s%s\n", task->pid, task->tid,
		     task->parent == NO_ID ? -1 : tree->tasks.items[task->parent].tid, (int)level,
		     "", name);
	print_mappings(text, tree->spaces.items[task->process], level);
}

void task_tree__print(struct output *out, const struct task_tree *tree,
		      const struct session *session)
{
	const struct task *tasks = tree->tasks.items;

	if (!session->options->quiet)
		strbuf__addf(&out->text, "# %8s %8s %8s  comm\n", "pid", "tid", "ppid");
	/* Without recursion, since a chain of forks can be of any length. */
	for (u32 at = 0, level = 0; at != NO_ID && output__relieve(out);) {
		print_task(&out->text, tree, session, &tasks[at], level);
		if (tasks[at].first_child != NO_ID) {
			at = tasks[at].first_child;
			level++;
			continue;
		}
		for (; tasks[at].next_sibling == NO_ID && level; level--)
			at = tasks[at].parent;
		at = tasks[at].next_sibling;
	}
}
