/*
 * Preloaded in place of the kernel's counters, so that two tools can be shown the same counts and
 * no real event is opened. A count depends on the event, the CPU, the run and the number of reads.
 *   COUNTERS_RUNNING=N  hardware events run for N percent of the time
 *   COUNTERS_ERRNO=N    every open fails with this errno value
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_FDS 1024
#define PERIOD_NS 2000000000ULL

static struct counter {
	struct perf_event_attr attr;
	int open, cpu, leader;
	uint64_t reads, run;
} counters[MOST_FDS];
static uint64_t run, was_read;

static long setting(const char *name, long fallback)
{
	return getenv(name) ? strtol(getenv(name), NULL, 10) : fallback;
}

static int is_counter(int fd)
{
	return fd >= 0 && fd < MOST_FDS && counters[fd].open;
}

static uint64_t count_of(const struct counter *counter)
{
	static const uint64_t hardware[] = { 6000000000, 9000000000, 40000000,	3000000,
					     1500000000, 21000000,   100000000, 900000000,
					     1800000000, 5000000000 };
	static const uint64_t software[] = { PERIOD_NS, PERIOD_NS, 12345, 678, 9 };
	uint64_t config = counter->attr.config, base = 1000000 + config % 9973 * 1000;

	if (counter->attr.type == PERF_TYPE_HARDWARE && config < 10)
		base = hardware[config];
	else if (counter->attr.type == PERF_TYPE_SOFTWARE && config < 5)
		base = software[config];
	else if (counter->attr.type == PERF_TYPE_HW_CACHE)
		base = (config >> 16 ? 7000000 : 300000000) + (config & 0xffff) * 1000003;
	return (base + base / 10 * (counter->run + (counter->cpu > 0))) * counter->reads;
}

long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	void *word[6];
	va_list words;
	int fd;

	va_start(words, number);
	for (int i = 0; i < 6; i++)
		word[i] = va_arg(words, void *);
	va_end(words);
	if (number != SYS_perf_event_open)
		return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
	errno = (int)setting("COUNTERS_ERRNO", 0);
	if (errno || (fd = eventfd(0, EFD_CLOEXEC)) < 0 || fd >= MOST_FDS)
		return -1;
	run += was_read;
	was_read = 0;
	counters[fd] = (struct counter){ .attr = *(struct perf_event_attr *)word[0],
					 .open = 1,
					 .cpu = (int)(long)word[2],
					 .leader = (int)(long)word[3] < 0 ? fd : (int)(long)word[3],
					 .run = run };
	return fd;
}

static ssize_t read_counter(int fd, uint64_t *start)
{
	struct counter *counter = &counters[fd];
	uint64_t *word = start, format = counter->attr.read_format;
	uint64_t percent =
		counter->attr.type == PERF_TYPE_SOFTWARE ? 100 : setting("COUNTERS_RUNNING", 100);

	was_read = 1;
	counter->reads++;
	*word++ = format & PERF_FORMAT_GROUP ? 0 : count_of(counter);
	*word++ = PERIOD_NS * counter->reads;
	*word++ = PERIOD_NS * counter->reads / 100 * percent;
	for (int member = fd; format & PERF_FORMAT_GROUP && member < MOST_FDS; member++) {
		if (!is_counter(member) || counters[member].leader != fd)
			continue;
		counters[member].reads = counter->reads;
		(*start)++;
		*word++ = count_of(&counters[member]);
		if (format & PERF_FORMAT_ID)
			*word++ = member;
	}
	return (char *)word - (char *)start;
}

ssize_t read(int fd, void *buffer, size_t size)
{
	ssize_t (*real)(int, void *, size_t) = dlsym(RTLD_NEXT, "read");

	return is_counter(fd) ? read_counter(fd, buffer) : real(fd, buffer, size);
}

int ioctl(int fd, unsigned long request, ...)
{
	int (*real)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	va_list words;
	uint64_t *argument;

	va_start(words, request);
	argument = va_arg(words, uint64_t *);
	va_end(words);
	if (!is_counter(fd))
		return real(fd, request, argument);
	if (request == PERF_EVENT_IOC_ID)
		*argument = fd;
	return 0;
}

int close(int fd)
{
	int (*real)(int) = dlsym(RTLD_NEXT, "close");

	if (is_counter(fd))
		counters[fd].open = 0;
	return real(fd);
}
