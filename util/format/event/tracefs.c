#include "format/event/tracefs.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"

#define USUAL_PLACE "/sys/kernel/tracing"

/* From Linux 5.2, with the same numbers on x86, Arm, POWER, s390 and RISC-V. */
#ifndef SYS_fsopen
#define SYS_fsopen 430
#define SYS_fsconfig 431
#define SYS_fsmount 432
#endif

static bool is_tracefs(const char *path)
{
	struct statfs filesystem;

	return statfs(path, &filesystem) == 0 && filesystem.f_type == TRACEFS_MAGIC;
}

static char *find_mounted(void)
{
	const char *chosen = getenv("TRACEFS_PATH");
	const struct mntent *entry;
	char *path = NULL;
	FILE *mounts;

	if (chosen && *chosen)
		return xstrdup(chosen);
	if (is_tracefs(USUAL_PLACE))
		return xstrdup(USUAL_PLACE);
	mounts = setmntent("/proc/mounts", "re");
	if (!mounts)
		return NULL;
	while (!path && (entry = getmntent(mounts))) {
		if (str_equal(entry->mnt_type, "tracefs"))
			path = xstrdup(entry->mnt_dir);
	}
	endmntent(mounts);
	return path;
}

bool tracefs_is_mounted(void)
{
	autofree char *path = find_mounted();

	return path;
}

struct error *tracefs_check_built_in(void)
{
	autofree char *filesystems = file_read_value("/proc/filesystems");

	if (filesystems && !strstr(filesystems, "tracefs"))
		return error__remedy(error__new("this kernel has no tracefs"),
				     "boot one that was built with CONFIG_FTRACE");
	return NULL;
}

struct error *tracefs_find(char **path)
{
	*path = find_mounted();
	if (*path)
		return NULL;
	TRY(tracefs_check_built_in());
	if (mount("nodev", USUAL_PLACE, "tracefs", 0, NULL))
		return error__remedy(
			error__system(errno, "tracepoints need tracefs, which cannot be mounted"),
			"run 'sudo mount -t tracefs nodev " USUAL_PLACE "'");
	*path = xstrdup(USUAL_PLACE);
	return NULL;
}

/* A mount that is attached nowhere, and goes with its descriptor. */
static int mount_detached(void)
{
	/* From linux/mount.h, which clashes with the sys/mount.h of some C libraries. */
	const unsigned int close_on_exec = 1, create = 6;
	autoclose int context = (int)syscall(SYS_fsopen, "tracefs", close_on_exec);

	if (context < 0 || syscall(SYS_fsconfig, context, create, NULL, NULL, 0))
		return -1;
	return (int)syscall(SYS_fsmount, context, close_on_exec, 0);
}

char *tracefs_peek(const char *path)
{
	autofree char *root = find_mounted();
	autoclose int fd = root ? -1 : mount_detached();

	if (root)
		return file_read_value("%s/%s", root, path);
	return fd < 0 ? NULL : file_read_value("/proc/self/fd/%d/%s", fd, path);
}

static struct error *unreadable(int code, const char *root)
{
	struct error *error = error__system(code, "cannot read the tracepoints in %s/events", root);

	if (code != EACCES && code != EPERM)
		return error;
	return error__remedy(error,
			     "run as root, or run 'sudo mount -o remount,mode=755,gid=%u %s'",
			     getgid(), root);
}

static int list_events(const char *root, const char *system, str_vec *events)
{
	autofree char *folder = xasprintf("%s/events/%s", root, system);

	return directory_list(folder, events);
}

static struct error *list_systems(char **root, str_vec *systems)
{
	int code;

	TRY(tracefs_find(root));
	code = list_events(*root, "", systems);
	return code ? unreadable(code, *root) : NULL;
}

static void list_names(const char *root, const str_vec *systems, const char *pattern,
		       str_vec *names)
{
	vec_for_each(system, systems) {
		__cleanup(str_vec__free) str_vec events = { 0 };

		list_events(root, *system, &events);
		vec_for_each(event, &events) {
			autofree char *name = xasprintf("%s:%s", *system, *event);

			/* Those two are the system's own files. */
			if (!str_equal(*event, "enable") && !str_equal(*event, "filter") &&
			    fnmatch(pattern, name, FNM_CASEFOLD) == 0)
				vec_push(names, steal(name));
		}
	}
}

static struct error *no_match(const char *root, const str_vec *systems, const char *typed)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	struct suggestion nearest = { .typed = typed };

	if (str_starts_with(typed, "sdt_"))
		return error__remedy(error__new("the SDT event '%s' has not been added", typed),
				     "run \"perf probe -x BINARY '%s'\" first", typed);
	list_names(root, systems, "*", &names);
	vec_for_each(name, &names) {
		if (!str_equal(*name, typed))
			suggestion__offer(&nearest, *name);
	}
	return suggestion__error(&nearest, "tracepoint", "see 'perf list tracepoint'");
}

static struct error *match_in_system(const char *root, const char *system, const char *pattern,
				     tracepoint_list *found)
{
	__cleanup(str_vec__free) str_vec events = { 0 };

	list_events(root, system, &events);
	vec_for_each(event, &events) {
		s64 id;

		if (fnmatch(pattern, *event, 0))
			continue;
		errno = 0;
		id = file_read_number(-1, "%s/events/%s/%s/id", root, system, *event);
		if (id >= 0)
			vec_push(found, { xasprintf("%s:%s", system, *event), (u64)id });
		else if (errno == EACCES)
			return unreadable(errno, root);
	}
	return NULL;
}

struct error *tracefs_find_events(const char *system, const char *event, tracepoint_list *found)
{
	__cleanup(str_vec__free) str_vec systems = { 0 };
	autofree char *typed = xasprintf("%s:%s", system, event);
	autofree char *root = NULL;
	size_t before = found->len;

	TRY(list_systems(&root, &systems));
	vec_for_each(name, &systems) {
		if (fnmatch(system, *name, 0) == 0)
			TRY(match_in_system(root, *name, event, found));
	}
	return found->len > before ? NULL : no_match(root, &systems, typed);
}

/* Some of ftrace's own entries have no id, and cannot be opened. */
static bool has_id(const char *root, const char *name)
{
	const char *event = str_after(name, "ftrace:");

	return !event || file_read_number(-1, "%s/events/ftrace/%s/id", root, event) >= 0;
}

struct error *tracefs_list_names(const char *pattern, str_vec *names)
{
	__cleanup(str_vec__free) str_vec systems = { 0 };
	__cleanup(str_vec__free) str_vec matching = { 0 };
	autofree char *root = NULL;

	TRY(list_systems(&root, &systems));
	list_names(root, &systems, pattern, &matching);
	vec_for_each(name, &matching) {
		if (has_id(root, *name))
			vec_push(names, steal(*name));
	}
	return NULL;
}

void tracepoint_list__free(tracepoint_list *list)
{
	vec_for_each(tracepoint, list)
		free(tracepoint->name);
	vec_free(list);
}
