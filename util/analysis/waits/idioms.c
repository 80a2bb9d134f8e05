#include "analysis/waits/idioms.h"

#include "base/text.h"
#include "model/stacks/application.h"

static enum lock_kind kind_of_function(const char *name)
{
	static const struct {
		const char *part;
		enum lock_kind kind;
	} parts[] = { { "cond", LOCK_CONDITION },	   { "rwlock", LOCK_READ_WRITE },
		      { "shared_mutex", LOCK_READ_WRITE }, { "mutex", LOCK_MUTEX },
		      { "lll_lock", LOCK_MUTEX },	   { "sem_", LOCK_SEMAPHORE },
		      { "barrier", LOCK_BARRIER } };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (strcasestr(name, parts[i].part))
			return parts[i].kind;
	}
	return LOCK_OF_UNKNOWN_KIND;
}

/* Java builds all its locks on a condition of the waiting thread. */
static enum lock_kind kind_of_java_function(const char *name)
{
	const char *method = str_after(name, "java.util.concurrent.locks.") ?: "";

	if (str_starts_with(method, "ReentrantReadWriteLock") ||
	    str_starts_with(method, "StampedLock"))
		return LOCK_READ_WRITE;
	if (str_starts_with(method, "ReentrantLock") ||
	    str_starts_with(name, "ObjectMonitor::enter"))
		return LOCK_MUTEX;
	return LOCK_OF_UNKNOWN_KIND;
}

static bool is_of_runtime(const struct frame *frame, const char *name)
{
	return str_starts_with(frame->map->dso->short_name, "libjvm") ||
	       str_starts_with(frame->map->dso->short_name, "libjemalloc") ||
	       str_starts_with(name, "runtime.") || str_starts_with(name, "java.");
}

static bool is_script(const struct frame *frame)
{
	return frame->map && frame->map->dso->kind == DSO_SCRIPT;
}

struct wait_idiom wait_idiom__of(const struct resolver *resolver, const u32_vec *frames, size_t own)
{
	bool is_whole = true, is_in_runtime = false, is_in_script_library = false;
	struct wait_idiom idiom = { 0 };

	for (size_t i = 0; i < own; i++) {
		const struct frame *frame = resolver__at(resolver, frames->items[i]);
		autofree char *name = NULL;

		is_whole &= frame->kind != FRAME_MARKER &&
			    (frame->map || frame->cpumode != PERF_RECORD_MISC_USER);
		if (frame->cpumode != PERF_RECORD_MISC_USER || frame->kind == FRAME_MARKER ||
		    !frame->map)
			continue;
		name = frame__describe(frame);
		/* The innermost counts: a condition takes its mutex again. */
		idiom.lock_kind = kind_of_java_function(name) ?:
					  idiom.lock_kind     ?:
								kind_of_function(name);
		idiom.parks |= kind_of_java_function(name) != LOCK_OF_UNKNOWN_KIND;
		idiom.joins_thread |= str_ends_with(name, ".Thread.join");
		idiom.sleeps |= str_starts_with(name, "java.lang.Thread.sleep");
		is_in_runtime |= is_of_runtime(frame, name);
		is_in_script_library |= is_script(frame);
	}
	idiom.is_runtimes_own = own == frames->len && is_whole && is_in_runtime;
	/* Python's locks are semaphores. Its queues and events take them in its library's code. */
	if (idiom.lock_kind == LOCK_SEMAPHORE && own < frames->len && !is_in_script_library &&
	    is_script(resolver__at(resolver, frames->items[own])))
		idiom.lock_kind = LOCK_MUTEX;
	return idiom;
}
