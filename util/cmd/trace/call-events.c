#include "cmd/trace/call-events.h"

#include "base/file.h"
#include "capture/diagnose.h"
#include "cmd/trace/kernel-filter.h"
#include "format/event/tracefs.h"

/* Each costs a descriptor for each CPU and thread, and a little time at each fork and switch. */
#define MOST_TEXT_EVENTS 24
#define MOST_TEXT_DESCRIPTORS 4096

/* The most used first. */
static const char calls_with_strings[] =
	"openat execve newfstatat statx access readlink open unlink unlinkat faccessat2 readlinkat "
	"mkdir rename renameat2 chdir openat2 faccessat rmdir mkdirat renameat statfs symlinkat "
	"fchmodat linkat stat lstat execveat creat chmod chown lchown fchownat fchmodat2 link "
	"symlink truncate utimensat mknod mknodat chroot mount umount2 pivot_root memfd_create "
	"inotify_add_watch getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr "
	"llistxattr removexattr lremovexattr fremovexattr name_to_handle_at mq_open mq_unlink";

static struct evsel *add_event(struct call_events *events, const struct trace_options *options,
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
		.sample_regs_user = events->syscalls->host->register_mask,
		.read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST,
		.sample_id_all = 1,
		.disabled = 1,
		.inherit =
			trace_options__inherit(options) && !target__is_cpu_wide(&options->target),
		.use_clockid = 1,
		.clockid = TRACE_CLOCK,
	};
	struct evsel *evsel = evlist__add(&events->evlist, &attr, name);

	/* Limited to user space it would open, and never fire. */
	evsel->privilege_given = true;
	return evsel;
}

static struct error *add_named_event(struct call_events *events,
				     const struct trace_options *options, const char *system,
				     const char *event, u64 *id)
{
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };

	TRY(tracefs_find_events(system, event, &found));
	*id = found.items[0].id;
	add_event(events, options, found.items[0].name, *id);
	return NULL;
}

