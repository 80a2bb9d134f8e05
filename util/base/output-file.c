#include "base/output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/recording-magic.h"
#include "base/text.h"

#define NEW_FILE_MODE 0666
#define MOST_LINKS 40
#define MOST_NAME_TRIES 1000

/* A link stays, and the file that it names is written, even if there is none yet. */
static char *follow_links(const char *path)
{
	char *followed = xstrdup(path);
	char link[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MOST_LINKS && (length = readlink(followed, link, sizeof(link) - 1)) > 0;
	     i++) {
		autofree char *folder = path_dirname(followed);

		link[length] = '\0';
		free(followed);
		followed = *link == '/' ? xstrdup(link) : xasprintf("%s/%s", folder, link);
	}
	return followed;
}

int file_name_beside(const char *target, int *fd, mode_t mode, char **temporary)
{
	autofree char *folder = path_dirname(target);
	autofree char *unnamed = xasprintf("/proc/self/fd/%d", *fd);

	for (int i = 0; i < MOST_NAME_TRIES && !*temporary; i++) {
		autofree char *name = xasprintf("%s/.perf-output.%d.%d", folder, getpid(), i);
		int result;

		if (*fd >= 0)
			result = linkat(AT_FDCWD, unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
		else
			result = *fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (result >= 0)
			*temporary = steal(name);
		else if (errno != EEXIST)
			return errno;
	}
	return *temporary ? 0 : EEXIST;
}

int file_create_beside(const char *target, int *fd, mode_t mode, char **temporary)
{
	autofree char *folder = path_dirname(target);

	/* Naming it later needs /proc. */
	*fd = access("/proc/self/fd", X_OK) ? -1 :
					      open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	return *fd < 0 ? file_name_beside(target, fd, mode, temporary) : 0;
}

static int create_beside_target(struct output_file *file, const struct stat *old)
{
	int code;

	if (old && access(file->target, W_OK))
		return errno;
	code = file_create_beside(file->target, &file->output.fd, NEW_FILE_MODE, &file->temporary);
	if (!code && old)
		fchmod(file->output.fd, old->st_mode & ACCESSPERMS);
	return code;
}

static bool is_standard_output(const struct stat *status)
{
	struct stat out;

	return fstat(STDOUT_FILENO, &out) == 0 && is_same_file(&out, status);
}

struct error *output_spares_recording(const char *path)
{
	if (!file_is_recording(path))
		return NULL;
	return error__remedy(error__new("%s is a recording, and would be overwritten", path),
			     "choose another name for the output");
}

struct error *output_file__open(struct output_file *file, const char *path)
{
	struct stat old;
	bool exists;
	int code;

	*file = (struct output_file){ .output.fd = STDOUT_FILENO };
	if (!path || str_equal(path, "-"))
		return NULL;
	if (!*path)
		return error__new("the output file's name is empty");
	exists = stat(path, &old) == 0;
	if (!exists && errno != ENOENT)
		return error__system(errno, "cannot write %s", path);
	TRY(output_spares_recording(path));
	if (exists && is_standard_output(&old))
		return NULL;
	*file = (struct output_file){ .output.fd = -1, .name = path };
	if (exists && !S_ISREG(old.st_mode)) {
		file->output.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		code = file->output.fd < 0 ? errno : 0;
	} else {
		file->target = follow_links(path);
		code = create_beside_target(file, exists ? &old : NULL);
	}
	if (!code)
		return NULL;
	free(steal(file->target));
	return error__system(code, "cannot write %s", path);
}

static int put_in_place(struct output_file *file)
{
	int code = file_name_beside(file->target, &file->output.fd, 0, &file->temporary);

	/* A network file system reports a full disk only now. */
	if (close(steal_fd(&file->output.fd)) && !code)
		code = errno;
	if (!code && rename(file->temporary, file->target))
		code = errno;
	return code;
}

struct error *output_file__close(struct output_file *file, struct error *failure)
{
	int code;

	/* The profiled command may have made one meanwhile. */
	if (!failure && file->target)
		failure = output_spares_recording(file->name);
	if (failure)
		strbuf__clear(&file->output.text);
	if (!file->name)
		return error__first(failure, output__finish(&file->output));
	output__flush(&file->output);
	strbuf__free(&file->output.text);
	code = file->output.error_code;
	if (!failure && !code && file->target)
		code = put_in_place(file);
	if ((failure || code) && file->temporary)
		unlink(file->temporary);
	close_descriptor(&file->output.fd);
	free(steal(file->temporary));
	free(steal(file->target));
	return failure || !code ? failure : error__system(code, "cannot write %s", file->name);
}
