/* usage: hop MILLISECONDS CPU...  Spins for that CPU time on each of the CPUs in turn. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>

#include "spent-time.h"

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		long end = spent_microseconds() + strtol(argv[1], NULL, 10) * 1000;
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(strtoul(argv[i], NULL, 10), &cpus);
		if (sched_setaffinity(0, sizeof(cpus), &cpus))
			return 1;
		while (spent_microseconds() < end) {
			for (volatile int spin = 0; spin < 50000; spin++)
				;
		}
	}
	return 0;
}
