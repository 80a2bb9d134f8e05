#include "model/machine/mappings.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/file-id.h"
#include "binary/symbol/given-names.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/symbol-lists.h"
#include "binary/symbol/vdso.h"
#include "format/abi/heap-events.h"
#include "model/machine/jit.h"
#include "model/machine/moved-text.h"

#define HOST_KERNEL "[kernel.kallsyms]"
#define GUEST_KERNEL "[guest.kernel.kallsyms]"
#define GUEST_KERNEL_PREFIX "[guest.kernel.kallsyms"
#define MINOR_BITS 20
#define MEMFD_PREFIX "/memfd:"
#define ENTRY_TRAMPOLINE "__entry_SYSCALL_64_trampoline"

/* What tells one DSO from another. */
struct dso_identity {
	enum dso_kind kind;
	bool is_guest;
	const char *path;
	const char *short_name;
	struct build_id build_id;
	u64 inode, inode_generation;
	u64 load_address;
	struct build_id file_id;
	s32 pid; /* of a JIT */
	bool has_recorded_names;
	u64 size;	       /* of DSO_KERNEL_CODE */
	u64 other_code_offset; /* plus one, for a second layout of one build at one path */
};

static bool is_module_path(const char *path)
{
	const char *suffix = strstr(path_basename(path), ".ko");

	return suffix && (!suffix[3] || suffix[3] == '.');
}

void machine__add_build_id(struct machine *machine, const struct build_id_record *entry)
{
	const char *path = entry->path;
	u32 index;

	/* A kernel whose vmlinux was found is listed under that file's path. */
	if (entry->cpumode == PERF_RECORD_MISC_KERNEL && path[0] != '[' && !is_module_path(path))
		path = HOST_KERNEL;
	else if (entry->cpumode == PERF_RECORD_MISC_GUEST_KERNEL && !is_module_path(path))
		path = GUEST_KERNEL;
	machine->lists_file_ids |= file_id__is_listed_name(path);
	index = intern__add_str(&machine->listed_paths, path);
	vec_extend_to(&machine->listed_ids, index + 1, 0);
	/* In a stream a later entry is about later mappings. In the header the first one counts. */
	if (machine->maps.len > machine->nr_earlier_maps ||
	    !machine->listed_ids.items[index].size || file_id__is_lost(&entry->build_id))
		machine->listed_ids.items[index] = entry->build_id;
}

struct build_id machine__listed_id(const struct machine *machine, const char *name)
{
	u32 index = intern__find(&machine->listed_paths, name, strlen(name));

	return index == NO_ID ? (struct build_id){ 0 } : machine->listed_ids.items[index];
}

static struct dso *find_or_add_dso(struct machine *machine, struct dso_identity *identity)
{
	bool is_placed = identity->kind >= DSO_KERNEL;
	struct strbuf *key = &machine->dso_key;
	struct dso *dso;

	if (!identity->build_id.size && !identity->file_id.size)
		identity->build_id = machine__listed_id(machine, identity->path);
	if (identity->build_id.size)
		identity->inode = identity->inode_generation = 0;
	strbuf__clear(key);
	strbuf__add_u32(key,
			identity->kind * 4 + identity->has_recorded_names * 2 + identity->is_guest);
	strbuf__add(key, identity->build_id.bytes, sizeof(identity->build_id.bytes));
	if (machine->piece)
		strbuf__add(key, identity->file_id.bytes, sizeof(identity->file_id.bytes));
	strbuf__add_u64(key, identity->inode);
	strbuf__add_u64(key, identity->inode_generation);
	strbuf__add_u64(key, is_placed ? identity->load_address : identity->other_code_offset);
	strbuf__add(key, identity->path, strlen(identity->path) + 1);
	strbuf__add_str(key, identity->short_name);
	dso = dso_store__find(machine->store, key);
	if (dso)
		return dso;

	dso = dso_store__add(machine->store, key, identity->kind, identity->path,
			     identity->short_name, machine->options);
	dso->is_guest = identity->is_guest;
	dso->is_listed =
		intern__find(&machine->listed_paths, dso->path, strlen(dso->path)) != NO_ID;
	dso->build_id = identity->build_id;
	dso->inode = identity->inode;
	dso->inode_generation = identity->inode_generation;
	dso->load_address = identity->load_address;
	dso->file_id = identity->file_id;
	dso->pid = identity->pid;
	dso->size = identity->size;
	dso->has_recorded_names = identity->has_recorded_names;
	if (dso->kind == DSO_FILE)
		dso->language = language__of_binary(dso->short_name);
	return dso;
}

