/* mappers ROUNDS: four threads map and unmap memory, and so wait for their process's mmap_lock. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SIZE (1 << 20)

static void *mapper(void *rounds)
{
	for (long left = strtol(rounds, NULL, 10); left > 0; left--)
		munmap(mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
		       SIZE);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++) {
		if (argc != 2 || pthread_create(&threads[i], NULL, mapper, argv[1]))
			return 1;
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
