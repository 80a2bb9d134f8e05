/* The one growable array. All zeroes is an empty vector. Growing moves the items. */
#pragma once

#include "base/memory.h"

#define VEC(type)            \
	struct {             \
		type *items; \
		size_t len;  \
		size_t cap;  \
	}

typedef VEC(u32) u32_vec;
typedef VEC(u64) u64_vec;
typedef VEC(int) int_vec;
typedef VEC(char *) str_vec;

/* Returns the items with room for at least @needed, and updates @cap. */
void *vec_reallocate(void *items, size_t *cap, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));

#define vec_item_size(vec) sizeof(__typeof__(*(vec)->items))

#define vec_reserve(vec, extra)                                                           \
	do {                                                                              \
		size_t needed_ = (vec)->len + (extra);                                    \
		if (unlikely(needed_ > (vec)->cap || !(vec)->items))                      \
			(vec)->items = vec_reallocate((vec)->items, &(vec)->cap, needed_, \
						      vec_item_size(vec));                \
	} while (0)

/* The item is computed first, so computing it may itself change the vector. */
#define vec_push(vec, ...)                                     \
	do {                                                   \
		__typeof__(*(vec)->items) item_ = __VA_ARGS__; \
		vec_reserve(vec, 1);                           \
		(vec)->items[(vec)->len++] = item_;            \
	} while (0)

/* @from does not lie in the vector. */
#define vec_append(vec, from, count)                                                          \
	do {                                                                                  \
		size_t count_ = (count);                                                      \
		vec_reserve(vec, count_);                                                     \
		if (count_)                                                                   \
			memcpy((vec)->items + (vec)->len, from, count_ * vec_item_size(vec)); \
		(vec)->len += count_;                                                         \
	} while (0)

/* Grows to @length, if shorter, filling the new items with @byte. */
#define vec_extend_to(vec, length, byte)                                     \
	do {                                                                 \
		size_t length_ = (length);                                   \
		if (unlikely(length_ > (vec)->len)) {                        \
			vec_reserve(vec, length_ - (vec)->len);              \
			memset((vec)->items + (vec)->len, byte,              \
			       (length_ - (vec)->len) * vec_item_size(vec)); \
			(vec)->len = length_;                                \
		}                                                            \
	} while (0)

#define vec_last(vec) ((vec)->items[(vec)->len - 1])

#define vec_free(vec)                        \
	do {                                 \
		free((vec)->items);          \
		(vec)->items = NULL;         \
		(vec)->len = (vec)->cap = 0; \
	} while (0)

/* @to must be empty, and @from then is. */
#define vec_move(to, from) (*(to) = *(from), (void)memset(from, 0, sizeof(*(from))))

#define vec_sort(vec, compare)                                                        \
	do {                                                                          \
		if ((vec)->len > 1)                                                   \
			qsort((vec)->items, (vec)->len, vec_item_size(vec), compare); \
	} while (0)

/* Declares @item as a pointer to each item in turn. */
#define vec_for_each(item, vec)                              \
	for (__typeof__(*(vec)->items) *item = (vec)->items; \
	     item && item < (vec)->items + (vec)->len; item++)

/* For a local vector: frees its items at the end of the scope. */
#define autovec __cleanup(free_pointer)

void str_vec__free(str_vec *strings);
bool str_vec__contains(const str_vec *strings, const char *text);
bool int_vec__contains(const int_vec *numbers, int number);
/* Sorts, and drops repeats. */
void int_vec__normalize(int_vec *numbers);