struct dso *machine__add_described_dso(struct machine *machine, enum dso_kind kind,
				       const char *path, const struct build_id *build_id)
{
	struct dso *dso = dso_store__add(machine->store, NULL, kind, path, path_basename(path),
					 machine->options);

	if (build_id)
		dso->build_id = *build_id;
	dso->has_link_addresses = dso->is_named_elsewhere = true;
	return dso;
}

/* Once a worker has asked for its symbols, what the recording says of a DSO is fixed. */
static bool may_describe(struct machine *machine, const struct dso *dso)
{
	if (dso->id < machine->nr_published_dsos && !dso__was_requested(dso) &&
	    machine->await_readers)
		machine->await_readers(machine);
	return !dso__was_requested(dso);
}

/* The record's name is "[kernel.kallsyms]_text", and its offset that symbol's run-time address. */
static void map_kernel_image(struct machine *machine, struct kernel *kernel,
			     const struct mmap_record *mmap)
{
	bool is_guest = kernel == &machine->guest;
	const char *name = is_guest ? GUEST_KERNEL : HOST_KERNEL;
	const char *bracket = strchr(mmap->path, ']');
	struct dso_identity identity = { DSO_KERNEL,	 is_guest,
					 name,		 name,
					 mmap->build_id, .load_address = mmap->file_offset };
	struct dso *dso = find_or_add_dso(machine, &identity);
	/* A recorder that may not see kernel addresses writes zeroes. */
	u64 length = mmap->start || mmap->length ? mmap->length : ~0ULL;

	if (!dso->reference_symbol && bracket && bracket[1] && may_describe(machine, dso))
		dso->reference_symbol = arena__strdup(&dso->own_names, bracket + 1);
	kernel->image =
		machine__add_map(machine, &kernel->space, mmap->start, length, mmap->start, dso);
	/* It nearly always has samples, and a long list. Another kernel's may be a download. */
	if (machine->wants_symbols && !is_guest && dso->build_id.size && dso->reference_symbol &&
	    machine->options->is_from_this_kernel)
		dso__prefetch(dso);
}

/*
 * From Linux 6.4 a module's size sums parts that lie apart, so recorders may give ranges that
 * overlap. Its code is in one piece, and ends before other code starts. Returns the length left.
 */
static u64 make_room_for_module(struct machine *machine, struct kernel *kernel, u64 start,
				u64 length)
{
	const struct span *below = space__find(kernel->space, start);

	if (below && below->map->dso->kind == DSO_MODULE && below->start < start)
		space__map(&kernel->space, start, below->end, NULL, &machine->latest_version);
	space__for_each_in(span, kernel->space, start, ~0ULL) {
		if (span->map->start > start)
			return MIN(length, span->start - start);
	}
	return length;
}

static void map_module(struct machine *machine, struct kernel *kernel,
		       const struct mmap_record *mmap)
{
	const char *base = path_basename(mmap->path);
	const char *suffix = strstr(base, ".ko");
	autofree char *name = is_module_path(base) && base[0] != '[' ?
				      xasprintf("[%.*s]", (int)(suffix - base), base) :
				      xstrdup(base);
	struct dso_identity identity = { DSO_MODULE,	 kernel == &machine->guest,
					 mmap->path,	 name,
					 mmap->build_id, .load_address = mmap->start };
	u64 length = make_room_for_module(machine, kernel, mmap->start, mmap->length);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	machine__add_map(machine, &kernel->space, mmap->start, length, 0,
			 find_or_add_dso(machine, &identity));
}

static void map_in_kernel(struct machine *machine, struct kernel *kernel,
			  const struct mmap_record *mmap)
{
	if (str_starts_with(mmap->path, HOST_KERNEL) ||
	    str_starts_with(mmap->path, GUEST_KERNEL_PREFIX))
		map_kernel_image(machine, kernel, mmap);
	else if (mmap->path[0] == '/' || mmap->path[0] == '[')
		map_module(machine, kernel, mmap);
	else if (kernel->image && str_equal(mmap->path, ENTRY_TRAMPOLINE))
		machine__add_map(machine, &kernel->space, mmap->start, mmap->length,
				 mmap->file_offset, kernel->image->dso);
}

bool mmap__is_anonymous(const struct mmap_record *mmap)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[stack",
						"/SYSV",  "[heap]",    "[anon" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (str_starts_with(mmap->path, prefixes[i]))
			return true;
	}
	/* .NET and Erlang map their code twice, through a file in memory. */
	if (str_starts_with(mmap->path, MEMFD_PREFIX) && mmap->flags & MAP_SHARED)
		return !mmap->build_id.size;
	return mmap->flags & MAP_HUGETLB && !mmap->build_id.size;
}

