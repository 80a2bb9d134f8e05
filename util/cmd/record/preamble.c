#include "cmd/record/preamble.h"

#include <errno.h>
#include <signal.h>

#include "binary/symbol/symbol-lists.h"

static void drop_the_dead(int_vec *pids)
{
	size_t kept = 0;

	vec_for_each(pid, pids) {
		if (kill(*pid, 0) == 0 || errno != ESRCH)
			pids->items[kept++] = *pid;
	}
	pids->len = kept;
}

void preamble__list_processes(const struct target *target, const int_vec *offspring, int_vec *pids)
{
	if (target__is_cpu_wide(target)) {
		running_processes(pids);
		return;
	}
	vec_append(pids, offspring->items, offspring->len);
	vec_for_each(thread, &target->threads)
		vec_push(pids, thread->pid);
	int_vec__normalize(pids);
}

void preamble__synthesize_processes(const struct record_options *options,
				    struct synthesizer synthesizer, const int_vec *offspring)
{
	autovec int_vec pids = { 0 };

	if (options->unlisted & SYNTHESIS_TASKS)
		return;
	synthesizer.without_maps = options->unlisted & SYNTHESIS_MAPPINGS;
	synthesizer.with_inodes = options->buildid_mmap == TRISTATE_NO;
	synthesizer.with_data_maps = options->tracker->attr.mmap_data;
	synthesizer.with_namespaces = options->tracker->attr.namespaces;
	preamble__list_processes(&options->target, offspring, &pids);
	vec_for_each(pid, &pids)
		synthesize_process(&synthesizer, *pid);
}

void preamble__synthesize_machine(const struct record_options *options,
				  struct synthesizer synthesizer)
{
	bool sees_kernel = false;

	evlist__for_each(evsel, &options->evlist)
		sees_kernel |= !evsel->attr.exclude_kernel;
	if (sees_kernel) {
		struct kernel_text text = running_kernel_text();

		synthesize_kernel(&synthesizer, text.symbol, text.address);
	}
	if (options->tracker->attr.cgroup && !(options->unlisted & SYNTHESIS_CGROUPS))
		synthesize_cgroups(&synthesizer);
}

void preamble__synthesize(const struct record_options *options, struct synthesizer synthesizer,
			  const int_vec *offspring)
{
	preamble__synthesize_machine(options, synthesizer);
	if (target__is_workload(&options->target) && !offspring) {
		int pid = options->target.threads.items[0].pid;

		synthesize_comm(&synthesizer, pid, pid, "perf-exec");
		if (options->tracker->attr.namespaces)
			synthesize_namespaces(&synthesizer, pid, pid);
		return;
	}
	preamble__synthesize_processes(options, synthesizer, offspring ?: &(int_vec){ 0 });
}

void preamble__add(struct sink *sink, const int_vec *offspring, struct strbuf *out)
{
	preamble__synthesize(sink->options, sink__synthesizer(sink, out), offspring);
}

void preamble__note_offspring(const struct strbuf *records, size_t start, int_vec *offspring)
{
	struct task_record task;

	records__for_each(record, records, start) {
		if (record->type != PERF_RECORD_FORK || !record__decode_task(record, &task) ||
		    task.pid != task.tid)
			continue;
		/* Before it grows, so that a long recording keeps only the living. */
		if (offspring->len == offspring->cap) {
			drop_the_dead(offspring);
			vec_reserve(offspring, offspring->len);
		}
		vec_push(offspring, task.pid);
	}
}

void preamble__carry_over(const struct strbuf *records, struct strbuf *out)
{
	records__for_each(record, records, 0) {
		if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2 ||
		    record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_FORK ||
		    record->type == PERF_RECORD_CGROUP || record->type == PERF_RECORD_NAMESPACES)
			strbuf__add(out, record, record->size);
	}
}
