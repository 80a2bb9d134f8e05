#include "cmd/record/python-capture.h"

#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/preloading.h"
#include "capture/process-maps.h"
#include "cmd/record/command-programs.h"
#include "cmd/record/command-words.h"
#include "format/data/order.h"
#include "model/runtime/python/outside.h"
#include "model/runtime/runtimes.h"
#include "model/stacks/language-advice.h"

/* These are not written in Python, and are there to run it. */
#define LAUNCHERS "pyenv uv uvx pixi"

struct running_python {
	s32 pid;
	u64 since;
	struct python_process process;
	struct program_key key; /* all zeroes until BPF knows of it */
};

static bool names_python(const char *word)
{
	return path_may_be_python(word) || str_is_among(path_basename(word), LAUNCHERS);
}

static bool is_python_program(const char *path)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	autofree char *real = realpath(path, NULL);

	if (names_python(path) || (real && path_may_be_python(real)))
		return true;
	script__add_interpreter(path, " \t", &words);
	script__add_successors(path, &words);
	vec_for_each(word, &words) {
		if (names_python(*word))
			return true;
	}
	return false;
}

static bool is_python_process(int pid)
{
	__cleanup(process_maps__free) struct process_maps maps = { 0 };

	process_maps__read(&maps, pid, pid);
	vec_for_each(mmap, &maps.mappings) {
		if (path_may_be_python(mmap->path))
			return true;
	}
	return false;
}

static struct error *check_helper_host(const char *command)
{
	char path[PATH_MAX];

	if (!program__find(command, path) || program__bears_helper(path))
		return NULL;
	return error__remedy(error__new("%s cannot load the helper: it has another C library than "
					"perf, or a sanitizer",
					command),
			     "run perf as root");
}

/* Loading BPF takes a while, and the helper is not for strangers, so each needs a reason. */
void python_capture__init(struct python_capture *python, struct record_options *options)
{
	const struct program_test test = { is_python_program, is_python_process };
	enum likelihood likelihood;

	if (options->call_graph.mode != CALL_GRAPH_AUTO || options->kernel_callchains ||
	    !runtime_choice__has(options->runtimes, RUNTIME_PYTHON))
		return;
	python->options = options;
	likelihood = options->runtimes.left_out ?
			     EVIDENT :
			     target__runs(&options->target, options->command, test);
	if (likelihood == UNLIKELY)
		return;
	python->is_expected = likelihood == EVIDENT && target__is_workload(&options->target);
	python->obstacle = python_bpf__load(&python->bpf);
	if (!python->obstacle)
		return;
	log_debug("Python's frames cannot come through BPF: %s", python->obstacle->message);
	if (!target__is_workload(&options->target)) {
		python->obstacle = error__remedy(
			python->obstacle, "%s%slet perf launch the program",
			python->obstacle->remedy ?: "", python->obstacle->remedy ? ", or " : "");
		return;
	}
	error__free(steal(python->obstacle));
	if (likelihood != EVIDENT)
		return;
	python->obstacle = check_helper_host(options->command[0]);
	options->ticks_python = !python->obstacle;
}

void python_capture__note_obstacle(struct python_capture *python, struct error *obstacle)
{
	python->obstacle = error__first(python->obstacle, obstacle);
}

void python_capture__attach(struct python_capture *python, const struct counters *counters)
{
	struct error *error = python->bpf ? python_bpf__attach(python->bpf, counters) : NULL;

	if (!error && python_capture__awaits_command(python))
		error = python_bpf__open_rings(python->bpf);
	if (error)
		python_bpf__free(steal(python->bpf));
	python_capture__note_obstacle(python, error);
}

bool python_capture__awaits_command(const struct python_capture *python)
{
	return python->bpf && python->is_expected &&
	       (!python->programs_met || python->has_unwatched);
}

static void warn_once(struct python_capture *python, s32 pid, struct error *why)
{
	if (!why || python->has_warned) {
		error__free(why);
		return;
	}
	python->has_warned = true;
	language__skip_advice(LANGUAGE_PYTHON);
	error__warn(error__context(why, "process %d gets no Python frames", pid));
}

static struct running_python *find_running(const struct python_capture *python, s32 pid)
{
	vec_for_each(running, &python->running) {
		if (running->pid == pid)
			return running;
	}
	return NULL;
}

static bool is_watched(const struct running_python *running)
{
	return running->key.start_of_code != 0;
}

static void forget(struct python_capture *python, s32 pid, u64 time)
{
	struct running_python *running = find_running(python, pid), ended;

	/* A record from another CPU may come after later ones. */
	if (!running || running->since > time)
		return;
	ended = *running;
	*running = python->running.items[--python->running.len];
	vec_for_each(other, &python->running) {
		if (memcmp(&other->key, &ended.key, sizeof(ended.key)) == 0)
			return;
	}
	if (is_watched(&ended))
		python_bpf__unwatch(python->bpf, ended.key);
}

static void add_running(struct python_capture *python, struct running_python running)
{
	struct running_python *known = find_running(python, running.pid);

	if (known && known->process.runtime == running.process.runtime &&
	    known->since == running.since)
		return;
	forget(python, running.pid, ~0ULL);
	vec_append(&python->running, &running, 1);
	python->has_unwatched |= !is_watched(&running);
}

