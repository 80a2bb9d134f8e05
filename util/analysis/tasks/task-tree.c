#include "analysis/tasks/task-tree.h"

#include "base/text.h"

static const struct dso no_binary = { .kind = DSO_MEMORY };

static u32 find_task(const struct task_tree *tree, s32 tid)
{
	return hashmap__get(&tree->task_by_tid, (u32)tid, 0);
}

static u32 add_task(struct task_tree *tree, struct session *session, s32 pid, s32 tid, u32 process)
{
	comm_id comm = threads__get(&session->machine.threads, pid, tid)->comm;

	if (process == NO_ID) {
		process = (u32)tree->spaces.len;
		vec_push(&tree->spaces, space__new());
	}
	hashmap__put(&tree->task_by_tid, (u32)tid, 0, (u32)tree->tasks.len);
	vec_push(&tree->tasks, { pid, tid, comm, NO_ID, NO_ID, NO_ID, .process = process });
	return (u32)tree->tasks.len - 1;
}

static u32 start_task(struct task_tree *tree, struct session *session, s32 pid, s32 tid)
{
	u32 leader;

	if (pid == tid || pid < 0)
		return add_task(tree, session, pid, tid, NO_ID);
	leader = find_task(tree, pid);
	if (leader == NO_ID)
		leader = add_task(tree, session, pid, pid, NO_ID);
	return add_task(tree, session, pid, tid, tree->tasks.items[leader].process);
}

static u32 get_task(struct task_tree *tree, struct session *session, s32 pid, s32 tid)
{
	u32 index = find_task(tree, tid);

	return index == NO_ID ? start_task(tree, session, pid, tid) : index;
}

static struct address_space **space_of(struct task_tree *tree, u32 task)
{
	return &tree->spaces.items[tree->tasks.items[task].process];
}

static void replace_space(struct address_space **space, struct address_space *next)
{
	space__release(*space);
	*space = next;
}

static void take_name(struct task_tree *tree, struct session *session, u32 index)
{
	struct task *task = &tree->tasks.items[index];

	task->comm = threads__get(&session->machine.threads, task->pid, task->tid)->comm;
}

static bool descends_from(const struct task_tree *tree, u32 task, u32 ancestor)
{
	while (task != NO_ID && task != ancestor)
		task = tree->tasks.items[task].parent;
	return task == ancestor;
}

/* A fork that was read from /proc can come after its task's children, or twice. */
static bool is_same_task(const struct task *known, const struct task_record *fork, bool from_proc)
{
	return known->pid == fork->pid && !known->has_exited && (from_proc || !known->has_fork);
}

static void take_fork(struct task_tree *tree, struct session *session,
		      const struct task_record *fork, bool from_proc)
{
	u32 parent = fork->parent_tid < 0 || fork->parent_tid == fork->tid ?
			     NO_ID :
			     get_task(tree, session, fork->parent_pid, fork->parent_tid);
	u32 child = find_task(tree, fork->tid);

	if (child == NO_ID || !is_same_task(&tree->tasks.items[child], fork, from_proc))
		child = start_task(tree, session, fork->pid, fork->tid);
	else if (!child || descends_from(tree, parent, child))
		return;
	tree->tasks.items[child].has_fork = true;
	tree->tasks.items[child].parent = parent;
	take_name(tree, session, child);
	if (parent != NO_ID && !from_proc && fork->pid == fork->tid)
		replace_space(space_of(tree, child), space__share(*space_of(tree, parent)));
}

static void take_comm(struct task_tree *tree, struct session *session,
		      const struct comm_record *comm)
{
	u32 task = get_task(tree, session, comm->pid, comm->tid);

	take_name(tree, session, task);
	if (comm->is_exec)
		replace_space(space_of(tree, task), space__new());
}

static void take_mapping(struct task_tree *tree, struct session *session,
			 const struct mmap_record *mmap)
{
	u32 task = get_task(tree, session, mmap->pid, mmap->tid);
	u64 end = mmap->start + mmap->length;
	autofree char *path = NULL;
	autofree char *identity = NULL;
	struct task_mapping *mapping;

	/* A runtime's frames have invented addresses, and a record in doubt is repeated later. */
	if (!tree->with_mappings || end <= mmap->start || mmap->flags & MAPPING_IN_DOUBT ||
	    runtime_of_address(mmap->start) < MOST_RUNTIMES)
		return;
	path = text_printable(mmap->path);
	identity = mmap->build_id.size ? xstrdup(build_id__text(&mmap->build_id).hex) :
					 xasprintf("%llu", mmap->inode);
	mapping = arena__alloc(&tree->storage, sizeof(*mapping));
	*mapping = (struct task_mapping){
		{ mmap->start, end, mmap->file_offset, .dso = (struct dso *)&no_binary },
		arena__strdup(&tree->storage, path),
		arena__strdup(&tree->storage, identity),
		mmap->protection,
		mmap->flags,
	};
	space__map(space_of(tree, task), mmap->start, end, &mapping->map, &tree->latest_version);
}

static bool is_mapping_of_process(const struct record_header *record)
{
	u8 cpumode = record__cpumode(record);

	return (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       cpumode != PERF_RECORD_MISC_KERNEL && !cpumode__is_guest(cpumode);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct task_tree *tree = container_of(tool, struct task_tree, tool);
	const struct record_header *record = event->record;
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_FORK && record__decode_task(record, &task)) {
		take_fork(tree, session, &task, record->misc & PERF_RECORD_MISC_FORK_EXEC);
	} else if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task)) {
		u32 index = find_task(tree, task.tid);

		if (index != NO_ID)
			tree->tasks.items[index].has_exited = true;
	} else if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm)) {
		take_comm(tree, session, &comm);
	} else if (is_mapping_of_process(record) && record__decode_mmap(record, &mmap)) {
		take_mapping(tree, session, &mmap);
	}
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	if (event->sample.tid >= 0)
		get_task(container_of(tool, struct task_tree, tool), session, event->sample.pid,
			 event->sample.tid);
}

/* Siblings stay in the order in which they first appeared. */
static void link_children(struct task_tree *tree)
{
	u32 first_root = NO_ID;

	for (u32 i = (u32)tree->tasks.len; i--;) {
		struct task *task = &tree->tasks.items[i];
		u32 *first = task->parent == NO_ID ? &first_root :
						     &tree->tasks.items[task->parent].first_child;

		task->next_sibling = *first;
		*first = i;
	}
}

struct error *task_tree__collect(struct task_tree *tree, struct session *session,
				 bool with_mappings)
{
	*tree = (struct task_tree){ .tool = { .sample = take_sample, .record = take_record },
				    .with_mappings = with_mappings };
	get_task(tree, session, 0, 0);
	TRY(session__run(session, &tree->tool));
	link_children(tree);
	return NULL;
}

void task_tree__free(struct task_tree *tree)
{
	vec_for_each(space, &tree->spaces)
		space__release(*space);
	vec_free(&tree->spaces);
	vec_free(&tree->tasks);
	hashmap__free(&tree->task_by_tid);
	arena__free(&tree->storage);
}
