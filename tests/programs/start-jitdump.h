/* What the miniature JITs share. */
#pragma once

#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static uint64_t now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void start_dump(FILE *log, uint32_t machine)
{
	const uint32_t header[] = { 0x4a695444, 1, 40, machine, 0, (uint32_t)getpid() };
	const uint64_t time_and_flags[] = { now(CLOCK_MONOTONIC), 0 };

	fwrite(header, sizeof(header), 1, log);
	fwrite(time_and_flags, sizeof(time_and_flags), 1, log);
	fflush(log);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(log), 0) == MAP_FAILED)
		exit(1);
}
