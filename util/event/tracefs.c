#include "event/tracefs.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/mount.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"

#define USUAL_PLACE "/sys/kernel/tracing"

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

struct error *tracefs_find(char **path)
{
	*path = find_mounted();
	if (*path)
		return NULL;
	if (mount("nodev", USUAL_PLACE, "tracefs", 0, NULL))
		return error__remedy(
			error__system(errno, "tracepoints need tracefs, which cannot be mounted"),
			"run 'sudo mount -t tracefs nodev " USUAL_PLACE "'");
	*path = xstrdup(USUAL_PLACE);
	return NULL;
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

static void list_events(const char *root, const char *system, str_vec *events)
{
	autofree char *folder = xasprintf("%s/events/%s", root, system);

	(void)directory_list(folder, events);
}

static struct error *no_match(const char *root, const str_vec *systems, const char *typed)
{
	struct suggestion nearest = { .typed = typed };

	vec_for_each(system, systems) {
		__cleanup(str_vec__free) str_vec events = { 0 };

		list_events(root, *system, &events);
		vec_for_each(event, &events) {
			autofree char *name = xasprintf("%s:%s", *system, *event);

			if (!str_equal(name, typed))
				suggestion__offer(&nearest, name);
		}
	}
	return suggestion__error(&nearest, "tracepoint", "see 'perf list tracepoint'");
}

static int match_in_system(const char *root, const char *system, const char *pattern,
			   tracepoint_list *found)
{
	__cleanup(str_vec__free) str_vec events = { 0 };

	list_events(root, system, &events);
	vec_for_each(event, &events) {
		s64 id;

		if (fnmatch(pattern, *event, 0))
			continue;
		errno = 0;
		if (file_read_number(&id, "%s/events/%s/%s/id", root, system, *event))
			vec_push(found, { xasprintf("%s:%s", system, *event), (u64)id });
		else if (errno == EACCES)
			return errno;
	}
	return 0;
}

struct error *tracefs_find_events(const char *system, const char *event, tracepoint_list *found)
{
	__cleanup(str_vec__free) str_vec systems = { 0 };
	autofree char *typed = xasprintf("%s:%s", system, event);
	autofree char *folder = NULL;
	autofree char *root = NULL;
	size_t before = found->len;
	int code;

	TRY(tracefs_find(&root));
	folder = xasprintf("%s/events", root);
	code = directory_list(folder, &systems);
	vec_for_each(name, &systems) {
		if (!code && fnmatch(system, *name, 0) == 0)
			code = match_in_system(root, *name, event, found);
	}
	if (code)
		return unreadable(code, root);
	return found->len > before ? NULL : no_match(root, &systems, typed);
}

void tracepoint_list__free(tracepoint_list *list)
{
	vec_for_each(tracepoint, list)
		free(tracepoint->name);
	vec_free(list);
}
