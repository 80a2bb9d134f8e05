/* The host's system calls, by number. */
#pragma once

#include "base/compiler.h"

enum syscall_abi {
	SYSCALL_NATIVE,
	SYSCALL_COMPAT, /* of 32-bit programs */
	NR_SYSCALL_ABIS
};

struct host_syscalls {
	/*
	 * Names that each end in a space. A name has the number after its predecessor's, unless it
	 * is written "NUMBER:name".
	 */
	const char *names[NR_SYSCALL_ABIS];
	/* The 32-bit calls that take other arguments than their namesakes, or in another order. */
	const char *different_in_32_bits;
	/* Calls that tracefs describes under another name on this host alone; NULL ends them. */
	const char *const (*aliases)[2];

	/* For sample_regs_user. Any register brings the ABI with it. */
	u64 register_mask;
	/* Whether 64-bit code made this call by its 32-bit number; NULL where none can. */
	bool (*is_compat_call)(const unaligned_u64 *registers, const unaligned_u64 *arguments);
};

/* NULL on a host whose numbers we do not know. */
const struct host_syscalls *arch_syscalls(void);

struct syscall_name {
	s32 number; /* -1 before the first */
	const char *text;
	size_t length;
};

/* Moves on in such a list of names. Returns false at its end. */
static inline bool syscall_names__next(const char **names, struct syscall_name *name)
{
	char *digits_end;
	long given = strtol(*names, &digits_end, 10);

	if (!**names)
		return false;
	name->number = *digits_end == ':' ? (s32)given : name->number + 1;
	name->text = *digits_end == ':' ? digits_end + 1 : *names;
	name->length = strcspn(name->text, " ");
	*names = name->text + name->length + 1;
	return true;
}

/* Every 32-bit ABI has these numbers. */
#define TIME64_SYSCALL_NAMES                                                            \
	"403:clock_gettime64 clock_settime64 clock_adjtime64 clock_getres_time64 "      \
	"clock_nanosleep_time64 timer_gettime64 timer_settime64 timerfd_gettime64 "     \
	"timerfd_settime64 utimensat_time64 pselect6_time64 ppoll_time64 "              \
	"416:io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 "                 \
	"mq_timedreceive_time64 semtimedop_time64 rt_sigtimedwait_time64 futex_time64 " \
	"sched_rr_get_interval_time64 "

/* Every ABI has these. */
#define SHARED_SYSCALL_NAMES                                                                \
	"424:pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree "  \
	"move_mount fsopen fsconfig fsmount fspick pidfd_open clone3 close_range openat2 "  \
	"pidfd_getfd faccessat2 process_madvise epoll_pwait2 mount_setattr quotactl_fd "    \
	"landlock_create_ruleset landlock_add_rule landlock_restrict_self memfd_secret "    \
	"process_mrelease futex_waitv set_mempolicy_home_node cachestat fchmodat2 "         \
	"map_shadow_stack futex_wake futex_wait futex_requeue statmount listmount "         \
	"lsm_get_self_attr lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat " \
	"listxattrat removexattrat open_tree_attr file_getattr file_setattr "
