/* What the frames of libraries and runtimes say of a wait, by their names. */
#pragma once

#include "model/stacks/resolver.h"

enum lock_kind {
	LOCK_OF_UNKNOWN_KIND,
	LOCK_MUTEX,
	LOCK_READ_WRITE,
	LOCK_CONDITION,
	LOCK_SEMAPHORE,
	LOCK_BARRIER,
};

struct wait_idiom {
	enum lock_kind lock_kind;
	bool parks;	      /* on a futex that is the thread's own, and not the lock's */
	bool joins_thread;    /* in Python or Java, which do that with a lock */
	bool sleeps;	      /* in Java, which does that on a condition */
	bool is_runtimes_own; /* a collector, compiler or scheduler, with none of the program's code
			       */
};

/* @frames are leaf first, and the program's own code begins at @own, or not at all. */
struct wait_idiom wait_idiom__of(const struct resolver *resolver, const u32_vec *frames,
				 size_t own);
