/* Makes known system calls. The first argument chooses which. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GARBAGE 0x5a5a5aL

static long count;

static void ignore(int signal_number)
{
}

static void decode(void)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "say \"hi\"", O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	long folder = syscall(SYS_openat, AT_FDCWD, "/", O_RDONLY | O_DIRECTORY, GARBAGE);
	struct timespec nap = { 0, 50000000 };
	int word = 0;

	syscall(SYS_close, syscall(SYS_openat, folder, "dev/null", O_WRONLY, GARBAGE));
	syscall(SYS_openat, AT_FDCWD, "absent", O_RDONLY | O_NOFOLLOW, GARBAGE);
	syscall(SYS_access, GARBAGE, R_OK | W_OK);
	syscall(SYS_lseek, fd, -1L, SEEK_END);
	syscall(SYS_dup2, fd, 40);
	syscall(SYS_fcntl, 40, F_SETFD, FD_CLOEXEC);
	syscall(SYS_close, 40);
	syscall(SYS_fcntl, 40, F_GETFL, GARBAGE);
	syscall(SYS_mmap, 0L, 12345L, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 7, GARBAGE, GARBAGE, GARBAGE);
	syscall(SYS_socket, AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, IPPROTO_UDP);
	signal(SIGUSR1, ignore);
	kill(getpid(), SIGUSR1);
	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &nap, NULL);
	syscall(999, 1L, 2L, 0L, 0L, 0L, 0L);
}

/* Each result repeats its argument, so an exit that is paired with the wrong entry shows. */
static void seek(long from, long to)
{
	int fd = memfd_create("seeks", 0);

	for (long offset = from; offset <= to; offset++)
		syscall(SYS_lseek, fd, offset, SEEK_SET);
	close(fd);
}

static void *work(void *unused)
{
	seek(1, count);
	for (int i = 0; i < 7; i++)
		close(1000);
	return NULL;
}

static void family(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, NULL);
	if (fork() == 0) {
		work(NULL);
		execl("/bin/true", "true", NULL);
	}
	work(NULL);
	pthread_join(thread, NULL);
	wait(NULL);
}

/* Stops the tracer for a stretch, so that events are lost however fast it is. */
static void *flood(void *unused)
{
	long middle = count / 2, stretch = count / 100;

	seek(1, middle);
	kill(getppid(), SIGSTOP);
	seek(middle + 1, middle + stretch);
	kill(getppid(), SIGCONT);
	seek(middle + stretch + 1, count);
	exit(0);
}

/* Moves a thread from CPU to CPU, wherever it happens to be in its calls. */
static void migrate(void)
{
	cpu_set_t allowed, one;
	pthread_t thread;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	pthread_create(&thread, NULL, flood, NULL);
	for (int cpu = 0;; cpu = (cpu + 1) % CPU_SETSIZE) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		pthread_setaffinity_np(thread, sizeof(one), &one);
		usleep(50);
	}
}

/* One number stands for file after file, which only /proc can name. */
static void reuse(void)
{
	for (int file = 1; file <= 30; file++) {
		char name[16];
		int fd;

		snprintf(name, sizeof(name), "file%d", file);
		fd = memfd_create(name, 0);
		for (int i = 0; i < (file % 10 ? 3 : 60); i++) {
			lseek(fd, file, SEEK_SET);
			usleep(5000);
		}
		close(fd);
	}
}

static void *read_twice(void *pipe_ends)
{
	char byte;

	while (read(*(int *)pipe_ends, &byte, 1) == 1)
		write(((int *)pipe_ends)[3], &byte, 1);
	return NULL;
}

/* A thread's first read waits for this one's write, and its second for ever. */
static void interrupt(void)
{
	pthread_t thread;
	int ends[4];
	char byte;

	pipe(ends);
	pipe(ends + 2);
	pthread_create(&thread, NULL, read_twice, ends);
	usleep(200000);
	write(ends[1], "", 1);
	read(ends[2], &byte, 1);
	usleep(200000);
}

static void *exec_true(void *unused)
{
	execl("/bin/true", "true", NULL);
	return NULL;
}

static void exec_in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exec_true, NULL);
	pause();
}

/* As a 64-bit call, 64 would be semget. */
static void old_gate(void)
{
	long number = 64;

	__asm__ volatile("int $0x80" : "+a"(number) : "b"(1), "c"(2), "D"(3), "S"(4) : "memory");
}

static void when_told(void)
{
	char byte;

	write(STDOUT_FILENO, "ready\n", 6);
	read(STDIN_FILENO, &byte, 1);
	family();
}

static void seek_only(void)
{
	seek(1, count);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "decode", decode },	    { "family", family },
		{ "migrate", migrate },	    { "reuse", reuse },
		{ "interrupt", interrupt }, { "exec-in-thread", exec_in_thread },
		{ "old-gate", old_gate },   { "when-told", when_told },
		{ "seek", seek_only },
	};

	count = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
	for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(modes[0]); i++) {
		if (strcmp(argv[1], modes[i].name) == 0) {
			modes[i].run();
			return 0;
		}
	}
	return 2;
}
