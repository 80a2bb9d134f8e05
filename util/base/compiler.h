/* The compiler extensions and small helpers that every file uses. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

/* Records in a file can start at any byte. */
typedef u32 unaligned_u32 __attribute__((aligned(1), may_alias));
typedef u64 unaligned_u64 __attribute__((aligned(1), may_alias));

#define __unaligned __attribute__((packed, may_alias))
#define __must_check __attribute__((warn_unused_result))
#define __printf(format_index, first) __attribute__((format(printf, format_index, first)))
#define __cleanup(function) __attribute__((cleanup(function)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

/* No dense id takes this value. */
#define NO_ID UINT32_MAX

#define CACHE_LINE 64

/* GCC takes a function that only prefetches for one without effect, and drops the calls to it. */
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/* For bytes that are read once, and should not push others out of the cache. */
static inline void prefetch_once(const void *address)
{
	__builtin_prefetch(address, 0, 0);
	__asm__ volatile("");
}

static inline u32 load_u32(const void *from)
{
	return *(const unaligned_u32 *)from;
}

static inline u64 load_u64(const void *from)
{
	return *(const unaligned_u64 *)from;
}

/* These cannot be told a buffer's size, or hide bad input. */
#define BANNED(name) name##_is_banned
#undef strcpy
#undef strcat
#undef sprintf
#undef atoi
#define strcpy(...) BANNED(strcpy)
#define strcat(...) BANNED(strcat)
#define sprintf(...) BANNED(sprintf)
#define strtok(...) BANNED(strtok)
#define atoi(...) BANNED(atoi)
