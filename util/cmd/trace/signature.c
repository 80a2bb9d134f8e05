#include "cmd/trace/signature.h"

#include <traceevent/event-parse.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "format/event/tracefs.h"

/* The first rule that fits counts. */
static const struct rule {
	const char *calls; /* NULL for any */
	const char *parameters;
	enum value_kind kind;
	const struct vocabulary *vocabulary;
} rules[] = {
	{ "close_range", "fd max_fd", VALUE_NUMBER, NULL },
	{ "dup2 dup3", "newfd", VALUE_NUMBER, NULL },
	{ NULL,
	  "fd dfd olddfd newdfd oldfd fildes epfd ufd in_fd out_fd fd_in fd_out fdin fdout "
	  "pidfd group_fd from_dfd to_dfd fs_fd",
	  VALUE_DESCRIPTOR, NULL },
	{ "waitid", "upid", VALUE_NUMBER, NULL },
	{ NULL, "pid upid tgid", VALUE_PID, NULL },
	{ "access faccessat faccessat2", "mode", VALUE_ACCESS_MODE, NULL },
	{ NULL, "addr new_addr start brk newsp tls off pgoff arg arg2 arg3 arg4 arg5", VALUE_HEX,
	  NULL },
#define CONSTANTS(calls, parameters, vocabulary)                \
	{                                                       \
		calls, parameters, VALUE_CONSTANTS, &vocabulary \
	}
	CONSTANTS("open openat open_by_handle_at", "flags", open_flags),
	CONSTANTS("pipe2 dup3 accept4 eventfd2 epoll_create1 inotify_init1 signalfd4 "
		  "timerfd_create",
		  "flags", descriptor_flags),
	CONSTANTS("open openat creat mkdir mkdirat chmod fchmod fchmodat fchmodat2", "mode",
		  file_modes),
	CONSTANTS("newfstatat statx unlinkat linkat fchownat fchmodat2 utimensat execveat",
		  "flag flags", at_flags),
	CONSTANTS("faccessat2", "flags", access_at_flags),
	CONSTANTS("renameat2", "flags", rename_flags),
	CONSTANTS(NULL, "whence", seek_origins),
	CONSTANTS("flock", "cmd", lock_operations),
	CONSTANTS("fadvise64", "advice", file_advice),
	CONSTANTS("fcntl", "cmd", fcntl_commands),
	CONSTANTS("ioctl", "cmd", ioctl_commands),
	CONSTANTS(NULL, "prot", protections),
	CONSTANTS("mmap", "flags", map_flags),
	CONSTANTS("mremap", "flags", remap_flags),
	CONSTANTS("msync", "flags", sync_flags),
	CONSTANTS(NULL, "behavior", memory_advice),
	CONSTANTS("futex", "op", futex_operations),
	CONSTANTS("kill tkill tgkill rt_sigaction rt_sigqueueinfo rt_tgsigqueueinfo "
		  "pidfd_send_signal",
		  "sig", signal_names),
	CONSTANTS("rt_sigprocmask", "how", mask_operations),
	CONSTANTS("clone unshare", "clone_flags unshare_flags", clone_flags),
	CONSTANTS("wait4 waitid", "options", wait_options),
	CONSTANTS(NULL, "which_clock clockid", clock_names),
	CONSTANTS("clock_nanosleep timer_settime timerfd_settime", "flags", timer_flags),
	CONSTANTS(NULL, "resource", resource_names),
	CONSTANTS("getrandom", "flags", random_flags),
	CONSTANTS("arch_prctl", "option", arch_options),
	CONSTANTS("epoll_ctl", "op", epoll_operations),
	CONSTANTS("socket socketpair", "family", socket_families),
	CONSTANTS("socket socketpair", "type", socket_types),
	CONSTANTS("sendto recvfrom sendmsg recvmsg sendmmsg recvmmsg", "flags", message_flags),
	CONSTANTS("setsockopt getsockopt", "level", socket_levels),
	CONSTANTS("shutdown", "how", shutdown_modes),
	{ NULL, "flags flag mask", VALUE_HEX, NULL },
};

