#include "cmd/compare/trees.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/compare/shell.h"

#define SUBMODULE_ENTRY "160000 commit "
#define LINK_ENTRY "120000 blob "
#define MOST_ARGUMENTS 16

static struct error *run_git(const char *repository, struct strbuf *output, va_list arguments)
{
	/* A hook of the user's is for their own checkouts. */
	const char *argv[MOST_ARGUMENTS] = { "git", "-C", repository, "-c",
					     "core.hooksPath=/dev/null" };
	autoclose int said = memfd_create("output", MFD_CLOEXEC);
	autoclose int complaints = memfd_create("errors", MFD_CLOEXEC);
	size_t count = 5;
	struct error *error;
	STRBUF(lines);

	while ((argv[count] = va_arg(arguments, const char *)))
		count++;
	error = run_to_end("git", (char *const *)argv, said, complaints);
	if (!error && output && lseek(said, 0, SEEK_SET) == 0)
		file_read_fd(said, output);
	if (!error || stop_signal)
		return error;
	add_end_of_output(&lines, complaints);
	if (!lines.len)
		return error;
	error__free(error);
	return error__new("git %s: %.*s", argv[5], (int)strcspn(lines.data + 2, "\n"),
			  lines.data + 2);
}

static struct error *git(const char *repository, struct strbuf *output, ...)
{
	struct error *error;
	va_list arguments;

	va_start(arguments, output);
	error = run_git(repository, output, arguments);
	va_end(arguments);
	return error;
}

struct error *trees__ask_git(const struct trees *trees, struct strbuf *output, ...)
{
	struct error *error;
	va_list arguments;

	va_start(arguments, output);
	error = run_git(trees->source, output, arguments);
	va_end(arguments);
	return error;
}

static char *without_newline(struct strbuf *text)
{
	strbuf__set_len(text, text->len - (text->len > 0));
	return strbuf__detach(text);
}

struct error *trees__open(struct trees *trees, const char *revision)
{
	autofree char *commit = xasprintf("%s^{commit}", revision);
	autofree char *here = getcwd(NULL, 0);
	autofree char *temporary = NULL;
	autofree char *prefix = NULL;
	struct error *error;
	STRBUF(text);

	TRY(error__context(git(".", &text, "rev-parse", "--show-toplevel", NULL), "--git"));
	trees->source = without_newline(&text);
	TRY(git(".", &text, "rev-parse", "--show-prefix", NULL));
	prefix = without_newline(&text);
	error = git(".", &text, "rev-parse", "--verify", "--quiet", "--end-of-options", commit,
		    NULL);
	if (error) {
		error__free(error);
		error = error__new("--git: there is no commit '%s'", revision);
		error__free(git(".", &text, "rev-parse", "--is-shallow-repository", NULL));
		return str_starts_with(strbuf__str(&text), "true") ?
			       error__remedy(
				       error,
				       "a shallow clone needs 'git fetch --unshallow' first") :
			       error;
	}
	trees->base = without_newline(&text);
	/* Inside a hook these are set, and would turn every command to the user's own tree. */
	unsetenv("GIT_DIR");
	unsetenv("GIT_WORK_TREE");
	unsetenv("GIT_INDEX_FILE");
	setenv("PERF_ORIGIN", here ?: trees->source, true);
	TRY(directory_create_temporary("perf-trees", &temporary));
	trees->root = realpath(temporary, NULL) ?: steal(temporary);
	for (enum side side = OLD; side < NR_SIDES; side++)
		trees->directories[side] =
			xasprintf("%s/%s%s%.*s", trees->root, side_name(side), *prefix ? "/" : "",
				  (int)strlen(prefix) - (*prefix != 0), prefix);
	return NULL;
}

static struct error *add_worktree(struct trees *trees, enum side side, const char *repository,
				  const char *path, const char *commit)
{
	vec_push(&trees->worktrees[side], { xstrdup(repository), xstrdup(path) });
	return git(repository, NULL, "worktree", "add", "--quiet", "--detach",
		   commit ? "--checkout" : "--no-checkout", path, commit ?: "HEAD", NULL);
}

