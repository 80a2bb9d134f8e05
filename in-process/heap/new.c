/*
 * C++'s new and delete. The C++ library's call malloc() and free(), and are only passed on to. An
 * allocator such as tcmalloc has its own, which are sampled here.
 */
#include <dlfcn.h>

#include "in-process/heap/allocator.h"
#include "in-process/heap/sampler.h"

/* No form takes more than two words besides the first. */
typedef void *new_operator(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_operator(void *memory, uintptr_t second, uintptr_t third);

/* A plugin may have brought the C++ library, where only that plugin can see it. */
static void *find_for(const void *caller, const char *name)
{
	void *found = dlsym(RTLD_NEXT, name), *plugin;
	Dl_info about, ours;

	if (found)
		return found;
	plugin = dladdr(caller, &about) ? dlopen(about.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	found = plugin ? dlsym(plugin, name) : NULL;
	if (plugin)
		dlclose(plugin);
	dladdr(find_for, &ours);
	return found && dladdr(found, &about) && about.dli_fbase != ours.dli_fbase ? found : NULL;
}

/* Without one that all can see, only a failure needs the real one: for its handler and exception.
 */
static void *allocate_for_plugin(const char *name, const void *caller, size_t size,
				 uintptr_t second, uintptr_t third)
{
	void *memory = NULL;
	new_operator *real;

	if (!strstr(name, "align_val"))
		memory = malloc(size ?: 1);
	else if (posix_memalign(&memory, MAX(second, sizeof(void *)), size ?: 1))
		memory = NULL;
	if (memory)
		return memory;
	real = find_for(caller, name);
	if (!real && !strstr(name, "nothrow"))
		abort();
	return real ? real(size, second, third) : NULL;
}

static void free_for_plugin(void *memory, uintptr_t second, uintptr_t third)
{
	free(memory);
}

/* The first answer stays, so that new and delete agree even if a C++ library becomes visible later.
 */
static void *find_next(const char *name)
{
	static atomic_int is_visible;

	allocator__find();
	if (!is_visible) {
		u64 distance = bytes_until_sample;

		/* A failure allocates its message. */
		bytes_until_sample = UINT64_MAX;
		is_visible = dlsym(RTLD_NEXT, "_Znwm") ? 1 : -1;
		dlerror();
		bytes_until_sample = distance;
	}
	return is_visible > 0 ? dlsym(RTLD_NEXT, name) : NULL;
}

struct next_operator {
	void *_Atomic function;
	atomic_bool is_allocators, is_known;
};

static inline void *resolve(struct next_operator *next, const char *name)
{
	if (unlikely(!next->is_known)) {
		next->function = find_next(name);
		next->is_allocators = allocator__has(next->function);
		next->is_known = true;
	}
	return next->function;
}

/* Some forms of an allocator's new call its malloc() family, which has then counted them. */
static inline void *count_once(new_operator *real, size_t size, uintptr_t second, uintptr_t third)
{
	u64 before = sampler__mark();
	void *memory = real(size, second, third);

	return sampler__mark() == before && unlikely(sampler__is_due(size)) ?
		       sampler__take(memory, size) :
		       memory;
}

/* A later search would end the program's dlerror(), and wait for another thread's dlopen(). */
#define RESOLVE_AT_START(name)                                                           \
	static struct next_operator next##name;                                          \
	static __attribute__((constructor(HELPER_START_ORDER))) void resolve##name(void) \
	{                                                                                \
		resolve(&next##name, #name);                                             \
	}

#define NEW(name)                                                                            \
	RESOLVE_AT_START(name)                                                               \
	INTERPOSED new_operator name;                                                        \
	void *name(size_t size, uintptr_t second, uintptr_t third)                           \
	{                                                                                    \
		new_operator *real = resolve(&next##name, #name);                            \
                                                                                             \
		if (unlikely(!real))                                                         \
			return allocate_for_plugin(#name, __builtin_return_address(0), size, \
						   second, third);                           \
		return next##name.is_allocators ? count_once(real, size, second, third) :    \
						  real(size, second, third);                 \
	}

#define DELETE(name)                                                 \
	RESOLVE_AT_START(name)                                       \
	INTERPOSED delete_operator name;                             \
	void name(void *memory, uintptr_t second, uintptr_t third)   \
	{                                                            \
		delete_operator *real = resolve(&next##name, #name); \
                                                                     \
		if (next##name.is_allocators)                        \
			sampler__release(memory);                    \
		(real ?: free_for_plugin)(memory, second, third);    \
	}

/* For objects and for arrays. */
#define NEWS(rest) NEW(_Znw##rest) NEW(_Zna##rest)
#define DELETES(rest) DELETE(_Zdl##rest) DELETE(_Zda##rest)

// NOLINTBEGIN(bugprone-reserved-identifier): C++'s own names
NEWS(m)
NEWS(mRKSt9nothrow_t)
NEWS(mSt11align_val_t)
NEWS(mSt11align_val_tRKSt9nothrow_t)
DELETES(Pv)
DELETES(Pvm)
DELETES(PvRKSt9nothrow_t)
DELETES(PvSt11align_val_t)
DELETES(PvmSt11align_val_t)
DELETES(PvSt11align_val_tRKSt9nothrow_t)
// NOLINTEND(bugprone-reserved-identifier)
