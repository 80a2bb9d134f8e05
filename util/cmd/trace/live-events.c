#include "cmd/trace/live-events.h"

#include "base/file.h"
#include "capture/diagnose.h"
#include "cmd/record/record-attrs.h"
#include "cmd/trace/enum-filter.h"
#include "cmd/trace/kernel-filter.h"
#include "format/event/parse.h"
#include "format/event/tracefs.h"

/* Each costs a descriptor for each CPU and thread, and a little time at each fork and switch. */
#define MOST_TEXT_EVENTS 24
#define MOST_TEXT_DESCRIPTORS 4096
/* Its target is not known here, and may have many threads. */
#define MOST_RECORDED_TEXT_EVENTS 12

/* The most used first. */
static const char calls_with_strings[] =
	"openat execve newfstatat statx access readlink open unlink unlinkat faccessat2 readlinkat "
	"mkdir rename renameat2 chdir openat2 faccessat rmdir mkdirat renameat statfs symlinkat "
	"fchmodat linkat stat lstat execveat creat chmod chown lchown fchownat fchmodat2 link "
	"symlink truncate utimensat mknod mknodat chroot mount umount2 pivot_root memfd_create "
	"inotify_add_watch getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr listxattr "
	"llistxattr removexattr lremovexattr fremovexattr name_to_handle_at mq_open mq_unlink";

static void configure_common(const struct trace_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	attr->inherit =
		trace_options__inherit(options) && !target__is_cpu_wide(&options->record.target);
	attr->enable_on_exec = 0;
	attr->use_clockid = 1;
	attr->clockid = TRACE_CLOCK;
	attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	/* Limited to user space it would open, and never fire. */
	evsel->privilege_given = true;
}

/* These are many, so their samples hold nothing that is not needed. */
static struct evsel *add_event(struct call_events *events, struct trace_options *options,
			       const char *name, u64 id)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = ATTR_SIZE,
		.config = id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
			       PERF_SAMPLE_REGS_USER |
			       (options->entry_cpus.len || options->show_cpu ? PERF_SAMPLE_CPU : 0),
		.sample_regs_user = events->syscalls->host->register_mask,
		.read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST,
		.sample_id_all = 1,
		.disabled = 1,
	};
	struct evsel *evsel = evlist__add(&options->record.evlist, &attr, name);

	configure_common(options, evsel);
	return evsel;
}

/* A call's stack is taken as it returns. The kernel's half of that says little. */
static struct error *add_stacks(const struct call_events *events, struct trace_options *options,
				struct evsel *exits)
{
	struct record_options recording = options->record;

	recording.user_callchains = !options->kernel_frames_of_calls;
	TRY(record_attrs__configure(&recording, exits));
	exits->attr.sample_type |= PERF_SAMPLE_REGS_USER;
	exits->attr.sample_regs_user |= events->syscalls->host->register_mask;
	configure_common(options, exits);
	return NULL;
}

static struct error *add_named_event(struct call_events *events, struct trace_options *options,
				     const char *system, const char *event, enum hit_kind kind)
{
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };
	struct evsel *evsel;

	TRY(tracefs_find_events(system, event, &found));
	evsel = add_event(events, options, found.items[0].name, found.items[0].id);
	if (kind == HIT_EXIT && options->record.call_graph.mode && !options->summary_only)
		TRY(add_stacks(events, options, evsel));
	call_events__use(events, evsel, kind, NULL);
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

static void add_text_events(struct call_events *events, struct trace_options *options)
{
	size_t descriptors_each =
		options->record.target.cpus.len * options->record.target.threads.len;
	size_t left = MIN(MAX(MOST_TEXT_DESCRIPTORS / descriptors_each, 1), MOST_TEXT_EVENTS);
	__cleanup(str_vec__free) str_vec names = text_pieces(calls_with_strings, " ");

	for (size_t i = 0; i < names.len && left; i++) {
		struct syscall *syscall =
			syscall_table__find_native(events->syscalls, names.items[i]);
		autofree char *name = xasprintf("syscalls:sys_enter_%s", names.items[i]);
		struct evsel *evsel;
		u64 id;

		if (!syscall || !(syscall->is_selected ||
				  (events->names_descriptors && syscall->role == ROLE_OPEN)))
			continue;
		id = syscall_table__signature(events->syscalls, syscall)->tracepoint_id;
		if (!id)
			continue;
		evsel = add_event(events, options, name, id);
		evsel->filter = kernel_filter__for_tasks(options);
		call_events__use(events, evsel, HIT_TEXTS, syscall);
		left--;
	}
}

static struct error *add_exec_event(struct call_events *events, struct trace_options *options)
{
	struct syscall *execve = syscall_table__find_native(events->syscalls, "execve");
	const struct privileges privileges = privileges_of_self();

	/* Unlike those of system calls, its data is for the privileged. */
	if (!privileges.perfmon && privileges.paranoid_level > PARANOID_RAW_TRACEPOINTS)
		return NULL;
	if (!execve->is_selected ||
	    syscall_table__signature(events->syscalls, execve)->tracepoint_id)
		return NULL;
	TRY(add_named_event(events, options, "sched", "sched_process_exec", HIT_EXEC_PATH));
	return find_field(events, "sched/sched_process_exec", "filename",
			  &events->exec_path_offset);
}

