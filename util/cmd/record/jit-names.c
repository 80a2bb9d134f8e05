#include "cmd/record/jit-names.h"

#include <errno.h>
#include <search.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "binary/symbol/symbol-lists.h"
#include "model/machine/mappings.h"

/* A file's date is coarse, and the clock may have been set. */
#define DATE_SLACK_NS NSEC_PER_SEC
#define MAP_AWAITED_NS (3 * NSEC_PER_SEC)
#define BYTES_READ_AT_ONCE (256UL << 10)
#define LONGEST_NAME 4096

struct jit_function {
	u64 start, end;
	u64 told_in, told_at; /* the last piece that names it, and from when on */
	char name[];
};

/* A process that has anonymous code. */
struct named_jit {
	s32 pid;
	u64 since;	 /* on the events' clock */
	u64 started;	 /* on CLOCK_REALTIME */
	void *functions; /* for tsearch(); they do not overlap */
	int map;	 /* or -1 */
	u64 bytes_read;
	u64 next_batch;	   /* in which the map is read on */
	u64 searched_in;   /* the last piece in which it was looked for */
	u64 lacked_map_in; /* the last piece with a sample from before there was one */
	bool is_fed;	   /* its lines come as records */
};

static int compare_functions(const void *left, const void *right)
{
	const struct jit_function *a = left, *b = right;

	return a->end <= b->start ? -1 : b->end <= a->start;
}

static struct jit_function *find_overlap(const struct named_jit *jit, u64 start, u64 end)
{
	struct jit_function *const *found =
		tfind(&(struct jit_function){ .start = start, .end = end }, &jit->functions,
		      compare_functions);

	return found ? *found : NULL;
}

/* Later code replaces all that it touches. */
static void add_lines(struct named_jit *jit, char *lines)
{
	autovec symtab entries = { 0 };

	jit_map__parse_in_order(lines, &entries);
	vec_for_each(entry, &entries) {
		size_t length = strnlen(entry->name, LONGEST_NAME);
		u64 end = entry->start + entry->size;
		struct jit_function *function, **found;

		if (end < entry->start)
			continue;
		function = xcalloc(1, sizeof(*function) + length + 1);
		function->start = entry->start;
		function->end = end;
		memcpy(function->name, entry->name, length);
		while ((found = tsearch(function, &jit->functions, compare_functions)) &&
		       *found != function) {
			struct jit_function *replaced = *found;

			tdelete(replaced, &jit->functions, compare_functions);
			free(replaced);
		}
		if (!found)
			free(function);
	}
}

static void forget_map(struct named_jit *jit)
{
	tdestroy(steal(jit->functions), free);
	close_descriptor(&jit->map);
	jit->map = -1;
	jit->bytes_read = 0;
}

static struct named_jit *find(const struct jit_names *names, s32 pid)
{
	u32 index = hashmap__get(&names->process_by_pid, (u32)pid, 0);

	return index == NO_ID ? NULL : names->processes.items[index];
}

static struct named_jit *find_or_add(struct jit_names *names, s32 pid, u64 time)
{
	struct named_jit *jit = find(names, pid);

	if (jit)
		return jit;
	jit = xmalloc(sizeof(*jit));
	*jit = (struct named_jit){ pid, time, process__start_time(pid), .map = -1 };
	hashmap__put(&names->process_by_pid, (u32)pid, 0, (u32)names->processes.len);
	vec_push(&names->processes, jit);
	return jit;
}

static void forget(struct jit_names *names, struct named_jit *jit)
{
	u32 index = hashmap__get(&names->process_by_pid, (u32)jit->pid, 0);
	struct named_jit *last = names->processes.items[--names->processes.len];

	names->processes.items[index] = last;
	hashmap__put(&names->process_by_pid, (u32)last->pid, 0, index);
	hashmap__remove(&names->process_by_pid, (u32)jit->pid, 0);
	forget_map(jit);
	free(jit);
}

/* The start of a piece repeats some records of the last one. */
static void forget_if_older(struct jit_names *names, s32 pid, u64 time)
{
	struct named_jit *jit = find(names, pid);

	if (jit && jit->since < time)
		forget(names, jit);
}

void jit_names__begin_piece(struct jit_names *names)
{
	names->piece++;
	for (size_t i = names->processes.len; i--;) {
		if (kill(names->processes.items[i]->pid, 0) && errno == ESRCH)
			forget(names, names->processes.items[i]);
	}
}

