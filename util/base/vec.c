#include "base/vec.h"

void *vec_reallocate(void *items, size_t *cap, size_t needed, size_t item_size)
{
	size_t grown = *cap < 8 ? 8 : *cap * 2;

	*cap = MAX(grown, needed);
	return xreallocarray(items, *cap, item_size);
}

void str_vec__free(str_vec *strings)
{
	vec_for_each(string, strings)
		free(*string);
	vec_free(strings);
}

bool str_vec__contains(const str_vec *strings, const char *text)
{
	vec_for_each(string, strings) {
		if (strcmp(*string, text) == 0)
			return true;
	}
	return false;
}

bool int_vec__contains(const int_vec *numbers, int number)
{
	vec_for_each(item, numbers) {
		if (*item == number)
			return true;
	}
	return false;
}

static int compare_ints(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

void int_vec__normalize(int_vec *numbers)
{
	size_t kept = 0;

	vec_sort(numbers, compare_ints);
	vec_for_each(number, numbers) {
		if (!kept || numbers->items[kept - 1] != *number)
			numbers->items[kept++] = *number;
	}
	numbers->len = kept;
}
