#include "model/runtime/java/hotspot.h"

#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/dso-lookup.h"
#include "model/runtime/java/walker.h"

enum jvm_state {
	JVM_STARTING,
	JVM_READ,
	JVM_REFUSED
};

struct jvm {
	enum jvm_state state;
	u64 library_address; /* in libjvm's code */
	struct java_walker walker;
};

struct hotspot {
	struct live_runtime runtime;
	struct frame_names *names;
	bool is_launched, has_warned;
	VEC(struct jvm *) jvms;
};

static struct jvm **find_jvm(const struct hotspot *hotspot, s32 pid)
{
	vec_for_each(jvm, &hotspot->jvms) {
		if ((*jvm)->walker.vm.memory.pid == pid)
			return jvm;
	}
	return NULL;
}

static void forget(struct live_runtime *runtime, s32 pid)
{
	struct hotspot *hotspot = container_of(runtime, struct hotspot, runtime);
	struct jvm **jvm = find_jvm(hotspot, pid);

	if (!jvm)
		return;
	code_cache__free(&(*jvm)->walker.cache);
	method_table__free(&(*jvm)->walker.methods);
	free(*jvm);
	*jvm = hotspot->jvms.items[--hotspot->jvms.len];
}

static bool note_code(struct live_runtime *runtime, const struct mmap_record *mmap)
{
	struct hotspot *hotspot = container_of(runtime, struct hotspot, runtime);
	struct jvm *jvm;

	if (!str_starts_with(path_basename(mmap->path), "libjvm.so"))
		return false;
	if (find_jvm(hotspot, mmap->pid))
		return true;
	jvm = xcalloc(1, sizeof(*jvm));
	jvm->library_address = mmap->start;
	jvm->walker = (struct java_walker){ .code.cross = java_walker__cross,
					    .vm.memory.pid = mmap->pid,
					    .names = hotspot->names };
	vec_push(&hotspot->jvms, jvm);
	return true;
}

/* Where the process has it; or 0. */
static u64 address_of(const struct jvm *jvm, const struct address_space *space, const char *name)
{
	const struct span *span = space__find(space, jvm->library_address);
	const struct symtab_entry *symbol;
	u64 linked;

	if (!span || !dso__link_address(span->map->dso,
					map__dso_address(span->map, jvm->library_address), &linked))
		return 0;
	symbol = symtab__find_name(&span->map->dso->symbols, name);
	return symbol ? symbol->start + jvm->library_address - linked : 0;
}

/* Without this flag, the compilers note where inlined code lies only at its calls and loop ends. */
static void ask_for_all_scopes(struct vm *vm)
{
	bool is_default = false;
	u64 flag = vm__find_flag(vm, "DebugNonSafepoints", &is_default);

	if (flag && is_default)
		remote__write_byte(&vm->memory, flag, true);
}

/* The VM fills its tables in as it is loaded, and has done so once it has mapped code of its own.
 */
static bool has_generated_code(const struct address_space *space)
{
	space__for_each_in(span, space, 0, ~0ULL) {
		if (span->map->dso->kind == DSO_JIT)
			return true;
	}
	return false;
}

static struct error *read_vm(const struct hotspot *hotspot, struct jvm *jvm,
			     const struct machine *machine, const struct address_space *space)
{
	u64 fields = address_of(jvm, space, "gHotSpotVMStructs"),
	    types = address_of(jvm, space, "gHotSpotVMTypes");

	if (!machine->isa || !machine->isa->hotspot)
		return error__new("Java's frames are not known for this processor");
	if (!fields || !types)
		return error__new("its libjvm is not HotSpot's, or cannot be read");
	TRY(vm__read_layout(&jvm->walker.vm, fields, types));
	if (hotspot->is_launched)
		ask_for_all_scopes(&jvm->walker.vm);
	return NULL;
}

static void refuse(struct hotspot *hotspot, struct jvm *jvm, struct error *why)
{
	jvm->state = JVM_REFUSED;
	if (why->code == EPERM)
		why = error__remedy(why, "run perf as root, or let it launch the program");
	if (hotspot->has_warned)
		error__free(why);
	else
		error__warn(error__context(why, "process %d gets no Java frames",
					   jvm->walker.vm.memory.pid));
	hotspot->has_warned = true;
}

/* The stub that calls Java is made after the heaps, and before any Java code runs. */
static bool is_running(struct java_walker *walker)
{
	if (walker->cache.heaps.len)
		return true;
	walker->vm.memory.failure = 0;
	walker->call_stub_return = vm__get(&walker->vm, 0, VM_CALL_STUB_RETURN);
	return walker->call_stub_return && code_cache__open(&walker->cache, &walker->vm);
}

static struct foreign_code *code_of(struct live_runtime *runtime, const struct machine *machine,
				    const struct address_space *space, const struct sample *sample)
{
	struct hotspot *hotspot = container_of(runtime, struct hotspot, runtime);
	struct jvm **found = find_jvm(hotspot, sample->pid), *jvm = found ? *found : NULL;

	if (jvm && jvm->state == JVM_STARTING && has_generated_code(space)) {
		struct error *error = read_vm(hotspot, jvm, machine, space);

		jvm->state = JVM_READ;
		if (error)
			refuse(hotspot, jvm, error);
	}
	if (!jvm || jvm->state != JVM_READ || !is_running(&jvm->walker))
		return NULL;
	jvm->walker.vm.now = sample->time;
	return &jvm->walker.code;
}

static void free_hotspot(struct live_runtime *runtime)
{
	struct hotspot *hotspot = container_of(runtime, struct hotspot, runtime);

	while (hotspot->jvms.len)
		forget(runtime, hotspot->jvms.items[0]->walker.vm.memory.pid);
	vec_free(&hotspot->jvms);
	free(hotspot);
}

struct live_runtime *hotspot__new(struct frame_names *names, bool is_launched)
{
	struct hotspot *hotspot = xcalloc(1, sizeof(*hotspot));

	*hotspot = (struct hotspot){ { forget, free_hotspot, note_code, .code_of = code_of },
				     names,
				     .is_launched = is_launched };
	return &hotspot->runtime;
}
