#include "analysis/lock/lock-types.h"

#include "base/text.h"

/* As in the kernel's include/trace/events/lock.h. */
enum {
	SPIN = 1,
	READ = 2,
	WRITE = 4,
	REAL_TIME = 8,
	PER_CPU = 16,
	NR_FLAG_SETS = 2 * LOCK_FLAG_MUTEX
};

static const struct lock_type types[NR_FLAG_SETS] = {
	[0] = { "semaphore", "semaphore" },
	[SPIN] = { "spinlock", "spinlock" },
	[READ] = { "rwsem", "rwsem:R" },
	[WRITE] = { "rwsem", "rwsem:W" },
	[SPIN | READ] = { "rwlock", "rwlock:R" },
	[SPIN | WRITE] = { "rwlock", "rwlock:W" },
	[REAL_TIME] = { "rt-mutex", "rt-mutex" },
	[REAL_TIME | READ] = { "rwlock-rt", "rwlock-rt:R" },
	[REAL_TIME | WRITE] = { "rwlock-rt", "rwlock-rt:W" },
	[PER_CPU | READ] = { "percpu-rwsem", "pcpu-sem:R" },
	[PER_CPU | WRITE] = { "percpu-rwsem", "pcpu-sem:W" },
	[LOCK_FLAG_MUTEX] = { "mutex", "mutex" },
	[LOCK_FLAG_MUTEX | SPIN] = { "mutex", "mutex" },
};

struct lock_type lock_type__of(u32 flags)
{
	struct lock_type type = types[flags % NR_FLAG_SETS];

	return type.name ? type : (struct lock_type){ "unknown", "unknown" };
}

bool lock_type__is_called(struct lock_type type, const char *typed)
{
	return str_equal(type.name, typed) || str_equal(type.with_mode, typed);
}

struct error *lock_type__check(const char *typed)
{
	for (u32 flags = 0; flags < NR_FLAG_SETS; flags++) {
		if (lock_type__is_called(lock_type__of(flags), typed))
			return NULL;
	}
	return error__remedy(error__new("'%s' is not a type of lock", typed),
			     "try spinlock, mutex, rwsem, rwsem:R, rwsem:W, rwlock or semaphore");
}
