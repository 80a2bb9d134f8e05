/* Names for the numbers that system calls take and return, without their prefixes. */
#pragma once

#include "base/strbuf.h"

struct constant {
	u64 value;
	const char *name; /* NULL ends a list */
};

/* The bits of @choice_mask hold one of the @choices, and the others any of the @flags. */
struct vocabulary {
	u64 choice_mask;
	const struct constant *choices, *flags; /* either may be NULL */
	bool zero_is_shown;
};

extern const struct vocabulary open_flags, descriptor_flags, file_modes, at_flags, access_at_flags,
	rename_flags, seek_origins, lock_operations, file_advice, fcntl_commands, exec_flags,
	ioctl_commands, protections, map_flags, remap_flags, sync_flags, memory_advice,
	futex_operations, signal_names, mask_operations, clone_flags, wait_options, clock_names,
	timer_flags, resource_names, random_flags, arch_options, epoll_operations, socket_families,
	socket_types, ip_protocols, message_flags, socket_levels, socket_options, shutdown_modes;

/* mremap's flag, from Linux 5.7. */
#define REMAP_DONTUNMAP 4

/* Appends "NAME|NAME", and as a number whatever has no name. */
void vocabulary__add(const struct vocabulary *vocabulary, u64 value, struct strbuf *out);

/* Appends "ENOENT", or the number if it has no name. */
void errno_add_name(int code, struct strbuf *out);
/* NULL if there is none. */
const char *errno_description(int code);
