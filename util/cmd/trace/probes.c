#include "cmd/trace/probes.h"

#include "base/file.h"
#include "capture/diagnose.h"
#include "cmd/trace/kernel-filter.h"
#include "format/event/tracefs.h"

/* Each costs a descriptor for each CPU and thread, and a little time at each fork and switch. */
#define MOST_TEXT_PROBES 24
#define MOST_TEXT_DESCRIPTORS 4096

/* The most used first. */
static const char calls_with_strings[] =
	"openat execve newfstatat statx access readlink open unlink unlinkat faccessat2 readlinkat "
	"mkdir rename renameat2 chdir openat2 faccessat rmdir mkdirat renameat statfs symlinkat "
	"fchmodat linkat stat lstat execveat creat chmod chown lchown fchownat fchmodat2 link "
	"symlink truncate utimensat mknod mknodat chroot mount umount2 pivot_root memfd_create "
	"inotify_add_watch getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr "
	"llistxattr removexattr lremovexattr fremovexattr name_to_handle_at mq_open mq_unlink";

static struct evsel *add_probe(struct probes *probes, const struct trace_options *options,
			       const char *name, u64 id)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = ATTR_SIZE,
		.config = id,
		.sample_period = 1,
		/* The tracepoint's own number leads its data, so no id is needed. */
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
			       PERF_SAMPLE_REGS_USER |
			       (options->entry_cpus.len ? PERF_SAMPLE_CPU : 0),
		.sample_regs_user = probes->syscalls->host->register_mask,
		.read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST,
		.sample_id_all = 1,
		.disabled = 1,
		.inherit =
			trace_options__inherit(options) && !target__is_cpu_wide(&options->target),
		.use_clockid = 1,
		.clockid = TRACE_CLOCK,
	};
	struct evsel *evsel = evlist__add(&probes->evlist, &attr, name);

	/* Limited to user space it would open, and never fire. */
	evsel->privilege_given = true;
	return evsel;
}

static struct error *add_named_probe(struct probes *probes, const struct trace_options *options,
				     const char *system, const char *event, u64 *id)
{
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };

	TRY(tracefs_find_events(system, event, &found));
	*id = found.items[0].id;
	add_probe(probes, options, found.items[0].name, *id);
	return NULL;
}

/* The fields that all tracepoints start with differ among kernels. */
static struct error *find_field(const struct probes *probes, const char *event, const char *field,
				u32 *offset)
{
	autofree char *format =
		file_read_value("%s/events/%s/format", probes->syscalls->tracefs, event);
	autofree char *lead = xasprintf(" %s;\toffset:", field);
	const char *found = format ? strstr(format, lead) : NULL;

	if (!found)
		return error__new("cannot find the field '%s' of the tracepoint %s", field, event);
	*offset = (u32)strtoul(found + strlen(lead), NULL, 10);
	return NULL;
}

static bool selects_descriptors(struct syscall_table *syscalls)
{
	vec_for_each(syscall, &syscalls->all) {
		if ((*syscall)->is_selected && (*syscall)->abi == SYSCALL_NATIVE &&
		    syscall_table__signature(syscalls, *syscall)->descriptors)
			return true;
	}
	return false;
}

static struct syscall *find_native(const struct syscall_table *syscalls, const char *name)
{
	vec_for_each(syscall, &syscalls->all) {
		if ((*syscall)->abi == SYSCALL_NATIVE && str_equal((*syscall)->name, name))
			return *syscall;
	}
	return NULL;
}

static void add_text_probes(struct probes *probes, const struct trace_options *options)
{
	size_t descriptors_each = options->target.cpus.len * options->target.threads.len;
	size_t left = MIN(MAX(MOST_TEXT_DESCRIPTORS / descriptors_each, 1), MOST_TEXT_PROBES);
	__cleanup(str_vec__free) str_vec names = { 0 };

	text_split(calls_with_strings, " ", &names);
	for (size_t i = 0; i < names.len && left; i++) {
		struct syscall *syscall = find_native(probes->syscalls, names.items[i]);
		autofree char *name = xasprintf("syscalls:sys_enter_%s", names.items[i]);
		u64 id;

		if (!syscall || !(syscall->is_selected ||
				  (probes->names_descriptors && syscall->role == ROLE_OPEN)))
			continue;
		id = syscall_table__signature(probes->syscalls, syscall)->tracepoint_id;
		if (!id)
			continue;
		add_probe(probes, options, name, id)->filter = kernel_filter__for_tasks(options);
		hashmap__put(&probes->syscall_by_tracepoint, id, 0, syscall->index);
		left--;
	}
}

static struct error *add_exec_probe(struct probes *probes, const struct trace_options *options)
{
	struct syscall *execve = find_native(probes->syscalls, "execve");
	const struct privileges privileges = privileges_of_self();

