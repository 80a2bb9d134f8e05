/* Calls to annotate, in recordings that the tests write. */
#include <stdlib.h>
#include <unistd.h>

__attribute__((noinline)) void rest(void)
{
	pause();
}

static inline __attribute__((always_inline)) void rest_inline(void)
{
	rest(); /* the inlined call */
}

__attribute__((noinline)) void serve(int depth)
{
	rest(); /* the first call */
	rest_inline();
	if (depth)
		serve(depth - 1); /* the recursion */
	exit(0);		  /* the last instruction */
}

int main(int argc, char **argv)
{
	serve(argc);
}
