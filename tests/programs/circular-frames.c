/* Code without frame pointers, whose rbp happens to point to the head of an empty list. */
__attribute__((noinline)) static void spin(void *list)
{
	unsigned long turns = 200000000;

	__asm__ volatile("mov %1, %%rbp\n1: dec %0\njnz 1b" : "+r"(turns) : "r"(list) : "rbp");
}

int main(void)
{
	void *list[2] = { list, list };

	spin(list);
	return list[0] != list[1];
}
