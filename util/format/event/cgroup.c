#include "format/event/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <regex.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "format/event/evlist.h"

char *cgroup_mount_point(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	while (mounts && (mount = getmntent(mounts))) {
		/* Mounting the controller the old way takes it out of the unified hierarchy. */
		bool owns_controller =
			str_equal(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event");

		if (owns_controller || (!found && str_equal(mount->mnt_type, "cgroup2"))) {
			free(found);
			found = xstrdup(mount->mnt_dir);
		}
		if (owns_controller)
			break;
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

/* Lines are "NUMBER:CONTROLLERS:PATH". The unified hierarchy's has no controllers. */
u64 cgroup_of_thread(const char *root, int tid)
{
	autofree char *text = file_read_value("/proc/%d/cgroup", tid);
	autofree char *folder = NULL;
	const char *found = NULL;
	struct stat status;

	for (char *rest = text, *line; (line = text_next_line(&rest));) {
		const char *controllers = strsep(&line, ":") ? strsep(&line, ":") : NULL;

		if (line && (strstr(controllers, "perf_event") || (!*controllers && !found)))
			found = line;
	}
	folder = found ? xasprintf("%s%s", root, found) : NULL;
	return folder && stat(folder, &status) == 0 ? status.st_ino : 0;
}

struct error *cgroup_path(const char *name, char **path)
{
	autofree char *root = cgroup_mount_point();
	const char *below_root;

	if (!root)
		return error__remedy(error__new("no cgroup file system is mounted"),
				     "mount -t cgroup2 none /sys/fs/cgroup");
	below_root = str_after(name, root);
	*path = xasprintf("%s/%s", root, below_root && *below_root == '/' ? below_root + 1 : name);
	return NULL;
}

struct error *cgroup_open(const char *name, int *fd)
{
	autofree char *root = cgroup_mount_point();
	autofree char *path = NULL;

	TRY(cgroup_path(name, &path));
	*fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return *fd < 0 ? error__system(errno, "cannot open the cgroup '%s' in %s", name, root) :
			 NULL;
}

struct error *option_cgroups(void *target, const char *argument)
{
	const struct evlist *evlist = target;
	autofree char *names = xstrdup(argument);
	bool is_lone = !strchr(argument, ',');
	u32 next = 0;

	evlist__for_each(evsel, evlist)
		next = evsel->cgroup ? evsel->index + 1 : next;
	for (char *rest = names; rest;) {
		const char *name = text_trim(strsep(&rest, ","));

		if (*name && next >= evlist__count(evlist))
			return error__remedy(
				error__new("no event is left for the cgroup '%s'", name),
				"name an event with -e for each cgroup, before -G");
		do {
			if (*name)
				evlist__at(evlist, next)->cgroup = xstrdup(name);
		} while (++next < evlist__count(evlist) && is_lone);
	}
	return NULL;
}

static void add_once(str_vec *names, const char *name)
{
	if (!str_vec__contains(names, name))
		vec_push(names, xstrdup(name));
}

/* Returns how many match, of the cgroup @name and those below it. The root's name is empty here. */
static size_t add_matching(str_vec *names, const regex_t *pattern, const char *root,
			   const char *name)
{
	__cleanup(str_vec__free) str_vec children = { 0 };
	autofree char *path = xasprintf("%s/%s", root, name);
	size_t count;

	if (directory_list(path, &children))
		return 0;
	count = regexec(pattern, *name ? name : "/", 0, NULL, 0) == 0;
	if (count)
		add_once(names, *name ? name : "/");
	vec_for_each(child, &children) {
		autofree char *below = xasprintf("%s%s%s", name, *name ? "/" : "", *child);

		count += add_matching(names, pattern, root, below);
	}
	return count;
}

static struct error *add_name_or_pattern(str_vec *names, const char *name)
{
	autofree char *root = cgroup_mount_point();
	autoclose int fd = -1;
	struct error *error = cgroup_open(name, &fd);
	regex_t pattern;
	size_t count;

	if (!error)
		add_once(names, name);
	if (!error || !root || !strpbrk(name, "^$*+?|()[]{}"))
		return error;
	error__free(error);
	if (regcomp(&pattern, name, REG_EXTENDED | REG_NOSUB))
		return error__new("'%s' is neither a cgroup nor a regular expression", name);
	count = add_matching(names, &pattern, root, "");
	regfree(&pattern);
	return count ? NULL : error__new("no cgroup in %s matches '%s'", root, name);
}

struct error *option_each_cgroup(void *names, const char *argument)
{
	__cleanup(str_vec__free) str_vec typed = { 0 };

	TRY(option_name_list(&typed, argument));
	vec_for_each(name, &typed)
		TRY(add_name_or_pattern(names, *name));
	return typed.len ? NULL : error__new("no cgroup is named");
}