bool jit_names__take(struct jit_names *names, const struct record_header *record, u64 time)
{
	struct lines_record lines;
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_BPF_EVENT && record__decode_jit_names(record, &lines)) {
		struct named_jit *jit = find_or_add(names, lines.pid, time);
		autofree char *copy = xstrdup(lines.lines);

		jit->is_fed = true;
		add_lines(jit, copy);
		return false;
	}
	if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap) &&
	    mmap.protection & PROT_EXEC && mmap__is_anonymous(&mmap))
		find_or_add(names, mmap.pid, time);
	else if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) &&
		 comm.is_exec)
		forget_if_older(names, comm.pid, time);
	else if (record->type == PERF_RECORD_FORK && record__decode_task(record, &task) &&
		 task.pid == task.tid)
		forget_if_older(names, task.pid, time);
	return true;
}

/* Most processes with anonymous code never write one, so it is looked for only now and then. */
static void open_map(const struct jit_names *names, struct named_jit *jit)
{
	bool is_young = clock_now_ns(CLOCK_REALTIME) < jit->started + MAP_AWAITED_NS;
	autoclose int map =
		is_young || jit->searched_in != names->piece ? jit_map__open_of(jit->pid) : -1;
	struct stat status;

	jit->searched_in = names->piece;
	/* An earlier process with this pid may have left one. */
	if (map >= 0 && jit->started && fstat(map, &status) == 0 &&
	    timespec_ns(status.st_mtim) + DATE_SLACK_NS >= jit->started)
		jit->map = steal_fd(&map);
}

static void read_on(const struct jit_names *names, struct named_jit *jit)
{
	autofree char *text = NULL;
	struct stat status;

	if (jit->map < 0)
		open_map(names, jit);
	if (jit->map < 0 || fstat(jit->map, &status)) {
		jit->lacked_map_in = names->piece;
		return;
	}
	/* A JVM writes its map anew each time that it is asked. */
	if ((u64)status.st_size < jit->bytes_read)
		jit->bytes_read = 0;
	while (jit->bytes_read < (u64)status.st_size) {
		ssize_t size;
		char *end;

		text = text ?: xmalloc(BYTES_READ_AT_ONCE);
		size = pread(jit->map, text, BYTES_READ_AT_ONCE, (off_t)jit->bytes_read);
		end = size > 0 ? memrchr(text, '\n', (size_t)size) : NULL;
		if (!end && size != BYTES_READ_AT_ONCE)
			return;
		jit->bytes_read += end ? (u64)(end + 1 - text) : (u64)size;
		*(end ?: text) = '\0';
		add_lines(jit, text);
	}
}

static void tell_of_address(const struct jit_names *names, const struct named_jit *jit, u64 address,
			    const struct sample_layout *layout, const struct sample *sample,
			    struct strbuf *out)
{
	struct jit_function *function = find_overlap(jit, address, address + 1);
	STRBUF(sample_id);
	STRBUF(line);

	/* Waits may be written after later samples, and readers take the records in time order. */
	if (!function || (function->told_in == names->piece && function->told_at <= sample->time))
		return;
	function->told_in = names->piece;
	function->told_at = sample->time;
	strbuf__addf(&line, "%llx %llx %s\n", function->start, function->end - function->start,
		     function->name);
	sample_layout__add_trailer(layout, sample, &sample_id);
	record__add_jit_names(out, jit->pid, line.data, line.len, &sample_id);
}

void jit_names__tell(struct jit_names *names, const struct sample_layout *layout,
		     const struct sample *sample, struct strbuf *out)
{
	struct named_jit *jit = find(names, sample->pid);

	if (!jit)
		return;
	if (!jit->is_fed && jit->next_batch <= names->batch)
		read_on(names, jit);
	jit->next_batch = names->batch + 1;
	tell_of_address(names, jit, sample->ip, layout, sample, out);
	/* A return address may lie just past the function that called. */
	for (u64 i = 0; jit->functions && i < sample->callchain_length; i++) {
		tell_of_address(names, jit, sample->callchain[i], layout, sample, out);
		tell_of_address(names, jit, sample->callchain[i] - 1, layout, sample, out);
	}
}

bool jit_names__came_late(const struct jit_names *names, s32 pid)
{
	const struct named_jit *jit = find(names, pid);

	return jit && jit->lacked_map_in == names->piece;
}

void jit_names__free(struct jit_names *names)
{
	while (names->processes.len)
		forget(names, vec_last(&names->processes));
	vec_free(&names->processes);
	hashmap__free(&names->process_by_pid);
}
