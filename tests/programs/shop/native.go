package main

/*
extern void calledBack(void);

static volatile unsigned long total;

static __attribute__((noinline)) void grind(void)
{
	for (int i = 0; i < 100000; i++)
		total = total * 3 + 1;
}

static __attribute__((noinline)) void enter_c(void)
{
	grind();
	total++;
}

static __attribute__((noinline)) void use_frame_pointer(void)
{
#ifdef __x86_64__
	__asm__ volatile("mov $300000, %%ebp; 1: dec %%ebp; jnz 1b" ::: "rbp", "cc");
#endif
}

static __attribute__((noinline)) void call_back(void)
{
	calledBack();
	total++;
}
*/
import "C"

//go:noinline
func callC() {
	C.enter_c()
}

//export calledBack
func calledBack() {
	compute()
}

func init() {
	works["c"] = callC
	works["overwrite"] = func() { C.use_frame_pointer() }
	works["callback"] = func() { C.call_back() }
}
