/* A chain of calls whose functions begin in each of the ways that optimized code does. */
#define KEPT __attribute__((noinline, noclone))

volatile int total;

KEPT void without_frame(int step)
{
	total += step;
}

KEPT void with_late_frame(int step)
{
	if (step < 0)
		return;
	without_frame(step);
	total++;
}

KEPT void with_frame(int step)
{
	with_late_frame(step);
	total++;
}

KEPT void outer(int step)
{
	with_frame(step);
	total++;
}

int main(int argc, char **argv)
{
	for (int step = 0; step < 20; step++)
		outer(step + argc - !argv);
	return 0;
}
