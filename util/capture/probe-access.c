#include "capture/probe-access.h"

#include <fcntl.h>

#include "base/file.h"
#include "format/event/tracefs.h"

static bool is_locked_down(void)
{
	autofree char *modes = file_read_value("/sys/kernel/security/lockdown");

	return modes && strstr(modes, "[confidentiality]");
}

static const char *kind_name(enum probe_kind kind)
{
	return kind == PROBE_USER ? "uprobe" : "kprobe";
}

static struct error *not_built_in(enum probe_kind kind)
{
	struct error *error = error__new("this kernel has no %ss", kind_name(kind));

	error->code = PROBES_ARE_NOT_BUILT_IN;
	return error__remedy(error, "boot one that was built with CONFIG_%cPROBE_EVENTS",
			     kind == PROBE_USER ? 'U' : 'K');
}

struct error *probe_list_open(const char *root, enum probe_kind kind, bool to_change, int *fd)
{
	autofree char *path = xasprintf("%s/%s_events", root, kind_name(kind));
	struct error *error;
	int code;

	/* Never O_TRUNC, which would delete everybody's probes. */
	*fd = open(path, O_CLOEXEC | (to_change ? O_WRONLY | O_APPEND : O_RDONLY));
	if (*fd >= 0)
		return NULL;
	code = errno;
	if (code == ENOENT && access(root, X_OK) == 0)
		return not_built_in(kind);
	error = error__system(code, "cannot %s %s", to_change ? "write" : "read", path);
	if (code == EPERM && is_locked_down())
		return error__remedy(error, "the kernel is locked down; boot without 'lockdown='");
	if (code == EROFS)
		return error__remedy(error, "run 'sudo mount -o remount,rw %s'", root);
	if (code != EACCES && code != EPERM)
		return error;
	if (to_change)
		return error__remedy(error, "run as root, since a probe affects every process");
	return error__remedy(error,
			     "run as root, or run 'sudo mount -o remount,mode=755,gid=%u %s'",
			     getgid(), root);
}

struct error *probe_access_check(enum probe_kind kind, bool may_mount)
{
	autofree char *source = xasprintf("/sys/bus/event_source/devices/%s/type", kind_name(kind));
	autofree char *root = NULL;
	autoclose int fd = -1;

	TRY(tracefs_check_built_in());
	/* The option that builds the list also builds an event source of the same name. */
	if (may_mount && !tracefs_is_mounted())
		return access(source, F_OK) ? not_built_in(kind) : NULL;
	TRY(tracefs_find(&root));
	return probe_list_open(root, kind, true, &fd);
}
