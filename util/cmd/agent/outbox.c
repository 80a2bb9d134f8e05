#include "cmd/agent/outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"

static char *slip_path(const char *folder, const char *piece)
{
	return xasprintf("%s/" OUTBOX_FOLDER "/%s", folder, piece);
}

struct error *outbox__add(const char *folder, const char *piece)
{
	autofree char *outbox = slip_path(folder, "");
	autofree char *slip = slip_path(folder, piece);
	int code = directory_create(outbox, 0700);
	autoclose int fd = code ? -1 : open(slip, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	return fd < 0 ? error__system(code ?: errno, "cannot create %s", slip) : NULL;
}

bool outbox__remove(const char *folder, const char *piece)
{
	autofree char *slip = slip_path(folder, piece);

	return unlink(slip) == 0;
}

int outbox__lock(const char *folder)
{
	autofree char *outbox = slip_path(folder, "");
	int fd = directory_create(outbox, 0700) ? -1 : open(outbox, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

void outbox__list(const char *folder, str_vec *pieces)
{
	autofree char *outbox = slip_path(folder, "");

	directory_list(outbox, pieces);
}

void outbox__remove_orphans(const char *folder)
{
	__cleanup(str_vec__free) str_vec pieces = { 0 };

	outbox__list(folder, &pieces);
	vec_for_each(piece, &pieces) {
		autofree char *path = xasprintf("%s/%s", folder, *piece);

		if (access(path, F_OK) && errno == ENOENT)
			outbox__remove(folder, *piece);
	}
}

/* It is the slip's length, which takes no room on a full disk and cannot be half written. */
u32 outbox__progress(const char *folder, const char *piece)
{
	autofree char *slip = slip_path(folder, piece);
	struct stat status;

	return stat(slip, &status) ? 0 : (u32)status.st_size;
}

void outbox__set_progress(const char *folder, const char *piece, u32 progress)
{
	autofree char *slip = slip_path(folder, piece);

	if (truncate(slip, progress) && errno != ENOENT)
		error__warn(error__system(errno, "cannot note in %s what was sent", slip));
}