	/* Unlike those of system calls, its data is for the privileged. */
	if (!privileges.perfmon && privileges.paranoid_level > PARANOID_RAW_TRACEPOINTS)
		return NULL;
	if (!execve->is_selected ||
	    syscall_table__signature(probes->syscalls, execve)->tracepoint_id)
		return NULL;
	TRY(add_named_probe(probes, options, "sched", "sched_process_exec", &probes->exec_id));
	return find_field(probes, "sched/sched_process_exec", "filename",
			  &probes->exec_path_offset);
}

struct error *probes__init(struct probes *probes, struct syscall_table *syscalls,
			   const struct trace_options *options)
{
	struct perf_event_attr *tracker;

	*probes = (struct probes){ .syscalls = syscalls };
	TRY(tracefs_find(&syscalls->tracefs));
	TRY(add_named_probe(probes, options, "raw_syscalls", "sys_enter", &probes->entry_id));
	TRY(add_named_probe(probes, options, "raw_syscalls", "sys_exit", &probes->exit_id));
	TRY(find_field(probes, "raw_syscalls/sys_enter", "id", &probes->number_offset));
	tracker = &evlist__at(&probes->evlist, 0)->attr;
	tracker->comm = tracker->comm_exec = tracker->task = 1;
	probes->names_descriptors = !options->summary_only &&
				    trace_options__see_whole_processes(options) &&
				    selects_descriptors(syscalls);
	evlist__for_each(evsel, &probes->evlist)
		evsel->filter = kernel_filter__for_calls(
			options, syscalls, probes->names_descriptors, &probes->hidden_compat);
	if (options->summary_only)
		return NULL;
	add_text_probes(probes, options);
	return add_exec_probe(probes, options);
}

static bool decode_call(const struct probes *probes, const struct sampled_registers *registers,
			struct probe_hit *hit)
{
	const struct host_syscalls *host = probes->syscalls->host;
	size_t nr_words = 1 + (hit->kind == PROBE_ENTRY ? MOST_ARGUMENTS : 1);
	const unaligned_u64 *words = (const void *)(hit->raw + probes->number_offset);

	if (probes->number_offset + nr_words * sizeof(u64) > hit->raw_size)
		return false;
	hit->number = (s32)words[0];
	hit->arguments = words + 1;
	if (registers->abi == PERF_SAMPLE_REGS_ABI_32 ||
	    (hit->kind == PROBE_ENTRY && registers->values && host->is_compat_call &&
	     host->is_compat_call(registers->values, hit->arguments)))
		hit->abi = SYSCALL_COMPAT;
	return true;
}

bool probes__decode(const struct probes *probes, const struct record_header *record,
		    struct probe_hit *hit)
{
	struct sample_details details;
	struct sample sample;
	u32 index;
	u16 id;

	if (!sample__decode(probes__layout(probes), record, &sample, &details) ||
	    details.raw_size < sizeof(id))
		return false;
	*hit = (struct probe_hit){ .pid = sample.pid,
				   .tid = sample.tid,
				   .cpu = sample.cpu,
				   .time = sample.time,
				   .raw = details.raw,
				   .raw_size = details.raw_size };
	memcpy(&id, details.raw, sizeof(id));
	if (id == probes->entry_id || id == probes->exit_id) {
		hit->kind = id == probes->entry_id ? PROBE_ENTRY : PROBE_EXIT;
		return decode_call(probes, &details.user_regs, hit);
	}
	index = hashmap__get(&probes->syscall_by_tracepoint, id, 0);
	hit->kind = index == NO_ID ? PROBE_EXEC_PATH : PROBE_TEXTS;
	hit->syscall = index == NO_ID ? NULL : probes->syscalls->all.items[index];
	return index != NO_ID || id == probes->exec_id;
}

/* The field at @offset holds the string's own offset and size. One that was unreadable has none. */
static void copy_text(const struct probe_hit *hit, u32 offset, struct call *call,
		      unsigned int argument)
{
	u32 place = offset + sizeof(u32) <= hit->raw_size ? load_u32(hit->raw + offset) : 0;
	u32 start = place & UINT16_MAX, size = place >> 16;

	if (size && start + size <= hit->raw_size)
		call__set_text(call, argument, hit->raw + start, strnlen(hit->raw + start, size));
}

void probes__copy_texts(const struct probes *probes, const struct probe_hit *hit, struct call *call)
{
	if (hit->kind == PROBE_EXEC_PATH) {
		copy_text(hit, probes->exec_path_offset, call, 0);
		return;
	}
	for (unsigned int i = 0; i < hit->syscall->signature->nr_parameters; i++) {
		u16 offset = hit->syscall->signature->parameters[i].text_offset;

		if (offset)
			copy_text(hit, offset, call, i);
	}
}

void probes__free(struct probes *probes)
{
	evlist__free(&probes->evlist);
	strbuf__free(&probes->hidden_compat);
	hashmap__free(&probes->syscall_by_tracepoint);
}
