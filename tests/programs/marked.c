/* Has statically defined tracepoints, written out as <sys/sdt.h> does, for 64-bit processors. */
int printf(const char *format, ...); /* so that it builds without another processor's headers */

#define MARK(name, semaphore, arguments, ...)                                  \
	__asm__ volatile("990: nop\n"                                          \
			 ".pushsection .note.stapsdt, \"?\", \"note\"\n"       \
			 ".balign 4\n"                                         \
			 ".4byte 8, 992f - 991f, 3\n"                          \
			 ".asciz \"stapsdt\"\n"                                \
			 "991: .8byte 990b, 0, " #semaphore "\n"               \
			 ".asciz \"shop\", \"" #name "\", \"" arguments "\"\n" \
			 "992: .balign 4\n"                                    \
			 ".popsection" ::__VA_ARGS__                           \
			 : "memory")

#ifdef __x86_64__
#define GLOBAL "m"
#else
#define GLOBAL "r"
#endif

__attribute__((section(".probes"))) volatile unsigned short order_semaphore;
long stock[4] = { 10, 20, 30, 40 };

int main(int argc, char **argv)
{
	volatile short in_memory = -300;

	if (order_semaphore)
		MARK(order, order_semaphore, "-4@%0 8@%1 -2@%2 -4@%3 -8@%4", "r"(-argc),
		     "r"(argv[1]), "m"(in_memory), "n"(-7), GLOBAL(stock[2]));
	MARK(step, 0, "1@%0", "r"(0x101 * argc));
	MARK(step, 0, "-4@%0", "n"(9));
	MARK(odd, 0, "8f@%%xmm0 4@%0", "n"(5));
	printf("%d\n", order_semaphore);
	return 0;
}
