/*
 * Reads our own memory at addresses that may be wrong, and never faults: the kernel does the
 * copying. Safe in a signal handler.
 */
#pragma once

#include <sys/types.h>

#include "base/compiler.h"

#define PEEK_PAGE_SIZE 4096
#define PEEK_PAGES 128

/* A copy of each page is kept until peek__forget(), so a sample pays for a page once. */
struct peek {
	pid_t pid;
	struct {
		u64 number_plus_one;
		bool is_readable;
	} kept[PEEK_PAGES];
	u8 pages[PEEK_PAGES][PEEK_PAGE_SIZE];
};

/* Returns 0, or the errno value with which the system refuses such reads. */
int peek__init(struct peek *peek);
void peek__forget(struct peek *peek);
bool peek__bytes(struct peek *peek, u64 address, void *to, size_t size);
/* For large blocks, which it does not keep. Returns how many bytes could be read. */
size_t peek__copy(const struct peek *peek, u64 address, void *to, size_t size);
/* Cuts a string that is too long or runs into unreadable memory. */
void peek__string(struct peek *peek, u64 address, char *to, size_t size);

/* These read unreadable memory as 0. */
static inline u64 peek__number(struct peek *peek, u64 address, size_t size)
{
	u64 value = 0;

	return peek__bytes(peek, address, &value, size) ? value : 0;
}

static inline u8 peek__u8(struct peek *peek, u64 address)
{
	return (u8)peek__number(peek, address, sizeof(u8));
}

static inline u32 peek__u32(struct peek *peek, u64 address)
{
	return (u32)peek__number(peek, address, sizeof(u32));
}

static inline u64 peek__u64(struct peek *peek, u64 address)
{
	return peek__number(peek, address, sizeof(u64));
}

static inline void *pointer_to(u64 address)
{
	return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): it was read as data
}
