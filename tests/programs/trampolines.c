/*
 * usage: trampolines sub|push map|dump MILLISECONDS. An interpreter in miniature, which enters each
 * function through a trampoline of its own, as CPython does under -X perf. "outer" calls "inner",
 * which spins. The trampolines align the stack by a subtraction, or by saving the frame pointer.
 * A jitdump has their unwind data and lines. It prints the path of what it wrote.
 */
#include <string.h>

#include "spent-time.h"
#include "start-jitdump.h"

#define ARENA_SIZE 65536
#define SLOT_SIZE 16
#define NR_FUNCTIONS 2

typedef long evaluator(long function, long milliseconds, long unused);
typedef long trampoline(long function, long milliseconds, long unused, evaluator *evaluate);

/* sub $8, %rsp; call *%rcx; add $8, %rsp; ret */
static const unsigned char by_subtraction[] = { 0x48, 0x83, 0xec, 0x08, 0xff, 0xd1,
						0x48, 0x83, 0xc4, 0x08, 0xc3 };
/* push %rbp; mov %rsp, %rbp; call *%rcx; pop %rbp; ret */
static const unsigned char by_push[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd1, 0x5d, 0xc3 };

// clang-format off
/* For the first form: a CIE, an FDE, the end mark, and an index that says nothing. */
static const unsigned char unwind_data[] = {
	20, 0, 0, 0,  0, 0, 0, 0,  1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b,
	0x0c, 7, 8,  0x90, 1,  0, 0,
	20, 0, 0, 0,  28, 0, 0, 0,  0xd0, 0xff, 0xff, 0xff,  11, 0, 0, 0,  0,
	0x44, 0x0e, 16,  0x46, 0x0e, 8,  0,
	0, 0, 0, 0,
	1, 0xff, 0xff, 0xff,
};
// clang-format on

static const char *const names[NR_FUNCTIONS] = { "py::outer:/app.py", "py::inner:/app.py" };
static unsigned char *arena;

long call_function(long function, long milliseconds);

__attribute__((noinline)) long evaluate(long function, long milliseconds, long unused)
{
	long end = spent_microseconds() + milliseconds * 1000;

	if (function + 1 < NR_FUNCTIONS)
		return call_function(function + 1, milliseconds) + 1;
	while (spent_microseconds() < end) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
	}
	return unused;
}

/* Its frame's size is unknown to the compiler, so only the frame pointer leads out of it. */
__attribute__((noinline)) long call_function(long function, long milliseconds)
{
	volatile long *room = __builtin_alloca((size_t)function * 64 + 64);

	*room = ((trampoline *)(arena + function * SLOT_SIZE))(function, milliseconds, 0, evaluate);
	return *room;
}

static void begin_record(FILE *log, uint64_t type, uint64_t body_size)
{
	const uint64_t header[] = { (16 + body_size) << 32 | type, now(CLOCK_MONOTONIC) };

	fwrite(header, sizeof(header), 1, log);
}

/* The line of the call is 10 times the function's number from 1, and the others lie around it. */
static void dump_lines(FILE *log, uint64_t address, uint64_t number)
{
	const uint64_t offsets[] = { 0, 4, 6 }, start[] = { address, 3 };

	begin_record(log, 2, sizeof(start) + 3 * (16 + sizeof("/app.py")));
	fwrite(start, sizeof(start), 1, log);
	for (uint64_t i = 0; i < 3; i++) {
		const uint64_t entry[] = { address + offsets[i], 10 * number + i - 1 };

		fwrite(entry, sizeof(entry), 1, log);
		fwrite("/app.py", sizeof("/app.py"), 1, log);
	}
}

static void dump_function(FILE *log, uint64_t index, uint64_t size)
{
	uint64_t pid = (uint64_t)getpid(), address = (uintptr_t)arena + index * SLOT_SIZE;
	const uint64_t sizes[] = { sizeof(unwind_data), 4, 0 };
	const uint64_t load[] = { pid << 32 | pid, address, address, size, index };

	dump_lines(log, address, index + 1);
	if (size == sizeof(by_subtraction)) {
		begin_record(log, 4, sizeof(sizes) + sizeof(unwind_data));
		fwrite(sizes, sizeof(sizes), 1, log);
		fwrite(unwind_data, sizeof(unwind_data), 1, log);
	}
	begin_record(log, 0, sizeof(load) + strlen(names[index]) + 1 + size);
	fwrite(load, sizeof(load), 1, log);
	fwrite(names[index], strlen(names[index]) + 1, 1, log);
	fwrite(arena + index * SLOT_SIZE, size, 1, log);
}

int main(int argc, char **argv)
{
	int pushes = strcmp(argv[1], "push") == 0, with_dump = strcmp(argv[2], "dump") == 0;
	size_t size = pushes ? sizeof(by_push) : sizeof(by_subtraction);
	char path[64];
	FILE *log;

	snprintf(path, sizeof(path), with_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
	log = fopen(path, "w+");
	arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (!log || arena == MAP_FAILED)
		return 1;
	for (size_t at = 0; at < ARENA_SIZE; at += SLOT_SIZE)
		memcpy(arena + at, pushes ? by_push : by_subtraction, size);
	mprotect(arena, ARENA_SIZE, PROT_READ | PROT_EXEC);
	if (with_dump) {
		start_dump(log, EM_X86_64);
		/* The functions follow a while later, as in a program that has been running. */
		usleep(600000);
	}
	for (size_t i = 0; i < NR_FUNCTIONS; i++) {
		if (with_dump)
			dump_function(log, i, size);
		else
			fprintf(log, "%lx %zx %s\n", (unsigned long)(arena + i * SLOT_SIZE), size,
				names[i]);
	}
	fflush(log);
	puts(path);
	call_function(0, strtol(argv[3], NULL, 10));
	return fclose(log);
}
