/* usage: untabled SCENE. Spends a moment in or below x86-64 assembly without unwind tables. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "spent-time.h"

#define FUNCTION(name, code)                                                            \
	__asm__(".text\n.type " #name ", @function\n" #name ":\n" code "\n.size " #name \
		", .-" #name)
#define SPIN "mov $200000, %ecx\n1: dec %ecx\njnz 1b\n"

static volatile long sink;
static char coroutine_stack[1 << 16] __attribute__((aligned(16)));

/* Each overwrites rbp, and has old return addresses in its frame. */
FUNCTION(pushes, "push %rbp\npush %rbx\nsub $200, %rsp\nmov $1, %ebp\n" SPIN
		 "add $200, %rsp\npop %rbx\npop %rbp\nret");
FUNCTION(aligns, "push %rbp\nmov %rsp, %rax\nand $-64, %rsp\nsub $192, %rsp\nmov %rax, 184(%rsp)\n"
		 "xor %eax, %eax\nmov $1, %ebp\n" SPIN "mov 184(%rsp), %rsp\npop %rbp\nret");
FUNCTION(inner, SPIN "ret");
FUNCTION(nests,
	 "push %rbp\nsub $32, %rsp\nmov $1, %ebp\ncall inner\nadd $32, %rsp\npop %rbp\njmp inner");
/* Two ways to start a coroutine: with a made-up return address, and with a call. */
FUNCTION(forges,
	 "mov %rsi, %rsp\nlea 2f(%rip), %rax\npush %rax\njmp *%rdi\n2: mov %eax, %edi\nret");
FUNCTION(enters, "mov %rsi, %rsp\ncall *%rdi\nud2");
/* A dead end too, but it was called. */
FUNCTION(gives_up, "push %rbx\nmov $1, %ebp\ncall *%rdi\nud2");

void pushes(void), aligns(void), nests(void);
void forges(void (*)(void), char *), enters(void (*)(void), char *), gives_up(void (*)(void));

__attribute__((noinline)) void litters(int depth)
{
	if (depth)
		litters(depth - 1);
	sink++;
}

__attribute__((noinline)) void repeats(void (*assembly)(void))
{
	for (long end = spent_microseconds() + 60000; spent_microseconds() < end;) {
		litters(20);
		assembly();
	}
}

__attribute__((noinline)) void hot(void)
{
	for (long end = spent_microseconds() + 60000; spent_microseconds() < end;) {
		for (long i = 0; i < 200000; i++)
			sink += i;
	}
}

__attribute__((noinline)) void body(void)
{
	hot();
	_Exit(0);
}

__attribute__((noinline)) void *in_thread(void *unused)
{
	hot();
	return unused;
}

__attribute__((noinline)) void handler(int number)
{
	hot();
	sink += number;
}

static void *do_nothing(void *unused)
{
	return unused;
}

int main(int argc, char **argv)
{
	const char *scene = argv[1];
	char *top = coroutine_stack + sizeof(coroutine_stack) - 1024;
	pthread_t thread;

	if (strcmp(scene, "forges") == 0 || strcmp(scene, "enters") == 0)
		(scene[0] == 'f' ? forges : enters)(body, top);
	else if (strcmp(scene, "gives_up") == 0)
		gives_up(body);
	else if (strcmp(scene, "thread") == 0)
		sink += pthread_create(&thread, NULL, in_thread, NULL) ||
			pthread_join(thread, NULL);
	else if (strcmp(scene, "signal") == 0)
		sink += signal(SIGUSR1, handler) == SIG_ERR || raise(SIGUSR1);
	else if (strcmp(scene, "plain") == 0)
		hot();
	else if (strcmp(scene, "births") != 0)
		repeats(scene[0] == 'p' ? pushes : scene[0] == 'a' ? aligns : nests);
	for (int i = 0; strcmp(scene, "births") == 0 && i < 8000; i++)
		sink += pthread_create(&thread, NULL, do_nothing, NULL) ||
			pthread_join(thread, NULL);
	return sink == -1;
}
