/*
 * server RATE: for a second, clients and their servers switch about RATE times in all, and use what
 * is left of two CPUs to compute. Prints how often they switched.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define PAIRS 2
#define SECOND 1000000000LL

static long long start, interval;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static void *serve(void *socket)
{
	int fd = *(int *)socket;
	char byte;

	for (long long due = start + interval; read(fd, &byte, 1) == 1; due += interval) {
		while (now() < due)
			;
		if (write(fd, &byte, 1) != 1)
			break;
	}
	return NULL;
}

static void *ask(void *socket)
{
	int fd = *(int *)socket;
	char byte = 0;

	while (now() < start + SECOND && write(fd, &byte, 1) == 1 && read(fd, &byte, 1) == 1)
		;
	close(fd);
	return NULL;
}

int main(int argc, char **argv)
{
	long rate = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	pthread_t threads[PAIRS][2];
	int sockets[PAIRS][2];
	struct rusage usage;

	if (rate <= 0)
		return 1;
	interval = SECOND * 2 * PAIRS / rate;
	start = now();
	for (int i = 0; i < PAIRS; i++) {
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets[i]) ||
		    pthread_create(&threads[i][0], NULL, serve, &sockets[i][0]) ||
		    pthread_create(&threads[i][1], NULL, ask, &sockets[i][1]))
			return 1;
	}
	for (int i = 0; i < PAIRS; i++)
		pthread_join(threads[i][0], NULL);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
	return 0;
}
