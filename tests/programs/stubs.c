/* usage: stubs [ROUNDS]. Calls a library function and an IFUNC, each through its PLT stub. */
#include <stdlib.h>

static int implementation(int number)
{
	return number + 1;
}

__attribute__((used)) static int (*pick(void))(int)
{
	return implementation;
}

int chosen_at_start(int number) __attribute__((ifunc("pick")));

int main(int argc, char **argv)
{
	int sum = 0;

	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 0; left--)
		sum = chosen_at_start(abs(sum));
	return sum == 0;
}
