/* A program with an allocator linked into it. */
#include <stdlib.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
	return __libc_malloc(size);
}

int main(void)
{
	return 0;
}
