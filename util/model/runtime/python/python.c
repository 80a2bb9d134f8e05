#include "model/runtime/python/python.h"

#include "base/log.h"
#include "model/runtime/python/functions.h"
#include "model/runtime/python/splice.h"

/* A sample can fall between two of the interpreter's stores, but far fewer than this do. */
#define LEAST_WARNED_PERCENT 2
#define FEWEST_WARNED_FAILURES 20

/* A thread's stack, from its note until its sample. */
struct noted_stack {
	s32 tid;
	u64 sample_time;
	struct python_stack stack;
};

struct python {
	struct live_runtime runtime;
	struct frame_names *names;
	VEC(struct process_functions {
		s32 pid;
		struct python_functions functions;
	}) processes;
	struct hashmap process_by_pid;
	/* Few wait at a time. The rest of the slots keep their memory. */
	VEC(struct noted_stack) noted;
	size_t nr_noted;
	u64 walks, failures;
};

/* Notes outlive their samples only if those were lost. */
#define MOST_NOTED 4096

static struct python_functions *functions_of(struct python *python, s32 pid)
{
	u32 index = hashmap__add(&python->process_by_pid, (u32)pid, 0, python->processes.len);

	if (index == python->processes.len)
		vec_push(&python->processes, { .pid = pid });
	return &python->processes.items[index].functions;
}

static void forget(struct live_runtime *runtime, s32 pid)
{
	struct python *python = container_of(runtime, struct python, runtime);
	u32 index = hashmap__get(&python->process_by_pid, (u32)pid, 0);

	if (index == NO_ID)
		return;
	python_functions__free(&python->processes.items[index].functions);
	python->processes.items[index] = python->processes.items[--python->processes.len];
	hashmap__put(&python->process_by_pid, (u32)python->processes.items[index].pid, 0, index);
	hashmap__remove(&python->process_by_pid, (u32)pid, 0);
}

/* Takes the thread's stack off the list. It lasts until the next note. */
static struct noted_stack *take_noted(struct python *python, s32 tid)
{
	for (size_t i = python->nr_noted; i--;) {
		struct noted_stack found = python->noted.items[i];

		if (found.tid != tid)
			continue;
		python->noted.items[i] = python->noted.items[--python->nr_noted];
		python->noted.items[python->nr_noted] = found;
		return &python->noted.items[python->nr_noted];
	}
	return NULL;
}

/* Returns false if the items are damaged. */
static bool read_items(struct python *python, const struct python_source *source,
		       struct cursor items, bool has_failed, struct python_stack *stack)
{
	struct python_functions *functions = functions_of(python, source->pid);

	stack->frames.len = stack->calls.len = 0;
	while (cursor__left(&items)) {
		const void *bytes = cursor__take(&items, sizeof(struct python_item)), *rest;
		struct python_item item;
		u64 frame;

		if (!bytes)
			return false;
		memcpy(&item, bytes, sizeof(item));
		rest = cursor__take(&items, item.size);
		if (!rest)
			return false;
		if (item.kind == PYTHON_CODE)
			python_functions__learn(functions, source, &item,
						cursor__over(rest, item.size, false));
		else if (item.kind == PYTHON_CALL)
			vec_push(&stack->calls, { item.address, stack->frames.len });
		else if (item.kind == PYTHON_RESTART)
			stack->frames.len = stack->calls.len = 0;
		else if (!has_failed && (frame = python_functions__frame(functions, source, &item)))
			vec_push(&stack->frames, frame);
	}
	return !has_failed;
}

static void count_walk(struct python *python, bool has_failed)
{
	python->walks++;
	python->failures += has_failed;
}

static void take_note(struct live_runtime *runtime, const struct runtime_note *note,
		      struct cursor contents)
{
	struct python *python = container_of(runtime, struct python, runtime);
	const u8 *header = cursor__take(&contents, PYTHON_WALK_HEADER_SIZE);
	struct python_process process;
	struct noted_stack *noted;
	bool is_read;
	u8 end;

	take_noted(python, note->tid);
	if (!header)
		return;
	if (python->nr_noted == MOST_NOTED)
		python->nr_noted = 0;
	vec_extend_to(&python->noted, python->nr_noted + 1, 0);
	noted = &python->noted.items[python->nr_noted];
	memcpy(&process, header + offsetof(struct python_walk, process), sizeof(process));
	end = header[offsetof(struct python_walk, end)];
	noted->tid = note->tid;
	noted->sample_time = load_u64(header + offsetof(struct python_walk, sample_time));
	noted->stack.is_cut = end == PYTHON_WALK_TOO_DEEP;
	is_read = read_items(python, &(struct python_source){ &process, note->pid, python->names },
			     contents, end == PYTHON_WALK_FAILED, &noted->stack);
	count_walk(python, !is_read);
	python->nr_noted += is_read && noted->stack.frames.len;
}

static void add_frames(struct live_runtime *runtime, const struct address_space *space,
		       const struct sample *sample, const struct native_stack *native)
{
	struct python *python = container_of(runtime, struct python, runtime);
	const struct noted_stack *noted = take_noted(python, sample->tid);

	if (noted && (!noted->sample_time || noted->sample_time == sample->time))
		python_stack__splice(&noted->stack, space, native);
}

static void free_python(struct live_runtime *runtime)
{
	struct python *python = container_of(runtime, struct python, runtime);

	if (python->failures >= FEWEST_WARNED_FAILURES &&
	    python->failures * 100 >= python->walks * LEAST_WARNED_PERCENT)
		log_warning("%llu of %llu samples of Python have only native frames, because the "
			    "interpreter's own failed their checks",
			    python->failures, python->walks);
	while (python->processes.len)
		forget(runtime, python->processes.items[0].pid);
	vec_free(&python->processes);
	hashmap__free(&python->process_by_pid);
	vec_for_each(noted, &python->noted) {
		vec_free(&noted->stack.frames);
		vec_free(&noted->stack.calls);
	}
	vec_free(&python->noted);
	free(python);
}

struct live_runtime *python__new(struct frame_names *names, bool is_launched)
{
	struct python *python = xcalloc(1, sizeof(*python));

	python->runtime = (struct live_runtime){ .forget = forget,
						 .free = free_python,
						 .take_note = take_note,
						 .add_frames = add_frames };
	python->names = names;
	return &python->runtime;
}