/* The fields that all tracepoints start with differ among kernels. */
static struct error *find_field(const struct call_events *events, const char *event,
				const char *field, u32 *offset)
{
	autofree char *format =
		file_read_value("%s/events/%s/format", events->syscalls->tracefs, event);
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

static void add_text_events(struct call_events *events, const struct trace_options *options)
{
	size_t descriptors_each = options->target.cpus.len * options->target.threads.len;
	size_t left = MIN(MAX(MOST_TEXT_DESCRIPTORS / descriptors_each, 1), MOST_TEXT_EVENTS);
	__cleanup(str_vec__free) str_vec names = text_pieces(calls_with_strings, " ");

	for (size_t i = 0; i < names.len && left; i++) {
		struct syscall *syscall = find_native(events->syscalls, names.items[i]);
		autofree char *name = xasprintf("syscalls:sys_enter_%s", names.items[i]);
		u64 id;

		if (!syscall || !(syscall->is_selected ||
				  (events->names_descriptors && syscall->role == ROLE_OPEN)))
			continue;
		id = syscall_table__signature(events->syscalls, syscall)->tracepoint_id;
		if (!id)
			continue;
		add_event(events, options, name, id)->filter = kernel_filter__for_tasks(options);
		hashmap__put(&events->syscall_by_tracepoint, id, 0, syscall->index);
		left--;
	}
}

static struct error *add_exec_event(struct call_events *events, const struct trace_options *options)
{
	struct syscall *execve = find_native(events->syscalls, "execve");
	const struct privileges privileges = privileges_of_self();

	/* Unlike those of system calls, its data is for the privileged. */
	if (!privileges.perfmon && privileges.paranoid_level > PARANOID_RAW_TRACEPOINTS)
		return NULL;
	if (!execve->is_selected ||
	    syscall_table__signature(events->syscalls, execve)->tracepoint_id)
		return NULL;
	TRY(add_named_event(events, options, "sched", "sched_process_exec", &events->exec_id));
	return find_field(events, "sched/sched_process_exec", "filename",
			  &events->exec_path_offset);
}

struct error *call_events__init(struct call_events *events, struct syscall_table *syscalls,
				const struct trace_options *options)
{
	struct perf_event_attr *tracker;

	*events = (struct call_events){ .syscalls = syscalls };
	TRY(tracefs_find(&syscalls->tracefs));
	TRY(add_named_event(events, options, "raw_syscalls", "sys_enter", &events->entry_id));
	TRY(add_named_event(events, options, "raw_syscalls", "sys_exit", &events->exit_id));
	TRY(find_field(events, "raw_syscalls/sys_enter", "id", &events->number_offset));
	tracker = &evlist__at(&events->evlist, 0)->attr;
	tracker->comm = tracker->comm_exec = tracker->task = 1;
	events->names_descriptors = !options->summary_only &&
				    trace_options__see_whole_processes(options) &&
				    selects_descriptors(syscalls);
	evlist__for_each(evsel, &events->evlist)
		evsel->filter = kernel_filter__for_calls(
			options, syscalls, events->names_descriptors, &events->hidden_compat);
	if (options->summary_only)
		return NULL;
	add_text_events(events, options);
	return add_exec_event(events, options);
}

static bool decode_call(const struct call_events *events, const struct sampled_registers *registers,
			struct call_hit *hit)
{
	const struct host_syscalls *host = events->syscalls->host;
	size_t nr_words = 1 + (hit->kind == HIT_ENTRY ? MOST_ARGUMENTS : 1);
	const unaligned_u64 *words = (const void *)(hit->raw + events->number_offset);

	if (events->number_offset + nr_words * sizeof(u64) > hit->raw_size)
		return false;
	hit->number = (s32)words[0];
	hit->arguments = words + 1;
	if (registers->abi == PERF_SAMPLE_REGS_ABI_32 ||
	    (hit->kind == HIT_ENTRY && registers->values && host->is_compat_call &&
	     host->is_compat_call(registers->values, hit->arguments)))
		hit->abi = SYSCALL_COMPAT;
	return true;
}

bool call_events__decode(const struct call_events *events, const struct record_header *record,
			 struct call_hit *hit)
{
	struct sample_details details;
	struct sample sample;
	u32 index;
	u16 id;

	if (!sample__decode(call_events__layout(events), record, &sample, &details) ||
	    details.raw_size < sizeof(id))
		return false;
	*hit = (struct call_hit){ .pid = sample.pid,
				  .tid = sample.tid,
				  .cpu = sample.cpu,
				  .time = sample.time,
				  .raw = details.raw,
				  .raw_size = details.raw_size };
	memcpy(&id, details.raw, sizeof(id));
	if (id == events->entry_id || id == events->exit_id) {
		hit->kind = id == events->entry_id ? HIT_ENTRY : HIT_EXIT;
		return decode_call(events, &details.user_regs, hit);
	}
	index = hashmap__get(&events->syscall_by_tracepoint, id, 0);
	hit->kind = index == NO_ID ? HIT_EXEC_PATH : HIT_TEXTS;
	hit->syscall = index == NO_ID ? NULL : events->syscalls->all.items[index];
	return index != NO_ID || id == events->exec_id;
}

/* The field at @offset holds the string's own offset and size. One that was unreadable has none. */
static void copy_text(const struct call_hit *hit, u32 offset, struct call *call,
		      unsigned int argument)
{
	u32 place = offset + sizeof(u32) <= hit->raw_size ? load_u32(hit->raw + offset) : 0;
	u32 start = place & UINT16_MAX, size = place >> 16;

	if (size && start + size <= hit->raw_size)
		call__set_text(call, argument, hit->raw + start, strnlen(hit->raw + start, size));
}

void call_events__copy_texts(const struct call_events *events, const struct call_hit *hit,
			     struct call *call)
{
	if (hit->kind == HIT_EXEC_PATH) {
		copy_text(hit, events->exec_path_offset, call, 0);
		return;
	}
	for (unsigned int i = 0; i < hit->syscall->signature->nr_parameters; i++) {
		u16 offset = hit->syscall->signature->parameters[i].text_offset;

		if (offset)
			copy_text(hit, offset, call, i);
	}
}

void call_events__free(struct call_events *events)
{
	evlist__free(&events->evlist);
	strbuf__free(&events->hidden_compat);
	hashmap__free(&events->syscall_by_tracepoint);
}
