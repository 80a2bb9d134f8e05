/*
 * usage: jit map|dump MILLISECONDS [FLAG_FILE]. A JIT in miniature. It runs "first" for
 * that CPU time. With a jitdump it then runs "second" at the same address, three times as long.
 * Both have two loops and run a different one, so a sample's offset tells whose it really is.
 * Given a flag file, it creates it when it is ready, and starts once the file is gone.
 */
#include <fcntl.h>
#include <string.h>

#include "spent-time.h"
#include "start-jitdump.h"

#ifdef __aarch64__
#define MACHINE EM_AARCH64
/* mov w0, #0x20000; 1: subs w0, w0, #1; b.ne 1b; ret */
static const uint32_t loop[] = { 0x52a00040, 0x71000400, 0x54ffffe1, 0xd65f03c0 };
#else
#define MACHINE EM_X86_64
/* mov $100000, %ecx; 1: dec %ecx; jnz 1b; ret */
static const unsigned char loop[] = { 0xb9, 0xa0, 0x86, 0x01, 0x00, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };
#endif

#define CODE_SIZE (2 * sizeof(loop))

static void run(char *code, size_t entry, long milliseconds)
{
	long end = spent_microseconds() + milliseconds * 1000;

	/* As a JIT does that keeps its code from being writable, which makes new MMAP records. */
	mprotect(code, CODE_SIZE, PROT_READ | PROT_WRITE);
	memcpy(code, loop, sizeof(loop));
	memcpy(code + sizeof(loop), loop, sizeof(loop));
	__builtin___clear_cache(code, code + CODE_SIZE);
	mprotect(code, CODE_SIZE, PROT_READ | PROT_EXEC);
	while (spent_microseconds() < end)
		((void (*)(void))(code + entry))();
}

static void dump_load(FILE *log, const void *code, const char *name, uint64_t index)
{
	uint64_t size = 56 + strlen(name) + 1 + CODE_SIZE, pid = (uint64_t)getpid();
	const uint64_t fields[] = { size << 32,
				    now(CLOCK_MONOTONIC),
				    pid << 32 | pid,
				    (uintptr_t)code,
				    (uintptr_t)code,
				    CODE_SIZE,
				    index };

	fwrite(fields, sizeof(fields), 1, log);
	fwrite(name, strlen(name) + 1, 1, log);
	fwrite(loop, sizeof(loop), 1, log);
	fwrite(loop, sizeof(loop), 1, log);
	fflush(log);
}

static void wait_for_go(const char *flag_file)
{
	if (!flag_file)
		return;
	close(creat(flag_file, 0600));
	while (access(flag_file, F_OK) == 0)
		usleep(5000);
}

int main(int argc, char **argv)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int with_dump = strcmp(argv[1], "dump") == 0;
	long milliseconds = strtol(argv[2], NULL, 10);
	char path[64];
	FILE *log;

	snprintf(path, sizeof(path), with_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
	log = fopen(path, "w+");
	if (!log)
		return 1;
	if (with_dump) {
		start_dump(log, MACHINE);
		dump_load(log, code, "first", 1);
	} else {
		fprintf(log, "%lx %zx first\n", (unsigned long)code, CODE_SIZE);
		fflush(log);
	}
	puts(path);
	wait_for_go(argv[3]);
	run(code, 0, milliseconds);
	if (with_dump) {
		dump_load(log, code, "second", 2);
		run(code, sizeof(loop), 3 * milliseconds);
	}
	return fclose(log);
}
