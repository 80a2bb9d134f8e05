/* The system calls of each ABI, by number. */
#pragma once

#include "base/arena.h"
#include "base/hashmap.h"
#include "cmd/trace/selection.h"
#include "cmd/trace/signature.h"

/* Calls that need more than their signature. */
enum syscall_role {
	ROLE_NONE,
	ROLE_EXEC,
	ROLE_EXIT,
	ROLE_SIGRETURN,
	ROLE_FORK,
	ROLE_FCNTL,
	ROLE_FUTEX,
	ROLE_MMAP,
	ROLE_MREMAP,
	ROLE_SOCKET,
	ROLE_SOCKET_OPTION,
	/* From here on they change what a descriptor stands for. */
	ROLE_OPEN,
	ROLE_DUP,
	/* From here on they can make a name wrong. */
	ROLE_DUP_ONTO,
	ROLE_CLOSE,
	ROLE_CLOSE_RANGE,
	ROLE_CLONE,
	ROLE_UNSHARE,
	ROLE_RING_SETUP,
	ROLE_RING_ENTER,
};

struct syscall {
	const char *name; /* "syscall_NUMBER" for an unknown one */
	s32 number;
	enum syscall_abi abi;
	u32 index; /* in the table */
	enum syscall_role role;
	bool is_selected;
	const struct tep_event *format; /* of its own tracepoint in the session, or NULL */
	struct signature *signature;	/* NULL until syscall_table__signature() */
};

struct syscall_table {
	const struct host_syscalls *host;
	VEC(struct syscall *) all;
	char *tracefs; /* its folder, if that has been found; the table frees it */
	struct kernel_enums enums;

	/* Private. */
	const struct trace_selection *selection;
	struct hashmap by_number;
	struct arena storage;
};

/* @selection must outlive the table, or be NULL for all calls. Free it even if this fails. */
struct error *syscall_table__init(struct syscall_table *table,
				  const struct trace_selection *selection) __must_check;
struct syscall *syscall_table__get(struct syscall_table *table, enum syscall_abi abi, s32 number);
/* NULL if there is none. */
struct syscall *syscall_table__find_native(const struct syscall_table *table, const char *name);
/* If @format is of a call's own tracepoint, it describes that call from now on. Returns it, or
 * NULL. */
struct syscall *syscall_table__adopt_format(struct syscall_table *table,
					    const struct tep_event *format);
const struct signature *syscall_table__signature(struct syscall_table *table,
						 struct syscall *syscall);
/* Fails unless the glob matches some call. */
struct error *syscall_table__check_pattern(const struct syscall_table *table, const char *pattern);
void syscall_table__free(struct syscall_table *table);

static inline bool syscall__changes_descriptors(const struct syscall *syscall)
{
	return syscall->role >= ROLE_OPEN;
}
