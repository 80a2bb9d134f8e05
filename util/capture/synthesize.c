#include "capture/synthesize.h"

#include <fts.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/process-maps.h"
#include "format/event/cgroup.h"
#include "format/event/target.h"

/* Where /proc/iomem hides the kernel's size. Readers take the true end from its symbols. */
#define USUAL_KERNEL_TEXT_SIZE (64ULL << 20)

static void end_record(const struct synthesizer *synthesizer, size_t start)
{
	sample_layout__add_trailer(synthesizer->layout, &(struct sample){ 0 }, synthesizer->out);
	record__end(synthesizer->out, start);
}

static void add_mmap(const struct synthesizer *synthesizer, u32 type, u8 cpumode,
		     struct mmap_record *mmap)
{
	bool is_code = mmap->protection & PROT_EXEC;

	if (synthesizer->identify && is_code)
		synthesizer->identify(synthesizer->context, cpumode, mmap);
	if (synthesizer->with_inodes)
		mmap->build_id = (struct build_id){ 0 };
	end_record(synthesizer,
		   record__begin_mmap(synthesizer->out, type,
				      cpumode | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA), mmap));
}

void synthesize_mapping(const struct synthesizer *synthesizer, struct mmap_record *mmap)
{
	add_mmap(synthesizer, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, mmap);
}

void synthesize_comm(const struct synthesizer *synthesizer, int pid, int tid, const char *name)
{
	end_record(synthesizer, record__begin_comm(synthesizer->out,
						   &(struct comm_record){ pid, tid, name, false }));
}

void synthesize_namespaces(const struct synthesizer *synthesizer, int pid, int tid)
{
	/* In the order of the kernel's record. */
	static const char *const kinds[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	struct strbuf *out = synthesizer->out;
	size_t start = record__begin(out, PERF_RECORD_NAMESPACES, 0);

	strbuf__add_u32(out, (u32)pid);
	strbuf__add_u32(out, (u32)tid);
	strbuf__add_u64(out, ARRAY_SIZE(kinds));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		autofree char *path = xasprintf("/proc/%d/task/%d/ns/%s", pid, tid, kinds[i]);
		struct stat status;
		bool exists = stat(path, &status) == 0;

		strbuf__add_u64(out, exists ? status.st_dev : 0);
		strbuf__add_u64(out, exists ? status.st_ino : 0);
	}
	end_record(synthesizer, start);
}

/* A cgroup's id is the inode number of its folder, in every kernel that can sample it. */
void synthesize_cgroups(const struct synthesizer *synthesizer)
{
	autofree char *root = cgroup_mount_point();
	const int how = FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV;
	FTS *tree = root ? fts_open((char *[]){ root, NULL }, how, NULL) : NULL;
	const FTSENT *entry;

	while (tree && (entry = fts_read(tree))) {
		size_t start;

		if (entry->fts_info != FTS_D)
			continue;
		start = record__begin(synthesizer->out, PERF_RECORD_CGROUP, 0);
		strbuf__add_u64(synthesizer->out, entry->fts_ino);
		record__add_string(synthesizer->out,
				   entry->fts_level ? entry->fts_path + strlen(root) : "/",
				   sizeof(u64));
		end_record(synthesizer, start);
	}
	if (tree)
		fts_close(tree);
}

/* Returns false if there are none, as for a main thread that has exited before the others. */
static bool add_maps(const struct synthesizer *synthesizer, int pid, int tid)
{
	__cleanup(process_maps__free) struct process_maps maps = { 0 };

	if (!process_maps__read(&maps, pid, tid))
		return false;
	vec_for_each(mmap, &maps.mappings) {
		if (mmap->protection & PROT_EXEC || synthesizer->with_data_maps)
			synthesize_mapping(synthesizer, mmap);
	}
	return true;
}

static void add_thread(const struct synthesizer *synthesizer, int pid, int tid)
{
	autofree char *name = file_read_value("/proc/%d/task/%d/comm", pid, tid);
	int parent = tid == pid ? thread_status_number(pid, "PPid") : pid;
	struct task_record task = { pid, parent, tid, parent, 0 };

	if (!name)
		return;
	end_record(synthesizer, record__begin_task(synthesizer->out, PERF_RECORD_FORK,
						   PERF_RECORD_MISC_FORK_EXEC, &task));
	synthesize_comm(synthesizer, pid, tid, name);
	if (synthesizer->with_namespaces)
		synthesize_namespaces(synthesizer, pid, tid);
}