static void note_mapping(struct python_capture *python, const struct mmap_record *mmap, u64 time)
{
	struct running_python running = { mmap->pid, .since = time };
	struct error *refusal = NULL;

	if (python_binaries__find(&python->binaries, mmap, &running.process, &refusal)) {
		python->programs_met += !find_running(python, mmap->pid);
		add_running(python, running);
		refusal = steal(python->obstacle);
	}
	warn_once(python, mmap->pid, refusal);
}

static void note_task(struct python_capture *python, u32 type, const struct task_record *task)
{
	const struct running_python *parent = find_running(python, task->parent_pid);

	if (task->pid != task->tid)
		return;
	if (type == PERF_RECORD_EXIT)
		forget(python, task->pid, task->time);
	else if (parent && task->time && parent->since <= task->time)
		add_running(python, (struct running_python){ task->pid, task->time, parent->process,
							     parent->key });
}

static bool is_python_mapping(const struct record_header *record, struct mmap_record *mmap)
{
	return record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, mmap) &&
	       mmap->protection & PROT_EXEC && path_may_be_python(mmap->path);
}

static void note_record(struct python_capture *python, const struct record_header *record, u64 time)
{
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (is_python_mapping(record, &mmap)) {
		note_mapping(python, &mmap, time);
	} else if (record->type == PERF_RECORD_COMM) {
		if (record__decode_comm(record, &comm) && comm.is_exec)
			forget(python, comm.pid, time);
	} else if (record->type != PERF_RECORD_MMAP2 && record__decode_task(record, &task)) {
		note_task(python, record->type, &task);
	}
}

static void note_records(struct python_capture *python, const struct strbuf *batch, size_t start)
{
	__cleanup(order__free) struct order_queue queue = { 0 };
	size_t count;

	records__for_each(record, batch, start) {
		if (record->type == PERF_RECORD_MMAP2 || record->type == PERF_RECORD_COMM ||
		    record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
			order__add(&queue, &(struct record){ .header = record },
				   evlist__time_of(&python->options->evlist, record));
	}
	count = order__drain(&queue);
	for (size_t i = 0; i < count; i++)
		note_record(python, queue.records.items[i].header, queue.records.items[i].time);
}

/* The kernel fills the key in at the end of exec, which may be after we have seen the mapping. */
static void watch_new_processes(struct python_capture *python)
{
	python->has_unwatched = false;
	vec_for_each(running, &python->running) {
		struct thread_stat seen;

		if (is_watched(running))
			continue;
		seen = thread__stat(running->pid, running->pid);
		python->has_unwatched |= seen.state && seen.state != 'Z' && !seen.start_of_code;
		if (!seen.start_of_code || !seen.start_of_stack)
			continue;
		running->key = (struct program_key){ seen.start_of_code, seen.start_of_stack };
		warn_once(python, running->pid,
			  python_bpf__watch(python->bpf, running->key, &running->process));
	}
}

void python_capture__note(struct python_capture *python, const struct strbuf *records, size_t start)
{
	if (python->options)
		note_records(python, records, start);
	if (python->bpf && python->has_unwatched)
		watch_new_processes(python);
}

void python_capture__follow(struct python_capture *python, struct strbuf *batch, size_t start)
{
	python_capture__note(python, batch, start);
	if (python->bpf)
		python_bpf__drain(python->bpf, batch);
}

void python_capture__read_sleeper(struct python_capture *python, const struct sample *sample,
				  struct strbuf *batch)
{
	const struct running_python *running = find_running(python, sample->pid);
	autofree struct python_walk *walk = running ? xcalloc(1, sizeof(*walk)) : NULL;

	if (!running)
		return;
	walk->process = running->process;
	walk->sample_time = sample->time;
	if (python_walk__read_thread(walk, sample->tid))
		runtime_note__add(batch,
				  (struct runtime_note){ .runtime = LIVE_PYTHON,
							 .time = sample->time,
							 .pid = sample->pid,
							 .tid = sample->tid },
				  walk, PYTHON_WALK_HEADER_SIZE + walk->used);
}

void python_capture__warn(const struct python_capture *python, const struct helper_channel *channel)
{
	if (channel && channel->settings.tick_ns &&
	    python->programs_met > channel->ticked_programs) {
		log_warning(
			"%u of %u Python programs have only native frames: the helper did not "
			"reach them, as when Python starts them through a shell; run perf as root",
			python->programs_met - channel->ticked_programs, python->programs_met);
		language__skip_advice(LANGUAGE_PYTHON);
	}
	if (channel && channel->unticked_threads)
		log_warning(
			"%u of Python's threads had only native frames: the helper needs a page of "
			"locked memory for each, and a descriptor as it starts; raise 'ulimit -l' "
			"or 'ulimit -n'",
			channel->unticked_threads);
	if (python->bpf && python_bpf__lost(python->bpf))
		log_warning("%llu samples have no Python frames, because their buffers filled up; "
			    "use a lower -F",
			    python_bpf__lost(python->bpf));
}

void python_capture__free(struct python_capture *python)
{
	python_bpf__free(python->bpf);
	error__free(python->obstacle);
	python_binaries__free(&python->binaries);
	vec_free(&python->running);
	*python = (struct python_capture){ 0 };
}
