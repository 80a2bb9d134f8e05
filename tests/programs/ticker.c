/*
 * usage: ticker LOG TICKS. Each millisecond, takes a page fault in tick(), sleeps, and appends the
 * monotonic time to LOG. It ends with its parent.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) void tick(volatile char *page)
{
	*page = 1;
}

int main(int argc, char **argv)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int log = argc == 3 ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;

	if (log < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL))
		return 1;
	for (long left = strtol(argv[2], NULL, 10); left; left--) {
		struct timespec now;

		tick(page);
		madvise(page, 1, MADV_DONTNEED);
		usleep(1000);
		clock_gettime(CLOCK_MONOTONIC, &now);
		dprintf(log, "%ld.%09ld\n", now.tv_sec, now.tv_nsec);
	}
	return 0;
}
