#include "format/event/target.h"

#include <pwd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/process.h"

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

struct error *option_cpu_list(void *cpus, const char *argument)
{
	return parse_int_list(argument, MOST_CPUS - 1, cpus);
}

void running_processes(int_vec *pids)
{
	directory_list_numbers("/proc", pids);
}

void process_threads(int pid, int_vec *tids)
{
	autofree char *folder = xasprintf("/proc/%d/task", pid);

	directory_list_numbers(folder, tids);
}

int thread_status_number(int tid, const char *field)
{
	autofree char *status = file_read_value("/proc/%d/status", tid);
	autofree char *label = xasprintf("\n%s:", field);

	return status && *status ? (int)number_after(status, label) : -1;
}

static struct error *add_thread(struct target *target, int tid)
{
	int pid = thread_status_number(tid, "Tgid");

	if (pid < 0)
		return error__new("there is no thread %d", tid);
	if (!int_vec__contains(&target->pids, pid) && !int_vec__contains(&target->descendants, pid))
		vec_push(&target->threads, { pid, tid });
	return NULL;
}

/* Returns false if it is gone. */
static bool add_process(struct target *target, int pid)
{
	autovec int_vec tids = { 0 };

	process_threads(pid, &tids);
	vec_for_each(tid, &tids)
		vec_push(&target->threads, { pid, *tid });
	return tids.len;
}

static struct error *add_user(struct target *target)
{
	const struct passwd *entry = getpwnam(target->user);
	u64 uid = entry ? entry->pw_uid : 0;
	autovec int_vec pids = { 0 };

	if (!entry && !parse_u64(target->user, &uid))
		return error__new("there is no user '%s'", target->user);
	running_processes(&pids);
	vec_for_each(pid, &pids) {
		autofree char *folder = xasprintf("/proc/%d", *pid);
		struct stat status;

		if (*pid != getpid() && stat(folder, &status) == 0 && status.st_uid == uid)
			add_process(target, *pid);
	}
	return target->threads.len ? NULL :
				     error__new("the user '%s' runs no process", target->user);
}

/* 0 for a process that has ended. */
static int parent_of(int pid)
{
	struct thread_stat main_thread = thread__stat(pid, pid);

	return main_thread.state == 'Z' && thread_status_number(pid, "Threads") < 2 ?
		       0 :
		       main_thread.parent;
}

/* We may be one ourselves, and are left out with our command. */
static void find_descendants(const int_vec *heads, int_vec *descendants)
{
	autovec int_vec everyone = { 0 }, parents = { 0 }, family = { 0 };

	running_processes(&everyone);
	vec_for_each(pid, &everyone) {
		bool is_candidate = *pid != getpid() && !int_vec__contains(heads, *pid);

		vec_push(&parents, is_candidate ? parent_of(*pid) : 0);
	}
	vec_for_each(head, heads) {
		if (*head)
			vec_push(&family, *head);
	}
	for (size_t next = 0; next < family.len; next++) {
		for (size_t i = 0; i < everyone.len; i++) {
			if (parents.items[i] != family.items[next])
				continue;
			parents.items[i] = 0;
			vec_push(&family, everyone.items[i]);
			vec_push(descendants, everyone.items[i]);
		}
	}
	int_vec__normalize(descendants);
}

static void warn_of_children(const struct target *target)
{
	autovec int_vec descendants = { 0 };

	find_descendants(&target->pids, &descendants);
	if (descendants.len)
		log_warning("-p leaves out %zu child %s already, such as %d; add --children-too",
			    descendants.len,
			    descendants.len == 1 ? "process that runs" : "processes that run",
			    descendants.items[0]);
}

static struct error *add_named_tasks(struct target *target)
{
	/* A thread's id stands for its whole process. */
	vec_for_each(pid, &target->pids) {
		int process = thread_status_number(*pid, "Tgid");

		*pid = process > 0 ? process : *pid;
	}
	int_vec__normalize(&target->pids);
	vec_for_each(pid, &target->pids) {
		if (!add_process(target, *pid))
			return error__new("there is no process %d", *pid);
	}
	if (target->children == TRISTATE_YES)
		find_descendants(&target->pids, &target->descendants);
	vec_for_each(pid, &target->descendants)
		add_process(target, *pid);
	vec_for_each(tid, &target->tids)
		TRY(add_thread(target, *tid));
	return NULL;
}

static struct error *choose_cpus(struct target *target)
{
	const int_vec *only =
		target__is_cpu_wide(target) ? &target->chosen_cpus : &target->pinned_cpus;

	TRY(cpus_online(&target->cpus));
	if (!only->len)
		return NULL;
	vec_for_each(cpu, only) {
		if (!int_vec__contains(&target->cpus, *cpu))
			return error__remedy(error__new("CPU %d is not online", *cpu),
					     "the highest that is online is %d",
					     vec_last(&target->cpus));
	}
	target->cpus.len = 0;
	vec_append(&target->cpus, only->items, only->len);
	return NULL;
}

void target__settle(struct target *target)
{
	if (target->user && (target->pids.len || target->tids.len)) {
		log_warning("-p and -t override -u");
		target->user = NULL;
	}
	if (target__is_attached(target) && (target->all_cpus || target->chosen_cpus.len)) {
		log_warning("%s %s: the tasks are measured on any CPU, and nothing else is",
			    target->user ? "-u overrides" : "-p and -t override",
			    target->all_cpus ? "-a" : "-C");
		target->all_cpus = false;
		target->chosen_cpus.len = 0;
	}
	if (target->per_thread && target__is_cpu_wide(target)) {
		log_warning("%s overrides --per-thread", target->all_cpus ? "-a" : "-C");
		target->per_thread = false;
	}
	if (target->children == TRISTATE_YES && !target->pids.len)
		log_warning("--children-too has no effect without -p");
	if (target->children == TRISTATE_UNSET && target->pids.len)
		warn_of_children(target);
}

struct error *target__resolve(struct target *target, int workload_pid)
{
	target->threads.len = target->cpus.len = target->descendants.len = 0;
	if (target->pids.len || target->tids.len)
		TRY(add_named_tasks(target));
	else if (target->user)
		TRY(add_user(target));
	else if (target__is_cpu_wide(target))
		vec_push(&target->threads, { -1, -1 });
	else
		vec_push(&target->threads, { workload_pid, workload_pid });
	return choose_cpus(target);
}

size_t target__count_new_threads(const struct target *target)
{
	autovec int_vec tids = { 0 }, descendants = { 0 };
	size_t known;

	vec_for_each(thread, &target->threads)
		vec_push(&tids, thread->tid);
	int_vec__normalize(&tids);
	known = tids.len;
	vec_for_each(pid, &target->pids)
		process_threads(*pid, &tids);
	if (target->children == TRISTATE_YES)
		find_descendants(&target->pids, &descendants);
	vec_for_each(pid, &descendants)
		process_threads(*pid, &tids);
	return tids.len - known;
}

void target__free(struct target *target)
{
	vec_free(&target->pids);
	vec_free(&target->tids);
	vec_free(&target->chosen_cpus);
	vec_free(&target->pinned_cpus);
	vec_free(&target->threads);
	vec_free(&target->cpus);
	vec_free(&target->descendants);
}
