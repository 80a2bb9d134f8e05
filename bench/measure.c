/*
 * usage: measure COMMAND... Runs it with its output discarded, and prints its wall time and CPU
 * time in seconds and its peak memory in KiB. A child of Python would start with Python's peak.
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	u64 start = monotonic_ns();
	pid_t child = argc > 1 ? fork() : -1;
	struct rusage usage;
	int status;

	if (child == 0) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execvp(argv[1], argv + 1);
		perror(argv[1]);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		return 2;
	printf("%.6f %.6f %ld\n", (double)(monotonic_ns() - start) / NSEC_PER_SEC,
	       seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
	return status != 0;
}
