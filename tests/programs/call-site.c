/* Makes two known system calls, two functions deep and without the C library's wrappers. */
#include <sys/syscall.h>

static inline __attribute__((always_inline)) void call(long number, long first, long second)
{
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(first), "S"(second)
			 : "rcx", "r11", "memory");
}

static __attribute__((noinline)) void inner(void)
{
	call(SYS_getpriority, 0, 0);
	call(SYS_landlock_add_rule, -1, 1);
}

static __attribute__((noinline)) void outer(void)
{
	inner();
}

int main(void)
{
	outer();
	return 0;
}
