#include "cmd/trace/syscalls.h"

#include <fnmatch.h>
#include <traceevent/event-parse.h>

#include "base/log.h"
#include "base/process.h"
#include "base/suggest.h"
#include "base/text.h"

static const char *const roles[] = {
	[ROLE_EXEC] = "execve execveat",
	[ROLE_EXIT] = "exit exit_group",
	[ROLE_SIGRETURN] = "rt_sigreturn sigreturn",
	[ROLE_FORK] = "fork vfork clone3",
	[ROLE_FCNTL] = "fcntl fcntl64",
	[ROLE_FUTEX] = "futex futex_time64",
	[ROLE_MMAP] = "mmap mmap2",
	[ROLE_MREMAP] = "mremap",
	[ROLE_SOCKET] = "socket",
	[ROLE_SOCKET_OPTION] = "setsockopt getsockopt",
	[ROLE_OPEN] = "open openat openat2 creat",
	[ROLE_DUP] = "dup",
	[ROLE_DUP_ONTO] = "dup2 dup3",
	[ROLE_CLOSE] = "close",
	[ROLE_CLOSE_RANGE] = "close_range",
	[ROLE_CLONE] = "clone",
	[ROLE_UNSHARE] = "unshare",
	[ROLE_RING_SETUP] = "io_uring_setup",
	[ROLE_RING_ENTER] = "io_uring_enter",
};

static struct syscall *add(struct syscall_table *table, enum syscall_abi abi, s32 number,
			   const char *name, size_t length)
{
	struct syscall *syscall = arena__alloc(&table->storage, sizeof(*syscall));

	name = arena__copy(&table->storage, name, length);
	*syscall = (struct syscall){
		.name = name,
		.number = number,
		.abi = abi,
		.index = (u32)table->all.len,
		.is_selected =
			!table->selection || trace_selection__contains(table->selection, name),
	};
	for (size_t role = ROLE_NONE + 1; role < ARRAY_SIZE(roles); role++) {
		if (str_is_among(name, roles[role]))
			syscall->role = role;
	}
	hashmap__put(&table->by_number, (u32)number, abi, syscall->index);
	vec_push(&table->all, syscall);
	return syscall;
}

static struct error *numbers_are_unknown(void)
{
	return error__remedy(
		error__new("this %zu-bit build of perf has no table of the system calls of %s",
			   8 * sizeof(long), host_system()->machine),
		"'perf record -e \"syscalls:*\"' and 'perf script' show them by the kernel's "
		"names");
}

struct error *syscall_table__init(struct syscall_table *table,
				  const struct trace_selection *selection)
{
	*table = (struct syscall_table){ .host = arch_syscalls(), .selection = selection };
	if (!table->host)
		return numbers_are_unknown();
	for (enum syscall_abi abi = 0; abi < NR_SYSCALL_ABIS; abi++) {
		const char *names = table->host->names[abi];
		struct syscall_name name = { .number = -1 };

		while (syscall_names__next(&names, &name))
			add(table, abi, name.number, name.text, name.length);
	}
	return NULL;
}

struct syscall *syscall_table__get(struct syscall_table *table, enum syscall_abi abi, s32 number)
{
	u32 index = hashmap__get(&table->by_number, (u32)number, abi);
	autofree char *name = NULL;

	if (index != NO_ID)
		return table->all.items[index];
	name = xasprintf("syscall%s_%d", abi == SYSCALL_COMPAT ? "32" : "", number);
	return add(table, abi, number, name, strlen(name));
}

struct syscall *syscall_table__find_native(const struct syscall_table *table, const char *name)
{
	vec_for_each(syscall, &table->all) {
		if ((*syscall)->abi == SYSCALL_NATIVE && str_equal((*syscall)->name, name))
			return *syscall;
	}
	return NULL;
}

struct syscall *syscall_table__adopt_format(struct syscall_table *table,
					    const struct tep_event *format)
{
	const char *name = format && str_equal(format->system, "syscalls") ?
				   str_after(format->name, "sys_enter_") :
				   NULL;
	struct syscall *syscall = name ? syscall_table__find_native(table, name) : NULL;

	if (syscall)
		syscall->format = format;
	return syscall;
}

const struct signature *syscall_table__signature(struct syscall_table *table,
						 struct syscall *syscall)
{
	if (syscall->signature)
		return syscall->signature;
	syscall->signature = arena__alloc(&table->storage, sizeof(*syscall->signature));
	signature__load(syscall->signature,
			(struct signature_source){ syscall->format, table->tracefs, &table->enums },
			syscall->name, syscall->abi);
	return syscall->signature;
}

/* Newer processors lack the old calls, and libc's functions of those names make these. */
static const char *successor_of(const char *name)
{
	static const char *const successors[][2] = {
		{ "open creat", "openat" },
		{ "stat lstat", "newfstatat" },
		{ "access", "faccessat" },
		{ "poll pause", "ppoll" },
		{ "select", "pselect6" },
		{ "fork vfork", "clone" },
		{ "pipe", "pipe2" },
		{ "dup2", "dup3" },
		{ "epoll_wait", "epoll_pwait" },
		{ "epoll_create", "epoll_create1" },
		{ "eventfd", "eventfd2" },
		{ "signalfd", "signalfd4" },
		{ "inotify_init", "inotify_init1" },
		{ "getdents", "getdents64" },
		{ "mkdir", "mkdirat" },
		{ "mknod", "mknodat" },
		{ "rmdir unlink", "unlinkat" },
		{ "rename", "renameat" },
		{ "link", "linkat" },
		{ "symlink", "symlinkat" },
		{ "readlink", "readlinkat" },
		{ "chmod", "fchmodat" },
		{ "chown lchown", "fchownat" },
		{ "utime utimes futimesat", "utimensat" },
		{ "alarm", "setitimer" },
		{ "getpgrp", "getpgid" },
		{ "send", "sendto" },
		{ "recv", "recvfrom" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(successors); i++) {
		if (str_is_among(name, successors[i][0]))
			return successors[i][1];
	}
	return NULL;
}

struct error *syscall_table__check_pattern(const struct syscall_table *table, const char *pattern)
{
	struct suggestion nearest = { .typed = pattern };
	const char *successor = successor_of(pattern);

	/* The native calls come first. */
	vec_for_each(syscall, &table->all) {
		if (fnmatch(pattern, (*syscall)->name, 0))
			continue;
		if ((*syscall)->abi == SYSCALL_COMPAT && successor)
			log_warning("on this processor only 32-bit programs call '%s'; the others "
				    "call '%s'",
				    pattern, successor);
		return NULL;
	}
	if (successor)
		return error__remedy(error__new("this processor has no system call '%s'", pattern),
				     "programs call '%s' instead", successor);
	vec_for_each(syscall, &table->all)
		suggestion__offer(&nearest, (*syscall)->name);
	return suggestion__error(
		&nearest, "system call",
		"'man 2 syscalls' lists them, and a tracepoint is written SYSTEM:NAME");
}

void syscall_table__free(struct syscall_table *table)
{
	free(table->tracefs);
	kernel_enums__free(&table->enums);
	vec_free(&table->all);
	hashmap__free(&table->by_number);
	arena__free(&table->storage);
}
