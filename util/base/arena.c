#include "base/arena.h"

#include "base/memory.h"

#define SMALLEST_BLOCK 4096UL
#define LARGEST_BLOCK (4UL << 20)

struct arena_block {
	struct arena_block *older;
	size_t size; /* with this header */
	char bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
	size_t usual = arena->newest ? MIN(arena->newest->size * 2, LARGEST_BLOCK) : SMALLEST_BLOCK;
	size_t size = MAX(usual, sizeof(struct arena_block) + needed);
	struct arena_block *block = xmalloc_table(size);

	block->older = arena->newest;
	block->size = size;
	*arena = (struct arena){ block, block->bytes, size - sizeof(*block) };
}

void *arena__alloc(struct arena *arena, size_t size)
{
	void *object;

	size = ALIGN_UP(size, 8);
	if (unlikely(size > arena->left || !arena->next))
		add_block(arena, size);
	object = arena->next;
	arena->next += size;
	arena->left -= size;
	return object;
}

void *arena__zalloc(struct arena *arena, size_t size)
{
	return memset(arena__alloc(arena, size), 0, size);
}

void *arena__copy(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = arena__alloc(arena, size + 1);

	if (size)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	return copy;
}

char *arena__strdup(struct arena *arena, const char *text)
{
	return arena__copy(arena, text, strlen(text));
}

static void free_blocks(struct arena_block *block)
{
	while (block) {
		struct arena_block *older = block->older;

		free(block);
		block = older;
	}
}

void arena__reset(struct arena *arena)
{
	struct arena_block *kept = arena->newest;

	if (!kept)
		return;
	free_blocks(steal(kept->older));
	*arena = (struct arena){ kept, kept->bytes, kept->size - sizeof(*kept) };
}

void arena__free(struct arena *arena)
{
	free_blocks(arena->newest);
	*arena = (struct arena){ 0 };
}