static struct dso *add_jit_dso(struct machine *machine, s32 pid, struct dso_identity identity)
{
	autofree char *name = xasprintf("[JIT] tid %d", pid);

	identity.kind = DSO_JIT;
	identity.short_name = identity.short_name ?: name;
	identity.pid = pid;
	return find_or_add_dso(machine, &identity);
}

static struct dso *add_dso_at_map_path(struct machine *machine, s32 pid,
				       struct dso_identity identity)
{
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	identity.path = path;
	identity.file_id = machine__listed_id(machine, path);
	return add_jit_dso(machine, pid, identity);
}

static struct dso *jit_map_dso(struct machine *machine, s32 pid, const char *short_name)
{
	return add_dso_at_map_path(machine, pid, (struct dso_identity){ .short_name = short_name });
}

/* Each piece of a sequence names again what it needs. */
static u64 add_jit_function(struct machine *machine, struct dso *dso,
			    const struct symtab_entry *function)
{
	u64 key = hash_bytes(function->name, strlen(function->name)) + function->size;
	u32 index = machine->piece ? hashmap__add(&machine->jit_function_by_name, key, dso->id,
						  dso->symbols.len) :
				     NO_ID;

	if (index < dso->symbols.len)
		return dso->symbols.items[index].start;
	if (machine->await_readers)
		machine->await_readers(machine);
	return dso__add_jit_function(dso, function->name, function->size);
}

/* A jitdump says more, and so does a binary of the code that lies in it. */
void machine__map_jit_names(struct machine *machine, const struct lines_record *names)
{
	struct address_space **space =
		&threads__get(&machine->threads, names->pid, names->pid)->process->space;
	autofree char *lines = xstrdup(names->lines);
	autovec symtab functions = { 0 };
	struct dso *dso;

	if (machine__has_jitdump(machine, names->pid))
		return;
	dso = jit_map_dso(machine, names->pid, NULL);
	if (!dso->is_named_elsewhere && machine->await_readers)
		machine->await_readers(machine);
	if (!dso->is_named_elsewhere)
		dso->is_named_elsewhere = true;
	dso = add_dso_at_map_path(machine, names->pid,
				  (struct dso_identity){ .has_recorded_names = true });
	machine->has_recorded_names = true;
	jit_map__parse_in_order(lines, &functions);
	vec_for_each(function, &functions) {
		const struct span *below = space__find(*space, function->start);

		if (!below || below->map->dso->kind != DSO_FILE)
			machine__add_map(machine, space, function->start, function->size,
					 add_jit_function(machine, dso, function), dso);
	}
}

static void give_language(struct machine *machine, struct dso *jit, enum language language)
{
	if (language && jit->language != language && may_describe(machine, jit))
		jit->language = language;
}

/* /proc lists mappings by address, so a runtime may come after the code that it has made. */
static void note_runtime(struct machine *machine, const struct thread *thread,
			 enum language language)
{
	thread->process->language = language;
	space__for_each_in(span, thread->process->space, 0, ~0ULL) {
		if (span->map->dso->kind == DSO_JIT && span->map->dso->pid == thread->pid)
			give_language(machine, span->map->dso, language);
	}
}

static struct dso_identity file_identity(const struct machine *machine,
					 const struct mmap_record *mmap)
{
	struct dso_identity identity = { .kind = DSO_FILE,
					 .path = mmap->path,
					 .short_name = path_basename(mmap->path),
					 .build_id = mmap->build_id,
					 .inode = mmap->inode,
					 .inode_generation = mmap->inode_generation };

	if (str_starts_with(mmap->path, HEAP_HELPER_PATH))
		identity.short_name = HEAP_HELPER_NAME;
	if (machine->lists_file_ids && !mmap->build_id.size && mmap->inode) {
		autofree char *name =
			file_id__listed_name(mmap->path, mmap->inode, mmap->inode_generation);

		identity.file_id = machine__listed_id(machine, name);
	} else if (machine->lists_file_ids && mmap->build_id.size) {
		autofree char *name = file_id__twin_name(mmap->path, &mmap->build_id);

		identity.file_id = machine__listed_id(machine, name);
	}
	return identity;
}

