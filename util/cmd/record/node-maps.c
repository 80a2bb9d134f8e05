#include "cmd/record/node-maps.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/process.h"
#include "cmd/record/node-options.h"
#include "cmd/record/v8-files.h"
#include "model/machine/mappings.h"

/* V8 starts its map as it maps its first code. */
#define MAP_AWAITED_NS NSEC_PER_SEC

/* A process that has anonymous code, and so may be a node. */
struct jit_child {
	struct v8_files files;
	bool is_stranger; /* it does not descend from the command */
	bool has_run_exec;
	u64 awaited_until;   /* on CLOCK_MONOTONIC */
	u64 first_mapped_at; /* on the events' clock, as is the next */
	u64 unread_since;
};

void node_maps__init(struct node_maps *maps, const struct record_options *options)
{
	const struct target *target = &options->target;
	/* Only files that we get to know of can be removed. */
	bool sees_descendants = target__is_cpu_wide(target) ?
					!target->chosen_cpus.len :
					target__is_workload(target) && !options->no_inherit;

	*maps = (struct node_maps){ .options = options, .started = clock_now_ns(CLOCK_REALTIME) };
	if (options->command && sees_descendants &&
	    runtime_choice__has(options->runtimes, RUNTIME_NODE))
		maps->variable = node_options__for(options->command);
}

static bool descends_from_us(int pid)
{
	while (pid > 1 && pid != getpid())
		pid = thread__stat(pid, pid).parent;
	return pid == getpid();
}

static struct jit_child *find_child(const struct node_maps *maps, s32 pid)
{
	vec_for_each(child, &maps->children) {
		if ((*child)->files.pid == pid && !(*child)->has_run_exec)
			return *child;
	}
	return NULL;
}

static void note_anonymous_code(struct node_maps *maps, s32 pid, u64 time)
{
	struct jit_child *child = find_child(maps, pid);

	if (!child) {
		child = xcalloc(1, sizeof(*child));
		v8_files__init(&child->files, pid, maps->started);
		child->is_stranger =
			target__is_cpu_wide(&maps->options->target) && !descends_from_us(pid);
		child->first_mapped_at = time;
		vec_push(&maps->children, child);
	}
	if (child->is_stranger || v8_files__have_map(&child->files))
		return;
	if (!child->awaited_until || time < child->unread_since)
		child->unread_since = time;
	child->awaited_until = monotonic_ns() + MAP_AWAITED_NS;
}

static void note_record(struct node_maps *maps, const struct record_header *record)
{
	const struct evlist *events = &maps->options->evlist;
	struct jit_child *child;
	struct mmap_record mmap;
	struct comm_record comm;

	if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap) &&
	    mmap.protection & PROT_EXEC && mmap__is_anonymous(&mmap))
		note_anonymous_code(maps, mmap.pid, evlist__time_of(events, record));
	/* The rings of several CPUs are not in order yet. */
	if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) &&
	    comm.is_exec && (child = find_child(maps, comm.pid)))
		child->has_run_exec = evlist__time_of(events, record) > child->first_mapped_at;
}

static void add_names(const struct node_maps *maps, s32 pid, u64 time, const struct strbuf *lines,
		      struct strbuf *out)
{
	const struct sample_layout *layout = &evlist__at(&maps->options->evlist, 0)->layout;
	STRBUF(sample_id);

	sample_layout__add_trailer(layout, &(struct sample){ .pid = pid, .tid = pid, .time = time },
				   &sample_id);
	for (size_t done = 0; done < lines->len;) {
		const char *next = lines->data + done;
		size_t length = MIN(lines->len - done, MOST_JIT_NAME_BYTES);
		const char *last_end = memrchr(next, '\n', length);

		length = last_end ? (size_t)(last_end + 1 - next) : length;
		record__add_jit_names(out, pid, next, length, &sample_id);
		done += length;
	}
}

static bool is_of_interest(const struct jit_child *child)
{
	return v8_files__have_map(&child->files) || child->awaited_until;
}

static void look_for_map(const struct node_maps *maps, struct jit_child *child)
{
	if (v8_files__find_map(&child->files))
		v8_files__remove(&child->files,
				 node_options__wanted_by(child->files.pid, maps->options->command));
	else if (monotonic_ns() > child->awaited_until)
		child->awaited_until = 0;
}

/* New code is dated back to the previous reading, when it cannot have run yet. */
static void read_child(const struct node_maps *maps, struct jit_child *child, u64 now,
		       struct strbuf *batch)
{
	STRBUF(lines);

	if (!v8_files__have_map(&child->files))
		look_for_map(maps, child);
	v8_files__read_on(&child->files, &lines);
	add_names(maps, child->files.pid, child->unread_since, &lines, batch);
	child->unread_since = MAX(child->unread_since, now);
}

static void free_child(struct jit_child *child)
{
	v8_files__close(&child->files);
	free(child);
}

void node_maps__follow(struct node_maps *maps, ring_list *rings, struct strbuf *batch, size_t start)
{
	size_t kept = 0;
	u64 now = 0;

	if (!maps->variable)
		return;
	records__for_each(record, batch, start)
		note_record(maps, record);
	vec_for_each(slot, &maps->children) {
		struct jit_child *child = *slot;
		bool has_ended =
			child->has_run_exec || (kill(child->files.pid, 0) && errno == ESRCH);

		/* The events' clock cannot be read, but the newest record is from before now. */
		if (is_of_interest(child)) {
			now = now ?: rings__newest_time(rings);
			read_child(maps, child, now, batch);
		}
		if (has_ended)
			free_child(child);
		else
			maps->children.items[kept++] = child;
	}
	maps->children.len = kept;
}

void node_maps__repeat(struct node_maps *maps, struct strbuf *out)
{
	vec_for_each(child, &maps->children) {
		STRBUF(lines);

		v8_files__read_again(&(*child)->files, &lines);
		add_names(maps, (*child)->files.pid, (*child)->first_mapped_at, &lines, out);
	}
}

void node_maps__free(struct node_maps *maps)
{
	vec_for_each(child, &maps->children) {
		if ((*child)->awaited_until && !v8_files__have_map(&(*child)->files))
			look_for_map(maps, *child);
		free_child(*child);
	}
	vec_free(&maps->children);
	free(steal(maps->variable));
}