void synthesize_exit(const struct synthesizer *synthesizer, int pid, int tid)
{
	struct task_record task = { pid, pid, tid, tid, 0 };

	end_record(synthesizer, record__begin_task(synthesizer->out, PERF_RECORD_EXIT, 0, &task));
}

void synthesize_process(const struct synthesizer *synthesizer, int pid)
{
	autovec int_vec tids = { 0 };
	bool has_maps = synthesizer->without_maps;

	process_threads(pid, &tids);
	add_thread(synthesizer, pid, pid);
	vec_for_each(tid, &tids) {
		has_maps = has_maps || add_maps(synthesizer, pid, *tid);
		if (*tid != pid)
			add_thread(synthesizer, pid, *tid);
	}
}

static u64 kernel_text_size(void)
{
	autofree char *regions = file_read_value("/proc/iomem");
	char *rest = regions;
	const char *line;

	while ((line = text_next_line(&rest))) {
		u64 first = 0, last = 0;

		if (str_ends_with(line, ": Kernel code") &&
		    scan_hex_field(scan_hex_field(line, &first, '-'), &last, ' ') && last > first)
			return last - first + 1;
	}
	return USUAL_KERNEL_TEXT_SIZE;
}

/* @listing is modules.dep, whose lines start "kernel/fs/some-name.ko.xz:". */
static char *module_path(const char *listing, const char *folder, const char *name)
{
	for (const char *line = listing; line && *line;
	     line += strcspn(line, "\n"), line += *line != '\0') {
		size_t length = strcspn(line, ":\n");
		const char *slash = memrchr(line, '/', length);
		const char *base = slash ? slash + 1 : line;
		size_t same = 0;

		while (name[same] &&
		       (base[same] == name[same] || (base[same] == '-' && name[same] == '_')))
			same++;
		if (!name[same] && str_starts_with(base + same, ".ko"))
			return xasprintf("%s/%.*s", folder, (int)length, line);
	}
	return xasprintf("[%s]", name);
}

struct module {
	char *name;
	u64 start, size;
};
typedef VEC(struct module) module_vec;

static int compare_modules(const void *a, const void *b)
{
	return COMPARE(((const struct module *)a)->start, ((const struct module *)b)->start);
}

/* By address. Each line is "NAME SIZE USERS DEPENDENCIES STATE ADDRESS". */
static void read_modules(module_vec *modules)
{
	autofree char *text = file_read_value("/proc/modules");
	char *rest = text;
	const char *line;

	while ((line = text_next_line(&rest))) {
		struct module module;
		__cleanup(str_vec__free) str_vec fields = text_pieces(line, " ");

		if (fields.len < 6 || !parse_u64(fields.items[1], &module.size) ||
		    !parse_u64(fields.items[5], &module.start) || !module.start)
			continue;
		module.name = xstrdup(fields.items[0]);
		vec_push(modules, module);
	}
	vec_sort(modules, compare_modules);
	/* From Linux 6.4 the address is the code's, but the size includes data that lies apart. */
	for (size_t i = 1; i < modules->len; i++) {
		struct module *lower = &modules->items[i - 1];

		lower->size = MIN(lower->size, modules->items[i].start - lower->start);
	}
}

static void add_modules(const struct synthesizer *synthesizer)
{
	autovec module_vec modules = { 0 };
	autofree char *listing = NULL;
	autofree char *folder = xasprintf("/lib/modules/%s", host_system()->release);

	read_modules(&modules);
	listing = modules.len ? file_read_value("%s/modules.dep", folder) : NULL;
	vec_for_each(module, &modules) {
		autofree char *name = module->name;
		autofree char *path = module_path(listing, folder, name);
		struct mmap_record mmap = { .pid = -1,
					    .start = module->start,
					    .length = module->size,
					    .build_id = build_id__of_running_module(name),
					    .protection = PROT_EXEC,
					    .path = path };

		add_mmap(synthesizer, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &mmap);
	}
}

void synthesize_kernel(const struct synthesizer *synthesizer, const char *symbol, u64 text_address)
{
	autofree char *path = xasprintf("[kernel.kallsyms]%s", symbol);
	struct mmap_record image = {
		.pid = -1,
		.start = text_address,
		.length = text_address ? kernel_text_size() : 0,
		.file_offset = text_address,
		.build_id = build_id__of_running_kernel(),
		.protection = PROT_EXEC,
		.path = path,
	};

	add_mmap(synthesizer, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &image);
	add_modules(synthesizer);
}