/* The first mapping of its code, or until then the first of any kind. */
static void note_first_mapping(struct machine *machine, struct dso *dso,
			       const struct mmap_record *mmap)
{
	if (dso->code_size ||
	    (dso->id < machine->nr_published_dsos && !(mmap->protection & PROT_EXEC)) ||
	    !may_describe(machine, dso))
		return;
	dso->pid = mmap->pid;
	dso->device = makedev(mmap->major, mmap->minor);
	dso->mapped_at = machine->now == ~0ULL ? 0 : machine->now;
	if (mmap->protection & PROT_EXEC) {
		dso->code_offset = mmap->file_offset;
		dso->code_size = mmap->length;
		dso->code_address = mmap->start;
	}
}

/* A tool such as patchelf may have rewritten the file between two runs, and kept its build id. */
static bool has_other_layout(const struct dso *dso, const struct mmap_record *mmap)
{
	return dso->kind == DSO_FILE && dso->build_id.size && dso->pid != mmap->pid &&
	       dso->code_size == mmap->length && dso->code_offset != mmap->file_offset;
}

static void follow_jitdump(struct machine *machine, const struct thread *thread,
			   const struct mmap_record *mmap)
{
	s32 pid = thread->pid;
	struct dso_identity identity = file_identity(machine, mmap);
	size_t known = machine->store->dsos.len;
	struct dso *dso;

	identity.short_name = NULL;
	/* Each piece follows it anew, since its threads are new. */
	identity.other_code_offset = machine->piece;
	dso = add_jit_dso(machine, pid, identity);
	if (dso->id < known)
		return;
	note_first_mapping(machine, dso, mmap);
	give_language(machine, dso, thread->process->language);
	machine__follow_jitdump(machine, dso);
	jit_map_dso(machine, pid, NULL)->is_named_elsewhere = true;
}

static void map_jit_memory(struct machine *machine, struct thread *thread,
			   const struct mmap_record *mmap)
{
	bool is_memfd = str_starts_with(mmap->path, MEMFD_PREFIX);
	struct dso *dso =
		jit_map_dso(machine, thread->pid, is_memfd ? path_basename(mmap->path) : NULL);

	if (machine__has_jitdump(machine, thread->pid))
		dso->is_named_elsewhere = true;
	give_language(machine, dso, thread->process->language);
	machine__map_around_jit_code(machine, thread, mmap->start, mmap->length, dso);
}

/* Unless the recorder has checked, a JIT that lists code there knows better. */
static bool is_moved_text(struct machine *machine, const struct thread *thread,
			  const struct mmap_record *mmap)
{
	return space__has_text_moved_by(thread->process->space, mmap) &&
	       (mmap->flags & MAPPING_IS_MOVED_TEXT ||
		!dso__has_symbol_in(jit_map_dso(machine, thread->pid, NULL), mmap->start,
				    mmap->length));
}

static struct shared_memory shared_memory_of(const struct mmap_record *mmap, const struct dso *dso)
{
	u32 device = mmap->major << MINOR_BITS | mmap->minor;

	if (!(mmap->flags & MAP_SHARED) || (!device && dso->kind != DSO_FILE))
		return (struct shared_memory){ 0 };
	/* A build id takes the place of the device and the inode. */
	return (struct shared_memory){ device ?: UINT32_MAX, device ? mmap->inode : dso->id,
				       mmap->file_offset };
}

static void map_in_process(struct machine *machine, const struct mmap_record *mmap)
{
	struct thread *thread = threads__get(&machine->threads, mmap->pid, mmap->tid);
	struct dso_identity identity = file_identity(machine, mmap);
	bool is_code = mmap->protection & PROT_EXEC;
	bool is_anonymous = mmap__is_anonymous(mmap) && !identity.file_id.size;
	u64 offset_at_start = is_anonymous ? mmap->start : mmap->file_offset;
	struct dso *dso;

	if (is_anonymous && is_moved_text(machine, thread, mmap))
		return;
	if (is_anonymous && is_code) {
		map_jit_memory(machine, thread, mmap);
		return;
	}
	if (str_equal(mmap->path, VDSO_NAME)) {
		bool is_compat = mmap->start <= UINT32_MAX && !machine->options->has_32_bit_kernel;
		const char *name = is_compat ? VDSO32_NAME : VDSO_NAME;

		/* Some recorders give every vdso the 64-bit one's build id. */
		identity = (struct dso_identity){ DSO_VDSO, .path = name, .short_name = name,
						  .load_address = mmap->start };
		if (!is_compat)
			identity.build_id = mmap->build_id;
		offset_at_start = 0;
	} else if (is_anonymous || mmap->path[0] == '[') {
		identity = (struct dso_identity){ DSO_MEMORY, .path = identity.path,
						  .short_name = identity.short_name };
	} else if (jitdump__is_path(mmap->path)) {
		follow_jitdump(machine, thread, mmap);
		identity.kind = DSO_MEMORY;
	}
	dso = find_or_add_dso(machine, &identity);
	if (is_code && has_other_layout(dso, mmap)) {
		identity.other_code_offset = mmap->file_offset + 1;
		dso = find_or_add_dso(machine, &identity);
	}
	note_first_mapping(machine, dso, mmap);
	if (is_code && dso->language)
		note_runtime(machine, thread, dso->language);
	machine__add_shared_map(machine, &thread->process->space, mmap->start, mmap->length,
				offset_at_start, dso, shared_memory_of(mmap, dso));
}

