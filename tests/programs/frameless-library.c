/* Four frames between a program and its callback, to be built without frame pointers. */
static volatile int sink;

#define LEVEL(name, call)                                       \
	__attribute__((noinline)) void name(void (*back)(void)) \
	{                                                       \
		call;                                           \
		sink++;                                         \
	}

LEVEL(library_third, back())
LEVEL(library_second, library_third(back))
LEVEL(library_first, library_second(back))
LEVEL(library_enter, library_first(back))
