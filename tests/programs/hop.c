/* usage: hop MILLISECONDS CPU...  Spins for that CPU time on each of the CPUs in turn. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		clock_t end = clock() + strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(strtoul(argv[i], NULL, 10), &cpus);
		if (sched_setaffinity(0, sizeof(cpus), &cpus))
			return 1;
		while (clock() < end) {
			for (volatile int spin = 0; spin < 50000; spin++)
				;
		}
	}
	return 0;
}
