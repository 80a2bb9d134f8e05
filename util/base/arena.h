/* Memory for objects that die together. All zeroes is an empty arena. Objects never move. */
#pragma once

#include "base/compiler.h"

struct arena {
	struct arena_block *newest;
	char *next;
	size_t left;
};

/* Aligned to 8 bytes, and not cleared. */
void *arena__alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena__zalloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* The copy is followed by a NUL. */
void *arena__copy(struct arena *arena, const void *bytes, size_t size)
	__attribute__((returns_nonnull));
char *arena__strdup(struct arena *arena, const char *text);
/* Forgets every object, and keeps the newest block for the next ones. */
void arena__reset(struct arena *arena);
void arena__free(struct arena *arena);
