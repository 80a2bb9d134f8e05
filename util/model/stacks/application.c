#include "model/stacks/application.h"

#include "arch/instruction.h"
#include "base/text.h"
#include "binary/unwind/cfi.h"
#include "format/abi/heap-events.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !str_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

static bool is_system_library(const struct dso *dso)
{
	static const char *const names[] = {
		"libc.so",	  "libc-",    "libpthread", "ld-",     "libstdc++",
		"libc++",	  "libgcc_s", "libgomp",    "libomp",  "libjvm",
		"libjava",	  "libnio",   "memfd:perf", "libstd-", "libjemalloc",
		HEAP_HELPER_NAME, NULL
	};

	return dso->kind == DSO_VDSO || starts_with_any(dso->short_name, names);
}

/* The languages' own ways to wait, which are linked into the program. */
static bool is_system_function(const char *name)
{
	// clang-format off
	static const char *const names[] = {
		"__libc_", "__lll_", "__futex", "__pthread_", "___pthread_", "pthread_", "__gthread", "__GI_",
		"std::", "<std::", "core::", "parking_lot", "runtime.", "runtime/", "sync.", "syscall.",
		"internal/", "java.util.concurrent.", "java.lang.Object.wait", "java.lang.Thread.",
		"jdk.internal.", "sun.nio.", "threading.", "selectors.", "queue.",
		"java.lang.ref.", "concurrent.futures.", NULL
	};
	// clang-format on

	return starts_with_any(name, names);
}

bool frame__is_application(const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);

	return frame->cpumode == PERF_RECORD_MISC_USER && frame->kind != FRAME_MARKER &&
	       frame->map && !is_system_library(frame->map->dso) &&
	       !(symbol && is_system_function(symbol->name));
}

/* A function that ends in a call, as of pthread_mutex_unlock(), is compiled to jump there. */
static const struct symbol *find_jumper(const struct frame *frame, const struct frame *callee)
{
	struct dso *dso = frame->map->dso;
	const struct cfi_table *table = dso->kind == DSO_FILE ? dso__cfi_table(dso) : NULL;
	u64 address = frame__address(frame), linked, target;
	const struct symbol *called;

	if (!table || frame__dso(callee) == dso || callee->cpumode != PERF_RECORD_MISC_USER ||
	    !dso__link_address(dso, address, &linked))
		return NULL;
	target = code_image__call_before(&table->code, linked + !frame->is_return_address).target;
	called = target ? dso__find_symbol(dso, address + target - linked) : NULL;
	return called && called->start == address + target - linked &&
			       !str_ends_with(called->name, "@plt") &&
			       !is_system_function(called->name) ?
		       called :
		       NULL;
}

struct application_code stack__find_application(const struct resolver *resolver,
						const u32_vec *frames)
{
	struct application_code found = { frames->len, NULL };

	/* A script's frame wins over the native modules that it calls. */
	for (size_t i = 0; i < frames->len; i++) {
		const struct frame *frame = resolver__at(resolver, frames->items[i]);
		bool is_script = frame->map && frame->map->dso->kind == DSO_SCRIPT;

		if ((is_script || found.index == frames->len) && frame__is_application(frame)) {
			found.index = i;
			if (is_script)
				return found;
		}
	}
	if (found.index && found.index < frames->len)
		found.jumped = find_jumper(resolver__at(resolver, frames->items[found.index]),
					   resolver__at(resolver, frames->items[found.index - 1]));
	return found;
}

char *frame__describe(const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);
	const char *binary = frame->map ? frame->map->dso->short_name : "unknown";

	if (symbol)
		return xstrdup(symbol->name);
	return xasprintf(*binary == '[' ? "%s" : "[%s]", binary);
}
