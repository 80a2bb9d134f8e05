/* From an MMAP record to a DSO and its place in an address space. */
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/machine.h"

#define HOST_KERNEL "[kernel.kallsyms]"
#define GUEST_KERNEL "[guest.kernel.kallsyms]"
#define GUEST_KERNEL_PREFIX "[guest.kernel.kallsyms"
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
	index = intern__add_str(&machine->listed_paths, path);
	vec_extend_to(&machine->listed_ids, index + 1, 0);
	machine->listed_ids.items[index] = entry->build_id;
}

static struct dso *find_or_add_dso(struct machine *machine, struct dso_identity *identity)
{
	u32 listed = intern__find(&machine->listed_paths, identity->path, strlen(identity->path));
	bool is_placed = identity->kind >= DSO_KERNEL;
	struct dso *dso;
	STRBUF(key);
	u32 index;

	if (!identity->build_id.size && listed != NO_ID)
		identity->build_id = machine->listed_ids.items[listed];
	if (identity->build_id.size)
		identity->inode = identity->inode_generation = 0;
	strbuf__add_u32(&key, identity->kind * 2 + identity->is_guest);
	strbuf__add(&key, identity->build_id.bytes, sizeof(identity->build_id.bytes));
	strbuf__add_u64(&key, identity->inode);
	strbuf__add_u64(&key, identity->inode_generation);
	strbuf__add_u64(&key,
			is_placed ? identity->load_address : identity->load_address > UINT32_MAX);
	strbuf__add_str(&key, identity->path);
	index = intern__add(&machine->dso_keys, key.data, key.len);
	if (index < machine->dsos.len)
		return machine->dsos.items[index];

	dso = dso__new(identity->kind, identity->path, identity->short_name, machine->options,
		       machine->pool);
	dso->id = index;
	dso->is_guest = identity->is_guest;
	dso->build_id = identity->build_id;
	dso->inode = identity->inode;
	dso->inode_generation = identity->inode_generation;
	dso->load_address = identity->load_address;
	vec_push(&machine->dsos, dso);
	return dso;
}

static const struct map *add_map(struct machine *machine, struct address_space **space, u64 start,
				 u64 length, u64 offset_at_start, struct dso *dso)
{
	u64 end = start + length < start ? ~0ULL : start + length;
	u64 key[] = { start, end, offset_at_start, dso->id };
	u32 index = intern__add(&machine->map_keys, key, sizeof(key));

	if (index == machine->maps.len) {
		struct map *map = arena__alloc(&machine->storage, sizeof(*map));

		*map = (struct map){ start, end, offset_at_start, dso, index };
		vec_push(&machine->maps, map);
	}
	space__map(space, start, end, machine->maps.items[index], ++machine->latest_version);
	return machine->maps.items[index];
}

/* The record's name is "[kernel.kallsyms]_text", and its offset the run-time address of that
 * symbol. */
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

	if (!dso->reference_symbol && !dso->requested && bracket && bracket[1])
		dso->reference_symbol = xstrdup(bracket + 1);
	kernel->image = add_map(machine, &kernel->space, mmap->start, length, mmap->start, dso);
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

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	add_map(machine, &kernel->space, mmap->start, mmap->length, 0,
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
		add_map(machine, &kernel->space, mmap->start, mmap->length, mmap->file_offset,
			kernel->image->dso);
}

static bool is_anonymous(const struct mmap_record *mmap)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[stack",
						"/SYSV",  "[heap]",    "[anon" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (str_starts_with(mmap->path, prefixes[i]))
			return true;
	}
	return mmap->flags & MAP_HUGETLB;
}

static void map_in_process(struct machine *machine, const struct mmap_record *mmap)
{
	struct thread *thread = threads__get(&machine->threads, mmap->pid, mmap->tid);
	struct dso_identity identity = { DSO_FILE,	 false,
					 mmap->path,	 path_basename(mmap->path),
					 mmap->build_id, .inode = 0 };
	u64 offset_at_start = mmap->file_offset;
	char jit_path[32], jit_name[32];

	if (is_anonymous(mmap)) {
		identity.kind = mmap->protection & PROT_EXEC ? DSO_JIT : DSO_MEMORY;
		offset_at_start = mmap->start;
	} else if (str_equal(mmap->path, "[vdso]")) {
		identity.kind = DSO_VDSO;
		identity.load_address = mmap->start;
		offset_at_start = 0;
	} else if (mmap->path[0] == '[') {
		identity.kind = DSO_MEMORY;
	} else {
		identity.inode = mmap->inode;
		identity.inode_generation = mmap->inode_generation;
	}
	if (identity.kind == DSO_JIT) {
		snprintf(jit_path, sizeof(jit_path), "/tmp/perf-%d.map", thread->pid);
		snprintf(jit_name, sizeof(jit_name), "[JIT] tid %d", thread->pid);
		identity.path = jit_path;
		identity.short_name = jit_name;
	}
	add_map(machine, &thread->process->space, mmap->start, mmap->length, offset_at_start,
		find_or_add_dso(machine, &identity));
}

void machine__map(struct machine *machine, u8 cpumode, const struct mmap_record *mmap)
{
	if (cpumode == PERF_RECORD_MISC_KERNEL)
		map_in_kernel(machine, &machine->host, mmap);
	else if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		map_in_kernel(machine, &machine->guest, mmap);
	else if (cpumode != PERF_RECORD_MISC_GUEST_USER)
		map_in_process(machine, mmap);
}

void machine__map_kernel_code(struct machine *machine, const struct ksymbol_record *ksymbol)
{
	struct dso_identity identity = { DSO_KERNEL_CODE, false, ksymbol->name, ksymbol->name,
					 .load_address = ksymbol->start };
	struct dso *dso = find_or_add_dso(machine, &identity);

	if (!dso->requested)
		dso->size = ksymbol->length;
	add_map(machine, &machine->host.space, ksymbol->start, ksymbol->length, 0, dso);
}
