#include "binary/symbol/process-files.h"

#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

/* In /proc/PID/stat, counted from the first field after the command's name. */
#define START_TIME_FIELD 19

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
	char *rest = status;
	const char *line;
	u64 inner;

	while ((line = text_next_line(&rest))) {
		if (str_starts_with(line, "NStgid:\t") && parse_u64(strrchr(line, '\t'), &inner))
			return (int)inner;
	}
	return pid;
}

u64 process__start_time(int pid)
{
	autofree char *line = file_read_value("/proc/%d/stat", pid);
	const char *after_name = line ? strrchr(line, ')') : NULL;
	__cleanup(str_vec__free) str_vec fields = { 0 };
	u64 booted = clock_now_ns(CLOCK_REALTIME);
	u64 ticks;

	booted -= clock_now_ns(CLOCK_BOOTTIME);
	if (after_name)
		text_split(after_name + 1, " ", &fields);
	if (fields.len <= START_TIME_FIELD || !parse_u64(fields.items[START_TIME_FIELD], &ticks))
		return 0;
	return booted + ticks * (NSEC_PER_SEC / (u64)sysconf(_SC_CLK_TCK));
}

int jit_map__open(int private_tmp, int inner_pid)
{
	autofree char *path = xasprintf("%sperf-%d.map", private_tmp < 0 ? "/tmp/" : "", inner_pid);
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