static struct error *add_call_events(struct call_events *events, struct trace_options *options)
{
	struct syscall_table *syscalls = events->syscalls;

	TRY(add_named_event(events, options, "raw_syscalls", "sys_enter", HIT_ENTRY));
	TRY(add_named_event(events, options, "raw_syscalls", "sys_exit", HIT_EXIT));
	TRY(find_field(events, "raw_syscalls/sys_enter", "id", &events->number_offset));
	events->names_descriptors = !options->summary_only &&
				    trace_options__see_whole_processes(options) &&
				    selects_descriptors(syscalls);
	evlist__for_each(evsel, &options->record.evlist)
		evsel->filter = kernel_filter__for_calls(
			options, syscalls, events->names_descriptors, &events->hidden_compat);
	if (options->summary_only)
		return NULL;
	add_text_events(events, options);
	return add_exec_event(events, options);
}

/* To be freed. */
static char *filter_for_kernel(struct syscall_table *syscalls, const char *tracepoint,
			       const char *typed)
{
	const char *colon = strchr(tracepoint, ':');
	autofree char *format = file_read_value("%s/events/%.*s/%s/format", syscalls->tracefs,
						(int)(colon - tracepoint), tracepoint, colon + 1);

	return enum_filter__to_numbers(typed, format ?: "", &syscalls->enums);
}

static struct error *configure_tracepoint(struct call_events *events, struct trace_options *options,
					  struct evsel *evsel, const char *typed_filter)
{
	autofree char *tasks = kernel_filter__for_tasks(options);
	autofree char *filter = NULL;

	if (!evsel->tracepoint)
		return error__remedy(error__new("it is neither a system call nor a tracepoint"),
				     "to see other events, use 'perf record -e' and 'perf script'");
	TRY(record_attrs__configure(&options->record, evsel));
	if (evsel->attr.write_backward || !evsel__samples(evsel, PERF_SAMPLE_TIME))
		return error__new("trace cannot use the terms 'overwrite' and 'time=0'");
	configure_common(options, evsel);
	if (typed_filter)
		filter = filter_for_kernel(events->syscalls, evsel->tracepoint, typed_filter);
	if (filter && tasks)
		evsel->filter = xasprintf("(%s) && %s", filter, tasks);
	else
		evsel->filter = filter ? steal(filter) : steal(tasks);
	return NULL;
}

static struct error *add_tracepoints(struct call_events *events, struct trace_options *options,
				     const struct named_tracepoint *named)
{
	struct evlist *evlist = &options->record.evlist;
	u32 index = evlist__count(evlist);

	TRY(evlist__parse(evlist, named->text));
	for (; index < evlist__count(evlist); index++) {
		struct evsel *evsel = evlist__at(evlist, index);

		TRY(error__context(configure_tracepoint(events, options, evsel, named->filter),
				   "%s", evsel__name(evsel)));
		call_events__use(events, evsel, HIT_TRACEPOINT, NULL);
	}
	return NULL;
}

struct error *live_events__add(struct call_events *events, struct trace_options *options)
{
	struct perf_event_attr *tracker;

	TRY(tracefs_find(&events->syscalls->tracefs));
	if (options->traces_calls)
		TRY(add_call_events(events, options));
	vec_for_each(named, &options->selection.tracepoints)
		TRY(add_tracepoints(events, options, named));
	options->record.tracker = evlist__at(&options->record.evlist, 0);
	tracker = &options->record.tracker->attr;
	tracker->comm = tracker->comm_exec = tracker->task = 1;
	tracker->mmap = tracker->mmap2 = events->has_stacks;
	return NULL;
}

/* One stack for each call is enough. Upstream finds the event by its plain name. */
static void add_without_stack(struct strbuf *names, const char *start, const char *rest)
{
	strbuf__addf(names, "%s%s/call-graph=no,name='%s%s'/", start, rest, start, rest);
}

struct error *live_events__list_for_recording(struct strbuf *names)
{
	__cleanup(syscall_table__free) struct syscall_table syscalls = { 0 };
	__cleanup(str_vec__free) str_vec calls = text_pieces(calls_with_strings, " ");
	__cleanup(tracepoint_list__free) tracepoint_list entries = { 0 };
	size_t left = MOST_RECORDED_TEXT_EVENTS;

	TRY(syscall_table__init(&syscalls, NULL));
	TRY(tracefs_find(&syscalls.tracefs));
	/* Or a refusal would come from the recorder, about an -e that the user never typed. */
	TRY(tracefs_find_events("raw_syscalls", "sys_enter", &entries));
	add_without_stack(names, entries.items[0].name, "");
	strbuf__add_str(names, ",raw_syscalls:sys_exit");
	for (size_t i = 0; i < calls.len && left; i++) {
		struct syscall *syscall = syscall_table__find_native(&syscalls, calls.items[i]);

		if (!syscall || !syscall_table__signature(&syscalls, syscall)->tracepoint_id)
			continue;
		strbuf__add_char(names, ',');
		add_without_stack(names, "syscalls:sys_enter_", syscall->name);
		left--;
	}
	return NULL;
}