static const struct {
	const char *calls;
	enum value_kind kind;
} results[] = {
	{ "mmap mremap brk shmat", VALUE_HEX },
	{ "clone clone3 fork vfork wait4 gettid getppid set_tid_address", VALUE_PID },
	{ "poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2", VALUE_READY_COUNT },
};

/* Calls that tracefs describes under another name, and 32-bit calls that take the same. */
static const char *const aliases[][2] = {
	{ "stat stat64", "newstat" },
	{ "lstat lstat64", "newlstat" },
	{ "fstat fstat64", "newfstat" },
	{ "uname", "newuname" },
	{ "umount2", "umount" },
	{ "sendfile", "sendfile64" },
	{ "fstatat64", "newfstatat" },
	{ "fcntl64", "fcntl" },
	{ "ugetrlimit", "getrlimit" },
	{ "_newselect", "select" },
	{ "mmap2", "mmap" },
};

#define SIGNED_TYPES "int long pid_t off_t loff_t clockid_t key_t mqd_t timer_t __s32 key_serial_t"
#define WIDE_TYPES "long size_t off_t loff_t u64 __u64 aio_context_t"

/* To be freed. */
static char *described_name(const char *name, enum syscall_abi abi)
{
	static const char *const suffixes[] = { "_time64", "32", "time64" };

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (str_is_among(name, aliases[i][0]))
			return xstrdup(aliases[i][1]);
	}
	for (size_t i = 0; abi == SYSCALL_COMPAT && i < ARRAY_SIZE(suffixes); i++) {
		/* clock_gettime64 loses only its digits. */
		size_t cut = str_equal(suffixes[i], "time64") ? 2 : strlen(suffixes[i]);

		if (str_ends_with(name, suffixes[i]))
			return xstrndup(name, strlen(name) - cut);
	}
	return xstrdup(name);
}

static void apply_rules(struct parameter *parameter, const char *call)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		if (str_is_among(parameter->name, rule->parameters) &&
		    (!rule->calls || str_is_among(call, rule->calls))) {
			parameter->kind = rule->kind;
			parameter->vocabulary = rule->vocabulary;
			return;
		}
	}
}

static void describe(struct parameter *parameter, const char *call, const char *type,
		     struct kernel_enums *enums)
{
	const char *last_word = strrchr(type, ' ') ? strrchr(type, ' ') + 1 : type;
	bool is_pointer = strchr(type, '*') || str_starts_with(last_word, "cap_user_");

	parameter->is_32_bits = !is_pointer && !str_is_among(last_word, WIDE_TYPES);
	parameter->is_signed = str_is_among(last_word, SIGNED_TYPES) && !strstr(type, "unsigned");
	if (is_pointer) {
		parameter->kind = str_ends_with(type, "char *") ? VALUE_STRING : VALUE_HEX;
		return;
	}
	parameter->vocabulary = kernel_enums__find(enums, type);
	if (parameter->vocabulary)
		parameter->kind = VALUE_CONSTANTS;
	else
		apply_rules(parameter, call);
}

/* The string of the argument NAME is the field __NAME_val. What is written is no string. */
static void note_text(struct signature *signature, const char *field, u64 offset, u64 id)
{
	for (unsigned int i = 0; i < signature->nr_parameters; i++) {
		struct parameter *parameter = &signature->parameters[i];
		autofree char *expected = xasprintf("__%s_val", parameter->name);

		if (str_equal(field, expected) && parameter->kind == VALUE_STRING &&
		    !str_is_among(parameter->name, "buf u_msg_ptr shmaddr")) {
			parameter->text_offset = (u16)offset;
			signature->tracepoint_id = id;
		}
	}
}

/* A signature while it is read from the format of the call's own tracepoint. */
struct signature_draft {
	struct signature *signature;
	const char *call;
	enum syscall_abi abi;
	struct kernel_enums *enums;
	u64 tracepoint_id;
};

