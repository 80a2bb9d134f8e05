#include "cmd/trace/arguments.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/socket.h>

#define FROM(argument) (~0U << (argument))
#define ONLY(argument) (1U << (argument))

static const struct vocabulary futex_bitsets = {
	.choice_mask = ~0ULL,
	.choices =
		(const struct constant[]){ { FUTEX_BITSET_MATCH_ANY, "MATCH_ANY" }, { 0, NULL } },
};

static unsigned int unused_by_futex(u32 operation)
{
	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
		return FROM(4);
	case FUTEX_WAKE:
		return FROM(3);
	case FUTEX_REQUEUE:
	case FUTEX_WAIT_REQUEUE_PI:
		return FROM(5);
	case FUTEX_LOCK_PI:
		return ONLY(2) | FROM(4);
	case FUTEX_UNLOCK_PI:
	case FUTEX_TRYLOCK_PI:
		return FROM(2);
	case FUTEX_WAIT_BITSET:
		return ONLY(4);
	case FUTEX_WAKE_BITSET:
		return ONLY(3) | ONLY(4);
	default:
		return 0;
	}
}

static bool fcntl_takes_nothing(u32 command)
{
	return command == F_GETFD || command == F_GETFL || command == F_GETOWN ||
	       command == F_GETSIG || command == F_GETLEASE || command == F_GETPIPE_SZ ||
	       command == F_GET_SEALS;
}

static unsigned int unused_by_open(const struct call *call)
{
	const struct signature *signature = call->syscall->signature;
	unsigned int flags = signature->descriptors & 1 ? 2 : 1;
	u64 value = call->arguments[flags];

	if (signature->parameters[flags].vocabulary != &open_flags || value & O_CREAT ||
	    (value & O_TMPFILE) == O_TMPFILE)
		return 0;
	return ONLY(flags + 1);
}

/* A bit for each argument that the others make void, and whose register holds anything. */
static unsigned int unused_arguments(const struct call *call)
{
	const u64 *arguments = call->arguments;

	switch (call->syscall->role) {
	case ROLE_OPEN:
		return unused_by_open(call);
	case ROLE_FUTEX:
		return unused_by_futex((u32)arguments[1]);
	case ROLE_FCNTL:
		return fcntl_takes_nothing((u32)arguments[1]) ? FROM(2) : 0;
	case ROLE_MMAP:
		return call->syscall->signature->descriptors && arguments[3] & MAP_ANONYMOUS ?
			       FROM(4) :
			       0;
	case ROLE_MREMAP:
		return arguments[3] & (MREMAP_FIXED | REMAP_DONTUNMAP) ? 0 : FROM(4);
	default:
		return 0;
	}
}

/* For an argument whose meaning depends on another. */
static const struct vocabulary *dependent_vocabulary(const struct call *call, unsigned int argument)
{
	u32 first = (u32)call->arguments[0], second = (u32)call->arguments[1];
	u32 futex_command = second & FUTEX_CMD_MASK;
	enum syscall_role role = call->syscall->role;

	if (role == ROLE_FUTEX && argument == 5 &&
	    (futex_command == FUTEX_WAIT_BITSET || futex_command == FUTEX_WAKE_BITSET))
		return &futex_bitsets;
	if (argument != 2)
		return NULL;
	if (role == ROLE_SOCKET && (first == AF_INET || first == AF_INET6))
		return &ip_protocols;
	if (role == ROLE_SOCKET_OPTION && second == SOL_SOCKET)
		return &socket_options;
	if (role == ROLE_FCNTL && (second == F_SETFL || second == F_SETFD))
		return second == F_SETFL ? &open_flags : &exec_flags;
	return NULL;
}

static void add_hex(u64 value, struct strbuf *out)
{
	if (value)
		strbuf__add(out, "0x", 2);
	strbuf__add_hex(out, value, 0, ' ');
}

static void add_quoted(const char *text, struct strbuf *out)
{
	strbuf__add_char(out, '"');
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		strbuf__add(out, text, (size_t)(quote - text));
		strbuf__add_str(out, "\\\"");
	}
	strbuf__add_str(out, text);
	strbuf__add_char(out, '"');
}

