/* The kinds of lock that the flags of lock:contention_begin stand for. */
#pragma once

#include "base/error.h"

#define LOCK_FLAG_MUTEX 32

struct lock_type {
	const char *name;      /* "rwsem" */
	const char *with_mode; /* "rwsem:R" */
};

struct lock_type lock_type__of(u32 flags);
/* Whether it is either name of some type. */
struct error *lock_type__check(const char *typed) __must_check;
bool lock_type__is_called(struct lock_type type, const char *typed);
