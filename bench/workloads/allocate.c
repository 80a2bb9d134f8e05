/* Small allocations, of which a thousand are live at a time. Prints the nanoseconds of its loop. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LIVE 1024

int main(int argc, char **argv)
{
	static void *volatile live[LIVE];
	long count = atol(argv[1]);
	struct timespec start, end;
	char line[256];
	FILE *status;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < count; i++) {
		free(live[i % LIVE]);
		live[i % LIVE] = malloc(16 + i * 7919 % 241);
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("took %ld\n",
	       (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
	/* The channel is shared memory of a fixed size, and not among this. */
	for (status = fopen("/proc/self/status", "r"); fgets(line, sizeof(line), status);)
		fputs(line, stdout);
	return fclose(status);
}
