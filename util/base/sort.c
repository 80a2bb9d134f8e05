#include "base/sort.h"

#include "base/memory.h"

#define FEWEST_SHARED_OUT 4096

struct sorting {
	struct job job;
	struct pool *pool;
	int (*compare)(const void *a, const void *b, void *context);
	void *context;
	char *items;
	size_t count, size;
	unsigned int threads;
};

static void merge(const struct sorting *first, const struct sorting *second)
{
	size_t size = first->size, bytes = first->count * size;
	autofree char *copy = memcpy(xmalloc(bytes), first->items, bytes);
	const char *left = copy, *right = second->items, *end = right + second->count * size;

	for (char *to = first->items; left < copy + bytes; to += size) {
		const char **next = right < end && first->compare(right, left, first->context) < 0 ?
					    &right :
					    &left;

		memcpy(to, *next, size);
		*next += size;
	}
}

static void sort(struct job *job)
{
	struct sorting *whole = container_of(job, struct sorting, job);
	struct sorting first = { .job.run = sort }, second;

	if (whole->threads < 2 || whole->count < FEWEST_SHARED_OUT) {
		qsort_r(whole->items, whole->count, whole->size, whole->compare, whole->context);
		return;
	}
	first = (struct sorting){
		first.job,    whole->pool,	whole->compare, whole->context,
		whole->items, whole->count / 2, whole->size,	whole->threads / 2
	};
	second = first;
	second.items += first.count * first.size;
	second.count = whole->count - first.count;
	pool__submit(whole->pool, &first.job);
	sort(&second.job);
	pool__wait(whole->pool, &first.job);
	merge(&first, &second);
}

void pool__sort(struct pool *pool, void *items, size_t count, size_t size,
		int (*compare)(const void *a, const void *b, void *context), void *context)
{
	struct sorting whole = { { 0 }, pool,  compare, context,
				 items, count, size,	pool__threads(pool) };

	if (count)
		sort(&whole.job);
}