/* Returns false if the call's arguments cannot be shown by this format. */
static bool take_field(const struct signature_draft *draft, const char *type, const char *name,
		       u64 offset)
{
	struct signature *signature = draft->signature;
	struct parameter *parameter = &signature->parameters[signature->nr_parameters];

	if (str_starts_with(type, "__data_loc") && draft->abi == SYSCALL_NATIVE)
		note_text(signature, name, offset, draft->tracepoint_id);
	if (str_starts_with(name, "__") || str_starts_with(name, "common_") ||
	    signature->nr_parameters == MOST_ARGUMENTS)
		return true;
	/* It would take two registers. */
	if (draft->abi == SYSCALL_COMPAT && str_equal(type, "loff_t"))
		return false;
	snprintf(parameter->name, sizeof(parameter->name), "%s", name);
	describe(parameter, draft->call, type, draft->enums);
	parameter->is_32_bits |= draft->abi == SYSCALL_COMPAT;
	signature->descriptors |= (parameter->kind == VALUE_DESCRIPTOR)
				  << signature->nr_parameters++;
	return text_is_printable(parameter->name, strlen(parameter->name));
}

static bool take_recorded(struct signature_draft *draft, const struct tep_event *format)
{
	draft->tracepoint_id = (u64)format->id;
	for (const struct tep_format_field *field = format->format.fields; field;
	     field = field->next) {
		if (!take_field(draft, field->type, field->name, (u32)field->offset))
			return false;
	}
	return true;
}

/* Reads lines such as "field:const char * filename;  offset:24;  size:8;  signed:0;". */
static bool parse_format(struct signature_draft *draft, char *format)
{
	u64 offset;
	char *line;

	while ((line = text_next_line(&format))) {
		char *declaration = strsep(&line, ";"), *name = strrchr(declaration, ' ');
		const char *type = str_after(declaration, "field:");
		const char *place = line ? strchr(strsep(&line, ";"), ':') : NULL;

		if (str_starts_with(declaration, "ID:"))
			parse_u64(declaration + strlen("ID:"), &draft->tracepoint_id);
		if (!type || !name || !place || !parse_u64(place + 1, &offset))
			continue;
		*name++ = '\0';
		if (!take_field(draft, type, name, offset))
			return false;
	}
	return true;
}

static bool take_from_tracefs(struct signature_draft *draft, const char *tracefs)
{
	autofree char *path = NULL, *format = NULL;
	const char *call = draft->call;

	for (const char *const(*alias)[2] = arch_syscalls()->aliases; alias && **alias; alias++) {
		if (str_equal((*alias)[0], call))
			call = (*alias)[1];
	}
	path = xasprintf("events/syscalls/sys_enter_%s/format", call);
	format = tracefs ? file_read_value("%s/%s", tracefs, path) : tracefs_peek(path);
	return format && parse_format(draft, format);
}

void signature__load(struct signature *signature, struct signature_source source, const char *name,
		     enum syscall_abi abi)
{
	autofree char *call = described_name(name, abi);
	struct signature_draft draft = { signature, call, abi, source.enums, 0 };

	*signature = (struct signature){ 0 };
	if ((abi == SYSCALL_COMPAT && str_is_among(name, arch_syscalls()->different_in_32_bits)) ||
	    !(source.recorded ? take_recorded(&draft, source.recorded) :
				take_from_tracefs(&draft, source.tracefs))) {
		*signature = (struct signature){ .nr_parameters = MOST_ARGUMENTS };
		for (unsigned int i = 0; i < MOST_ARGUMENTS; i++) {
			struct parameter *parameter = &signature->parameters[i];

			snprintf(parameter->name, sizeof(parameter->name), "arg%u", i);
			parameter->kind = VALUE_HEX;
		}
	} else if (str_equal(name, "mmap2")) {
		/* It counts pages. */
		snprintf(signature->parameters[MOST_ARGUMENTS - 1].name,
			 sizeof(signature->parameters->name), "pgoff");
	}
	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		if (str_is_among(call, results[i].calls))
			signature->result = results[i].kind;
	}
}