static bool is_repository(const char *folder)
{
	autofree char *marker = xasprintf("%s/.git", folder);

	return access(marker, F_OK) == 0;
}

/* Whether the path, taken from the folder of @name, leaves the tree that @name is in. */
static bool leaves_tree(const char *name, const char *target)
{
	autofree char *folder = path_dirname(name);
	autofree char *path = xasprintf("%s/%s", folder, target);
	int depth = 0;

	for (char *rest = path, *part; depth >= 0 && (part = strsep(&rest, "/"));)
		depth += str_equal(part, "..") ? -1 : *part && !str_equal(part, ".");
	return depth < 0;
}

/* A link into the user's tree must lead into the copy, and one out of it to where it did. */
static void mend_link(const struct trees *trees, enum side side, const char *link)
{
	autofree char *root = xasprintf("%s/%s/", trees->root, side_name(side));
	autofree char *mended = NULL;
	const char *name = str_after(link, root), *inside;
	char target[PATH_MAX] = "";

	if (!name || readlink(link, target, sizeof(target) - 1) < 0)
		return;
	inside = str_after(target, trees->source);
	if (inside && (!*inside || *inside == '/')) {
		mended = xasprintf("%s%s", root, inside);
	} else if (*target != '/' && leaves_tree(name, target)) {
		autofree char *folder = path_dirname(name);

		mended = xasprintf("%s/%s/%s", trees->source, folder, target);
	}
	if (mended && unlink(link) == 0 && symlink(mended, link))
		error__warn(error__system(errno, "cannot create %s", link));
}

/* Submodules come from those that the user has, so nothing is fetched. */
static struct error *check_out(struct trees *trees, enum side side, const char *repository,
			       const char *path, const char *commit)
{
	STRBUF(listing);

	TRY(add_worktree(trees, side, repository, path, commit));
	TRY(git(repository, &listing, "ls-tree", "-r", "-z", commit, NULL));
	for (char *entry = listing.data; entry < listing.data + listing.len;
	     entry += strlen(entry) + 1) {
		const char *id = str_after(entry, SUBMODULE_ENTRY),
			   *name = id ? strchr(id, '\t') : NULL;
		autofree char *inner_commit = name ? xstrndup(id, (size_t)(name - id)) : NULL;
		autofree char *from = name ? xasprintf("%s/%s", repository, name + 1) : NULL;
		autofree char *to = name ? xasprintf("%s/%s", path, name + 1) : NULL;

		if (name && is_repository(from))
			TRY(check_out(trees, side, from, to, inner_commit));
		if (str_starts_with(entry, LINK_ENTRY)) {
			autofree char *link = xasprintf("%s/%s", path, strchr(entry, '\t') + 1);

			mend_link(trees, side, link);
		}
	}
	return NULL;
}

/* Returns 0 or an errno value. */
static int copy_entry(const char *from, const char *to, const struct stat *status)
{
	autofree char *folder = path_dirname(to);
	autoclose int source = -1;
	autoclose int copy = -1;
	char target[PATH_MAX] = "";
	int code = directory_create(folder, 0777);

	if (code)
		return code;
	if (S_ISLNK(status->st_mode))
		return readlink(from, target, sizeof(target) - 1) < 0 || symlink(target, to) ?
			       errno :
			       0;
	source = open(from, O_RDONLY | O_CLOEXEC);
	copy = source < 0 ?
		       -1 :
		       open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & 0777);
	return copy < 0 ? errno : file_copy(source, copy);
}

/* For builds that ask git for their files. */
static struct error *copy_index(const char *from, const char *to)
{
	const char *argv[] = {
		"/bin/sh",
		"-c",
		"git -C \"$0\" ls-files -sz | git -C \"$1\" update-index -z --index-info",
		from,
		to,
		NULL
	};

