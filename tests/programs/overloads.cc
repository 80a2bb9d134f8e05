// Two functions of one name, and operators of a template, each of which takes some time.
static volatile long sink;

#define SPIN                                  \
	for (long i = 0; i < 10000000; i++) { \
		sink += i;                    \
	}

__attribute__((noinline)) void work(int step)
{
	SPIN sink += step;
}

__attribute__((noinline)) void work(double step)
{
	SPIN sink -= static_cast<long>(step);
}

template <typename T> struct Box {
	__attribute__((noinline)) void operator()(T step)
	{
		SPIN sink ^= step;
	}
};

int main(int argc, char **)
{
	work(argc);
	work(1.5 * argc);
	Box<int>()(argc);
}