static bool is_same_code(const struct map *map, const struct mmap_record *mmap)
{
	const struct dso *dso = map->dso;

	if (map__dso_address(map, mmap->start) != mmap->file_offset)
		return false;
	if (dso->build_id.size && mmap->build_id.size)
		return build_id__equal(&dso->build_id, &mmap->build_id);
	if (dso->inode && mmap->inode)
		return dso->inode == mmap->inode;
	return str_starts_with(mmap->path, dso->path);
}

/* For a file that was mapped at some time from now on: nothing else is named in its range. */
static void map_in_doubt(struct machine *machine, const struct mmap_record *mmap)
{
	struct address_space **space =
		&threads__get(&machine->threads, mmap->pid, mmap->tid)->process->space;
	u64 end = mmap->start + mmap->length;

	if (mmap->path[0] != '/' || mmap__is_anonymous(mmap))
		return;
	space__for_each_in(span, *space, mmap->start, end) {
		if (!is_same_code(span->map, mmap)) {
			space__map(space, mmap->start, end, NULL, &machine->latest_version);
			return;
		}
	}
}

/* All processes share it, but no other recording, whose functions have other addresses. */
static void map_runtime_frames(struct machine *machine, const struct mmap_record *mmap)
{
	struct dso **dso = &machine->runtime_dsos[runtime_of_address(mmap->start)];

	if (!*dso) {
		*dso = machine__add_described_dso(machine, DSO_SCRIPT, mmap->path, NULL);
		(*dso)->line_mask = LINES_OF_A_FUNCTION - 1;
	}
	jit_map_dso(machine, mmap->pid, NULL)->is_named_elsewhere = true;
	machine__add_map(machine,
			 &threads__get(&machine->threads, mmap->pid, mmap->tid)->process->space,
			 mmap->start, mmap->length, mmap->start % ADDRESSES_OF_A_RUNTIME, *dso);
}

void machine__name_function(struct machine *machine, const struct function_record *function)
{
	struct dso *dso = machine->runtime_dsos[runtime_of_address(function->start)];
	u64 start = dso ? function->start % ADDRESSES_OF_A_RUNTIME & ~dso->line_mask : 0;
	autofree char *label = xstrdup(function->label);
	char *path = label, *name = strsep(&path, "\t");

	if (dso && !dso__given_symbol(dso, start))
		dso__give_name(
			dso, start,
			&(struct given_name){ name, start, .file = path && *path ? path : NULL });
}

void machine__assume_guest_kernel(struct machine *machine)
{
	map_kernel_image(machine, &machine->guest, &(struct mmap_record){ .path = GUEST_KERNEL });
}

void machine__map(struct machine *machine, u8 cpumode, const struct mmap_record *mmap)
{
	if (cpumode == PERF_RECORD_MISC_KERNEL)
		map_in_kernel(machine, &machine->host, mmap);
	else if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		map_in_kernel(machine, &machine->guest, mmap);
	else if (runtime_of_address(mmap->start) < MOST_RUNTIMES)
		map_runtime_frames(machine, mmap);
	else if (mmap->flags & MAPPING_IN_DOUBT)
		map_in_doubt(machine, mmap);
	else if (cpumode != PERF_RECORD_MISC_GUEST_USER)
		map_in_process(machine, mmap);
}

void machine__map_kernel_code(struct machine *machine, const struct ksymbol_record *ksymbol)
{
	struct dso_identity identity = { DSO_KERNEL_CODE,
					 false,
					 ksymbol->name,
					 ksymbol->name,
					 .load_address = ksymbol->start,
					 .size = ksymbol->length };

	machine__add_map(machine, &machine->host.space, ksymbol->start, ksymbol->length, 0,
			 find_or_add_dso(machine, &identity));
}
