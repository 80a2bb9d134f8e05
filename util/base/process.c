#include "base/process.h"

#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

/* In /proc/PID/stat, counted from the first field after the command's name. */
enum {
	PARENT_FIELD = 1,
	START_TIME_FIELD = 19,
	CODE_FIELD = 23,
	STACK_FIELD = 25,
	CPU_FIELD = 36
};

const struct utsname *host_system(void)
{
	static __thread struct utsname names;

	uname(&names);
	return &names;
}

struct thread_stat thread__stat(int pid, int tid)
{
	autofree char *line = file_read_value("/proc/%d/task/%d/stat", pid, tid);
	const char *after_name = line ? strrchr(line, ')') : NULL;
	__cleanup(str_vec__free) str_vec fields =
		text_pieces(after_name ? after_name + 1 : "", " ");

	if (fields.len <= CPU_FIELD)
		return (struct thread_stat){ 0 };
	return (struct thread_stat){
		.state = fields.items[0][0],
		.parent = (int)strtol(fields.items[PARENT_FIELD], NULL, 10),
		.cpu = (int)strtol(fields.items[CPU_FIELD], NULL, 10),
		.start_ticks = strtoull(fields.items[START_TIME_FIELD], NULL, 10),
		.start_of_code = strtoull(fields.items[CODE_FIELD], NULL, 10),
		.start_of_stack = strtoull(fields.items[STACK_FIELD], NULL, 10),
	};
}

int process__open_private_tmp(int pid)
{
	autofree char *path = xasprintf("/proc/%d/root/tmp", pid);
	autoclose int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat theirs, ours;

	if (fd < 0 || fstat(fd, &theirs) ||
	    (stat("/tmp", &ours) == 0 && is_same_file(&ours, &theirs)))
		return -1;
	return steal_fd(&fd);
}

int process__inner_pid(int pid)
{
	autofree char *status = file_read_value("/proc/%d/status", pid);
	const char *line = status ? strstr(status, "\nNStgid:\t") : NULL;

	return line ? (int)strtol(memrchr(line, '\t', strcspn(line + 1, "\n")), NULL, 10) : pid;
}

u64 process__start_time(int pid)
{
	struct thread_stat main_thread = thread__stat(pid, pid);
	u64 tick_ns = NSEC_PER_SEC / (u64)sysconf(_SC_CLK_TCK);
	u64 booted = clock_now_ns(CLOCK_REALTIME);

	booted -= clock_now_ns(CLOCK_BOOTTIME);
	return main_thread.state ? booted + main_thread.start_ticks * tick_ns : 0;
}

static char *jit_map_path(int private_tmp, int inner_pid)
{
	return xasprintf("%sperf-%d.map", private_tmp < 0 ? "/tmp/" : "", inner_pid);
}

int jit_map__open(int private_tmp, int inner_pid)
{
	autofree char *path = jit_map_path(private_tmp, inner_pid);
	int folder = private_tmp < 0 ? AT_FDCWD : private_tmp;
	struct stat status;

	if (fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISLNK(status.st_mode) ? ELOOP : EINVAL;
		return -1;
	}
	return openat(folder, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

void jit_map__remove(int private_tmp, int inner_pid)
{
	autofree char *path = jit_map_path(private_tmp, inner_pid);

	unlinkat(private_tmp < 0 ? AT_FDCWD : private_tmp, path, 0);
}

int jit_map__open_unlinked(int pid, int inner_pid)
{
	/* A JIT opens it as it starts, and a server may have very many descriptors. */
	const int most_searched = 64;
	autofree char *folder_path = xasprintf("/proc/%d/fd", pid);
	autofree char *wanted = xasprintf("/tmp/perf-%d.map (deleted)", inner_pid);
	autoclose int folder = open(folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	for (int fd = 0; folder >= 0 && fd < most_searched; fd++) {
		autofree char *name = xasprintf("%d", fd);
		char target[64] = "";
		struct stat status;

		if (readlinkat(folder, name, target, sizeof(target) - 1) > 0 &&
		    str_equal(target, wanted) && fstatat(folder, name, &status, 0) == 0 &&
		    S_ISREG(status.st_mode))
			return openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	}
	return -1;
}

int jit_map__open_of(int pid)
{
	autoclose int private_tmp = process__open_private_tmp(pid);
	int inner_pid = process__inner_pid(pid), fd = jit_map__open(private_tmp, inner_pid);

	if (fd < 0)
		fd = jit_map__open_unlinked(pid, inner_pid);
	return fd >= 0 ? fd : jit_map__open(-1, pid);
}
