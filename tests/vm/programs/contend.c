/* contend NAPS: two hogs spin while a napper sleeps for 20 ms, so many times. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define NAP_NS 20000000

static atomic_bool done;

static void *hog(void *unused)
{
	pthread_setname_np(pthread_self(), "hog");
	while (!done)
		;
	return NULL;
}

static long times_slept(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* A CPU that its host holds back can see the timer end before the thread has left. */
static void nap(void)
{
	for (long before = times_slept(); times_slept() == before;)
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
}

static void *napper(void *rounds)
{
	pthread_setname_np(pthread_self(), "napper");
	for (long left = strtol(rounds, NULL, 10); left > 0; left--)
		nap();
	done = 1;
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[3];

	if (argc != 2 || pthread_create(&threads[0], NULL, hog, NULL) ||
	    pthread_create(&threads[1], NULL, hog, NULL) ||
	    pthread_create(&threads[2], NULL, napper, argv[1]))
		return 1;
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
