/*
 * A library to preload. It copies a named perf.data file to snapshot-N after each pwrite() to it,
 * and half-way through each but the header's: every state that killing the writer could leave.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void take_snapshot(int fd)
{
	static int count;
	char path[64], magic[8];
	struct stat status;
	int from, to;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	from = open(path, O_RDONLY);
	if (!fstat(from, &status) && status.st_nlink && pread(from, magic, 8, 0) == 8 &&
	    memcmp(magic, "PERFILE2", 8) == 0) {
		snprintf(path, sizeof(path), "snapshot-%04d", count++);
		to = open(path, O_WRONLY | O_CREAT, 0600);
		if (sendfile(to, from, NULL, (size_t)status.st_size) != status.st_size)
			abort();
		close(to);
	}
	close(from);
}

ssize_t write_and_look(int fd, const void *bytes, size_t size, off_t offset) __asm__("pwrite");
ssize_t write_and_look(int fd, const void *bytes, size_t size, off_t offset)
{
	ssize_t written;

	if (offset && syscall(SYS_pwrite64, fd, bytes, size / 2, offset) > 0)
		take_snapshot(fd);
	written = syscall(SYS_pwrite64, fd, bytes, size, offset);
	take_snapshot(fd);
	return written;
}
