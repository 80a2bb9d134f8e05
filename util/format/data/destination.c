#include "format/data/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "base/text.h"
#include "format/data/piece-folder.h"
#include "format/data/reader.h"

#define FILE_MODE 0600

static struct error *refuse_if_in_use(const char *path)
{
	if (!piece__is_being_written(path))
		return NULL;
	return error__remedy(error__new("another perf is still writing %s", path),
			     "choose another file with -o, or let that one finish");
}

struct error *destination__open(struct destination *destination, const char *path)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	*destination = (struct destination){ .path = xstrdup(path), .named_fd = -1 };
	if (str_equal(path, "-")) {
		destination->is_pipe = true;
		destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (exists && !S_ISREG(status.st_mode)) {
		destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		destination->is_pipe =
			destination->fd >= 0 && lseek(destination->fd, 0, SEEK_CUR) < 0;
	} else {
		char *link_target = exists && lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ?
					    realpath(path, NULL) :
					    NULL;

		if (link_target) {
			free(destination->path);
			destination->path = link_target;
		}
		destination->is_regular = true;
		errno = file_create_beside(destination->path, &destination->fd, FILE_MODE,
					   &destination->unpublished_path);
	}
	if (destination->fd < 0)
		return error__system(errno, "cannot create %s", path);
	if (isatty(destination->fd))
		return error__remedy(error__new("a recording is not written to a terminal"),
				     "pipe it, or name a file with -o");
	/* On a file system without locks, destination__recover() still saves the data. */
	if (destination->is_regular)
		flock(destination->fd, LOCK_EX | LOCK_NB);
	return NULL;
}

struct error *destination__publish(struct destination *destination, bool keep_old)
{
	const char *path = destination->path;
	autofree char *old_path = xasprintf("%s.old", path);
	struct stat status;
	int code;

	if (!destination->is_regular)
		return NULL;
	TRY(refuse_if_in_use(path));
	code = file_name_beside(path, &destination->fd, 0, &destination->unpublished_path);
	if (code)
		return error__system(code, "cannot create %s", path);
	/* Without a backup, a power cut must not find the name on data that is not yet written. */
	if (!keep_old && fsync(destination->fd))
		return error__system(errno, "cannot write %s", path);
	if (keep_old && stat(path, &status) == 0 && status.st_size) {
		TRY(refuse_if_in_use(old_path));
		if (rename(path, old_path))
			return error__system(errno, "cannot keep the previous recording as %s",
					     old_path);
	}
	destination->named_fd = open(destination->unpublished_path, O_PATH | O_CLOEXEC);
	if (rename(destination->unpublished_path, path))
		return error__system(errno, "cannot create %s", path);
	free(steal(destination->unpublished_path));
	return NULL;
}

static struct error *save_again(const struct destination *destination, char **found)
{
	autofree char *path = xstrdup(destination->path);
	autoclose int fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, FILE_MODE);
	int code;

	if (fd < 0 && errno == EEXIST) {
		free(path);
		path = xasprintf("%s.XXXXXX", destination->path);
		fd = mkostemp(path, O_CLOEXEC);
	}
	code = fd < 0 ? errno : file_copy(destination->fd, fd);
	if (code)
		return error__remedy(
			error__system(code,
				      "%s was deleted while recording, and cannot be saved again",
				      destination->path),
			"record again");
	log_warning("%s was deleted while recording, and is saved again", destination->path);
	*found = steal(path);
	return NULL;
}

struct error *destination__recover(const struct destination *destination, char **found)
{
	autofree char *descriptor = xasprintf("/proc/self/fd/%d", destination->named_fd);
	autofree char *moved = NULL;
	struct stat ours;

	if (!destination->is_regular || fstat(destination->fd, &ours) ||
	    path_names_file(destination->path, &ours)) {
		*found = xstrdup(destination->path);
		return NULL;
	}
	moved = realpath(descriptor, NULL);
	/* NFS gives an open file that is deleted such a name, until it is closed. */
	if (!moved || !path_names_file(moved, &ours) ||
	    str_starts_with(path_basename(moved), ".nfs"))
		return save_again(destination, found);
	*found = steal(moved);
	return NULL;
}

void destination__close(struct destination *destination)
{
	if (!destination->path)
		return;
	if (destination->unpublished_path)
		unlink(destination->unpublished_path);
	close_descriptor(&destination->fd);
	close_descriptor(&destination->named_fd);
	free(steal(destination->unpublished_path));
	free(steal(destination->path));
}

struct error *destination_spares_input(const char *output, const struct reader *input)
{
	autofree char *target = realpath(output, NULL);
	autofree char *backup = xasprintf("%s.old", target ? target : output);
	autofree char *folder = path_dirname(target ? target : output);
	const char *danger = NULL;
	struct stat status;

	if (str_equal(output, "-"))
		return NULL;
	if (target && path_names_file(backup, &input->status))
		danger = "would be kept under the name of the input";
	else if (stat(folder, &status) == 0 && path_names_file(input->name, &status))
		danger = "lies inside the input";
	return danger ? error__remedy(error__new("%s %s", output, danger), "choose another -o") :
			NULL;
}
