/* Preloaded, it makes each event's descriptor report MISSED_TICKS more lost samples. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/types.h>

/* Declared here, because <unistd.h> may define read inline. */
long syscall(long number, ...);
ssize_t read(int fd, void *buffer, size_t size);

ssize_t read(int fd, void *buffer, size_t size)
{
	const char *missed = getenv("MISSED_TICKS");
	ssize_t got = syscall(SYS_read, fd, buffer, size);
	uint64_t *words = buffer, id;

	if (missed && got >= (ssize_t)sizeof(id) && !ioctl(fd, PERF_EVENT_IOC_ID, &id))
		words[(size_t)got / sizeof(id) - 1] += strtoull(missed, NULL, 10);
	return got;
}
