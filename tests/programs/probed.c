/* Functions to put probes on. A comment "@NAME" marks a line that a test refers to. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#define KEPT __attribute__((noinline))

struct point {
	int x, y;
};

struct shape {
	const char *name;
	struct point corner;
	struct shape *next;
	short sides[3];
	unsigned int is_open : 1, color : 5;
	char tag[4];
};

volatile long total;
int answer = 42;

static inline __attribute__((always_inline)) void tally(long amount)
{
	total += amount; /* @inlined */
}

KEPT int add_pair(int left, int right) /* @add_pair */
{
	int sum = left + right; /* @sum */

	tally(sum);
	return sum; /* @result */
}

KEPT size_t greet(const char *name, long times)
{
	tally(times);
	return strlen(name);
}

KEPT int measure(struct shape *shape, struct point origin)
{
	for (int i = 0; i < 3; i++)	  /* @loop */
		total += shape->sides[i]; /* @body */
	return shape->corner.x - origin.x;
}

KEPT void never_called(void)
{
	total = 0x1122334455667788;
}

int main(int argc, char **argv)
{
	static struct shape inner = { .name = "inner" };
	static struct shape outer = { "outer", { 3, -4 }, &inner, { 5, 6, 7 }, 1, 19, "abc" };
	int rounds = argc > 1 ? atoi(argv[1]) : 3;
	long checksum = 0;

	for (int i = 0; i < rounds; i++)
		checksum += add_pair(i - 1, 10 * rounds);
	checksum += greet(argc > 2 ? argv[2] : "world", rounds);
	checksum += measure(&outer, (struct point){ argc, 2 });
	printf("%ld %ld\n", checksum, total);
	return 0;
}