static void add_descriptor(s32 fd, const char *name, struct strbuf *out)
{
	if (fd == AT_FDCWD)
		strbuf__add_str(out, "CWD");
	else
		strbuf__add_signed(out, fd, 0);
	if (name) {
		strbuf__add_char(out, '<');
		strbuf__add_str(out, name);
		strbuf__add_char(out, '>');
	}
}

static void add_pid(s32 pid, const struct tracees *tracees, struct strbuf *out)
{
	const struct tracee *tracee = tracees__find(tracees, pid);

	strbuf__add_signed(out, pid, 0);
	if (tracee)
		strbuf__addf(out, " (%s)", tracee->comm);
}

static void add_access_mode(u64 mode, struct strbuf *out)
{
	if (!mode || mode & ~(u64)(R_OK | W_OK | X_OK))
		add_hex(mode, out);
	else
		strbuf__addf(out, "%s%s%s", mode & R_OK ? "R" : "", mode & W_OK ? "W" : "",
			     mode & X_OK ? "X" : "");
}

void parameter__add_value(const struct parameter *parameter, u64 value, const char *text,
			  const struct tracees *tracees, struct strbuf *out)
{
	if (parameter->kind == VALUE_STRING && text)
		add_quoted(text, out);
	else if (parameter->kind == VALUE_STRING || parameter->kind == VALUE_HEX)
		add_hex(value, out);
	else if (parameter->kind == VALUE_DESCRIPTOR)
		add_descriptor((s32)value, text, out);
	else if (parameter->kind == VALUE_PID)
		add_pid((s32)value, tracees, out);
	else if (parameter->kind == VALUE_ACCESS_MODE)
		add_access_mode(value, out);
	else if (parameter->is_signed)
		strbuf__add_signed(out, parameter->is_32_bits ? (s32)value : (s64)value, 0);
	else
		strbuf__add_decimal(out, value, 0, ' ');
}

void call__add_arguments(const struct call *call, struct argument_style style, struct strbuf *out)
{
	const struct signature *signature = call->syscall->signature;
	unsigned int unused = unused_arguments(call) | FROM(signature->nr_parameters);
	size_t start = out->len;

	for (unsigned int i = 0; i < signature->nr_parameters; i++) {
		const struct parameter *parameter = &signature->parameters[i];
		const struct vocabulary *vocabulary = parameter->vocabulary ?
							      parameter->vocabulary :
							      dependent_vocabulary(call, i);
		u64 value = parameter->is_32_bits ? (u32)call->arguments[i] : call->arguments[i];
		bool is_telling =
			!(unused & ONLY(i)) && (value || parameter->kind == VALUE_DESCRIPTOR ||
						(vocabulary && vocabulary->zero_is_shown));

		if (style.has_names ? !is_telling : (unused & FROM(i)) == FROM(i))
			continue;
		if (out->len > start)
			strbuf__add(out, ", ", 2);
		if (style.has_names) {
			strbuf__add_str(out, parameter->name);
			strbuf__add(out, ": ", 2);
		}
		if (vocabulary)
			vocabulary__add(vocabulary, value, out);
		else
			parameter__add_value(parameter, value, call__text(call, i), style.tracees,
					     out);
	}
}

static void add_failure(int code, struct strbuf *out)
{
	const char *description = errno_description(code);

	strbuf__add_str(out, "-1 ");
	errno_add_name(code, out);
	if (description)
		strbuf__addf(out, " (%s)", description);
}

void syscall__add_result(const struct syscall *syscall, const struct call *call, s64 result,
			 const struct tracees *tracees, struct strbuf *out)
{
	u32 fcntl_command = call && syscall->role == ROLE_FCNTL ? (u32)call->arguments[1] : F_DUPFD;
	enum value_kind kind = syscall->signature->result;

	if (result_errno(result))
		add_failure(result_errno(result), out);
	else if (fcntl_command == F_GETFL || fcntl_command == F_GETFD)
		vocabulary__add(fcntl_command == F_GETFL ? &open_flags : &exec_flags, (u64)result,
				out);
	else if (kind == VALUE_HEX)
		add_hex((u64)result, out);
	else if (kind == VALUE_PID)
		add_pid((s32)result, tracees, out);
	else if (kind == VALUE_READY_COUNT && !result)
		strbuf__add_str(out, "0 (Timeout)");
	else
		strbuf__add_signed(out, result, 0);
}
