#include "event/target.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

struct error *cpus_online(int_vec *cpus)
{
	autofree char *list = file_read_value("/sys/devices/system/cpu/online");

	if (list)
		return error__context(parse_int_list(list, MOST_CPUS - 1, cpus),
				      "cannot read the online CPUs");
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		vec_push(cpus, cpu);
	return NULL;
}

void process_threads(int pid, int_vec *tids)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autofree char *folder = xasprintf("/proc/%d/task", pid);
	u64 tid;

	(void)directory_list(folder, &names);
	vec_for_each(name, &names) {
		if (parse_u64(*name, &tid))
			vec_push(tids, (int)tid);
	}
}

int thread_status_number(int tid, const char *field)
{
	autofree char *status = file_read_value("/proc/%d/status", tid);
	char *rest = status;
	const char *line;
	u64 number;

	while ((line = text_next_line(&rest))) {
		const char *value = str_after(line, field);

		if (value && *value == ':' && parse_u64(value + 1, &number))
			return (int)number;
	}
	return -1;
}

static struct error *add_thread(struct target *target, int tid)
{
	int pid = thread_status_number(tid, "Tgid");

	if (pid < 0)
		return error__new("there is no thread %d", tid);
	if (!int_vec__contains(&target->pids, pid))
		vec_push(&target->threads, { pid, tid });
	return NULL;
}

static struct error *add_process(struct target *target, int pid)
{
	autovec int_vec tids = { 0 };

	process_threads(pid, &tids);
	if (!tids.len)
		return error__new("there is no process %d", pid);
	vec_for_each(tid, &tids)
		vec_push(&target->threads, { pid, *tid });
	return NULL;
}

struct error *target__resolve(struct target *target, int workload_pid)
{
	/* A thread's id stands for its whole process. */
	vec_for_each(pid, &target->pids) {
		int process = thread_status_number(*pid, "Tgid");

		*pid = process > 0 ? process : *pid;
	}
	int_vec__normalize(&target->pids);
	vec_for_each(pid, &target->pids)
		TRY(add_process(target, *pid));
	vec_for_each(tid, &target->tids)
		TRY(add_thread(target, *tid));
	if (!target__is_attached(target))
		vec_push(&target->threads, { workload_pid, workload_pid });
	return cpus_online(&target->cpus);
}

void target__free(struct target *target)
{
	vec_free(&target->pids);
	vec_free(&target->tids);
	vec_free(&target->threads);
	vec_free(&target->cpus);
}
