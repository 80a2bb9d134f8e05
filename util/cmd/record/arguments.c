#include "cmd/record/arguments.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "cmd/record/preamble.h"

#define MOST_ARGUMENT_BYTES 16384
#define MOST_FILES_SOUGHT 256
/* Of compilers and linkers: what follows them is written, or is not what the job is about. */
#define OPTIONS_OF_OTHER_FILES "-o --output -MF -MT -MQ -include -plugin -dynamic-linker"

static bool is_input_file(s32 pid, const char *previous, const char *argument)
{
	autofree char *path =
		xasprintf("/proc/%d/%s/%s", pid, *argument == '/' ? "root" : "cwd", argument);
	struct statx status;

	/* The flags keep a slow file server from holding up the recorder. */
	return *argument != '-' && !str_is_among(previous, OPTIONS_OF_OTHER_FILES) &&
	       !str_ends_with(argument, ".d") &&
	       !statx(AT_FDCWD, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_TYPE, &status) &&
	       S_ISREG(status.stx_mode);
}

/* NULL for a kernel thread, and for a process that is gone or in the middle of an exec. */
static char *read_arguments(s32 pid)
{
	autofree char *path = xasprintf("/proc/%d/cmdline", pid);
	struct strbuf lines = { 0 };
	const char *previous = NULL;
	STRBUF(words);

	error__free(file_read(path, &words));
	/* A program that sets its own title fills the rest with zeroes. */
	while (words.len && !words.data[words.len - 1])
		words.len--;
	for (size_t at = 0, count = 0; at < words.len; at += strlen(previous) + 1, count++) {
		const char *word = words.data + at;
		autofree char *printable = text_printable(word);
		bool fits = lines.len + strlen(printable) < MOST_ARGUMENT_BYTES;
		bool is_file = fits && count && count <= MOST_FILES_SOUGHT &&
			       is_input_file(pid, previous, word);

		strbuf__addf(&lines, "%c%s\n", is_file ? ARGUMENT_IS_INPUT_FILE : ARGUMENT_IS_OTHER,
			     fits ? printable : "...");
		if (!fits)
			break;
		previous = word;
	}
	return lines.data;
}

static void forget(struct awaited_program *program)
{
	free(steal(program->name));
	free(steal(program->lines));
}

static struct awaited_program *find(struct argument_reader *reader, s32 pid)
{
	u32 index = hashmap__add(&reader->awaited_by_pid, (u32)pid, 0, reader->awaited.len);

	if (index == reader->awaited.len)
		vec_push(&reader->awaited, { .pid = pid, .is_settled = true });
	return &reader->awaited.items[index];
}

/* The rings of several CPUs are not in order yet. */
static void note_exec(struct awaited_program *program, const char *name, u64 time)
{
	if (program->name && time < program->exec_time)
		return;
	forget(program);
	program->name = xstrdup(name);
	program->exec_time = program->since = time;
	program->is_settled = false;
}

static void note_records(struct argument_reader *reader, const struct evlist *events,
			 const struct strbuf *batch, size_t start)
{
	struct comm_record comm;
	struct task_record task;

	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) &&
		    comm.is_exec)
			note_exec(find(reader, comm.pid), comm.name,
				  evlist__time_of(events, record));
		else if (record->type == PERF_RECORD_EXIT && record__decode_task(record, &task) &&
			 task.pid == task.tid)
			find(reader, task.pid)->exit_time = evlist__time_of(events, record);
	}
}

static bool has_exited(const struct awaited_program *program)
{
	return program->exit_time > program->exec_time;
}

/* Returns whether any were read. */
static bool read_awaited(struct argument_reader *reader)
{
	bool any = false;

	vec_for_each(program, &reader->awaited) {
		autofree char *name = NULL;

		program->is_settled |= has_exited(program);
		if (program->is_settled)
			continue;
		program->lines = read_arguments(program->pid);
		if (!program->lines) {
			char state =
				program->name ? thread__stat(program->pid, program->pid).state : 0;

			program->is_settled = !state || state == 'Z';
			continue;
		}
		name = file_read_value("/proc/%d/comm", program->pid);
		program->kept_its_name = name && program->name && str_equal(name, program->name);
		any = true;
	}
	return any;
}

/* The exec of a set-user-id program looks like an exit, and only the name tells them apart. */
static void add_confirmed(struct argument_reader *reader, const struct collector *collector,
			  struct strbuf *batch)
{
	const struct sample_layout *layout = &evlist__at(&collector->options->evlist, 0)->layout;

	vec_for_each(program, &reader->awaited) {
		struct sample id = { .pid = program->pid,
				     .tid = program->pid,
				     .time = program->since + 1 };
		STRBUF(sample_id);

		if (!program->lines)
			continue;
		program->is_settled = true;
		if (has_exited(program) && !program->kept_its_name)
			continue;
		sample_layout__add_trailer(layout, &id, &sample_id);
		record__add_arguments(batch, program->pid, program->lines, &sample_id);
	}
}

/* What is left gets a later time, so that its record does not come too late to be put in order. */
static void keep_unsettled(struct argument_reader *reader, u64 now, bool has_lost_records)
{
	size_t kept = 0;

	hashmap__free(&reader->awaited_by_pid);
	vec_for_each(program, &reader->awaited) {
		if (program->is_settled || has_lost_records) {
			forget(program);
			continue;
		}
		program->since = MAX(program->since, now);
		hashmap__put(&reader->awaited_by_pid, (u32)program->pid, 0, (u32)kept);
		reader->awaited.items[kept++] = *program;
	}
	reader->awaited.len = kept;
}

static void await_running(struct argument_reader *reader, struct collector *collector,
			  const int_vec *offspring)
{
	u64 now = rings__newest_time(&collector->rings);
	autovec int_vec pids = { 0 };

	preamble__list_processes(&collector->options->target, offspring, &pids);
	vec_for_each(pid, &pids) {
		struct awaited_program *program = find(reader, *pid);

		program->since = MAX(program->since, now);
		program->is_settled = false;
	}
	reader->lists_processes = false;
}

/*
 * The kernel writes the record of an exec before the new arguments can be read. So if those of a
 * later program were read, draining the rings once more shows it, unless they have overflowed.
 */
void argument_reader__follow(struct argument_reader *reader, struct collector *collector,
			     const int_vec *offspring, struct strbuf *batch, size_t start)
{
	const struct record_options *options = collector->options;
	size_t drained = batch->len;

	if (!tristate_or(options->arguments, options->off_cpu || options->latency))
		return;
	if (reader->lists_processes)
		await_running(reader, collector, offspring);
	note_records(reader, &options->evlist, batch, start);
	if (read_awaited(reader)) {
		collector__take_mappings(collector, batch);
		note_records(reader, &options->evlist, batch, drained);
		if (!collector->resync.is_owed)
			add_confirmed(reader, collector, batch);
	}
	if (reader->awaited.len)
		keep_unsettled(reader, collector->resync.latest, collector->resync.is_owed);
}

void argument_reader__free(struct argument_reader *reader)
{
	keep_unsettled(reader, 0, true);
	vec_free(&reader->awaited);
}
