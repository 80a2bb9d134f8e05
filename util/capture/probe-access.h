/* The files of tracefs that define kprobes and uprobes, and why they cannot be used. */
#pragma once

#include <errno.h>

#include "base/error.h"

enum probe_kind {
	PROBE_KERNEL,
	PROBE_USER,
	NR_PROBE_KINDS
};

/* The code of the error that says that the kernel was built without this kind of probe. */
#define PROBES_ARE_NOT_BUILT_IN ENOSYS

/* Opens the list below the tracefs at @root, to read it or to append commands to it. */
struct error *probe_list_open(const char *root, enum probe_kind kind, bool to_change, int *fd)
	__must_check;
/* NULL if probes of this kind could be added. With @may_mount, it does not mount tracefs to see. */
struct error *probe_access_check(enum probe_kind kind, bool may_mount) __must_check;