	return run_to_end("git update-index", (char *const *)argv, -1, -1);
}

/* What git would commit with --all, and the new files that it does not ignore. */
static struct error *copy_working_tree(struct trees *trees, const char *repository,
				       const char *path)
{
	struct error *unborn;
	bool has_commit;
	STRBUF(listing);

	TRY(git(repository, &listing, "ls-files", "-z", "--cached", "--others",
		"--exclude-standard", NULL));
	/* A repository inside may have no commit yet, and is then just files. */
	unborn = git(repository, NULL, "rev-parse", "--verify", "--quiet", "HEAD", NULL);
	has_commit = !unborn;
	error__free(unborn);
	if (has_commit) {
		TRY(add_worktree(trees, NEW, repository, path, NULL));
		TRY(copy_index(repository, path));
	}
	for (char *name = listing.data; name < listing.data + listing.len;
	     name += strlen(name) + 1) {
		autofree char *from = xasprintf("%s/%s", repository, name);
		autofree char *to = xasprintf("%s/%s", path, name);
		struct stat status;
		int code = 0;

		/* It may have been deleted, or be listed twice during a merge. */
		if (lstat(from, &status) || lstat(to, &(struct stat){ 0 }) == 0)
			continue;
		if (S_ISDIR(status.st_mode) && is_repository(from))
			TRY(copy_working_tree(trees, from, to));
		else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
			code = copy_entry(from, to, &status);
		if (code)
			return error__system(code, "cannot copy %s", from);
		if (S_ISLNK(status.st_mode))
			mend_link(trees, NEW, to);
	}
	return NULL;
}

static struct error *forget_worktree(const struct worktree *worktree)
{
	return git(worktree->repository, NULL, "worktree", "remove", "--force", "--force",
		   worktree->path, NULL);
}

static void remove_side(struct trees *trees, enum side side)
{
	while (trees->worktrees[side].len) {
		struct worktree last = trees->worktrees[side].items[--trees->worktrees[side].len];
		struct error *error;

		remove_tree(last.path);
		/* A signal may end git before it has done this. */
		error = forget_worktree(&last);
		error__free(error && stop_signal ? forget_worktree(&last) : NULL);
		error__free(error);
		free(last.repository);
		free(last.path);
	}
}

struct error *trees__build(struct trees *trees, enum side side, const char *commit)
{
	autofree char *path = xasprintf("%s/%s", trees->root, side_name(side));
	autofree char *what = commit ? xasprintf("%.12s", commit) : xstrdup("the working tree");
	autoclose int output = memfd_create("build", MFD_CLOEXEC);
	char *const argv[] = { "/bin/sh",
			       "-c",
			       "cd \"$0\" && exec /bin/sh -c \"$1\"",
			       trees->directories[side],
			       (char *)trees->build,
			       NULL };
	struct error *error;
	int code;

	remove_side(trees, side);
	TRY(commit ? check_out(trees, side, trees->source, path, commit) :
		     copy_working_tree(trees, trees->source, path));
	/* Git keeps no folder that is empty or ignored, as one for building in is. */
	code = directory_create(trees->directories[side], 0777);
	if (code)
		return error__system(code, "cannot create %s", trees->directories[side]);
	if (!trees->build)
		return NULL;
	if (!trees->is_quiet)
		log_status("Building %s", what);
	setenv("PERF_SIDE", side_name(side), true);
	error = run_to_end(trees->build, argv, output, output);
	strbuf__clear(&trees->last_words);
	if (error)
		add_end_of_output(&trees->last_words, output);
	return error__context(error, "cannot build %s", what);
}

void trees__close(struct trees *trees)
{
	for (enum side side = OLD; side < NR_SIDES; side++) {
		remove_side(trees, side);
		vec_free(&trees->worktrees[side]);
		free(trees->directories[side]);
	}
	if (trees->root)
		remove_tree(trees->root);
	free(trees->root);
	free(trees->source);
	free(trees->base);
	strbuf__free(&trees->last_words);
}
