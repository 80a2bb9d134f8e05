/* Never run. Each symbol at_N marks an address in known functions, for a recording to name. */
#define PLACE(number) __asm__ volatile("nop\nat_%c0: nop" : : "i"(number))
#define INLINED static inline __attribute__((always_inline))

INLINED void mix(int place)
{
	PLACE(place);
}

INLINED void step(void)
{
	PLACE(1);
	mix(2);
}

void parse(void)
{
	PLACE(3);
	mix(4);
}

void emit(void)
{
	PLACE(5);
}

int main(void)
{
	PLACE(0);
	step();
	return 0;
}
