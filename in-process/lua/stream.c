#include "in-process/lua/stream.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "in-process/lua/signal-safe.h"

/* A standard descriptor that was closed is still written to, by number. */
static int open_above_standard(const char *path)
{
	int fd = (int)TEMP_FAILURE_RETRY(
		open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0644));
	int moved;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return moved;
}

/* This kind of lock is not inherited. A file system that has none is no reason to refuse. */
static bool is_locked_by_another(int fd)
{
	struct flock whole = { .l_type = F_WRLCK };

	return fcntl(fd, F_SETLK, &whole) && (errno == EAGAIN || errno == EACCES);
}

static int claim_and_empty(int fd)
{
	if (is_locked_by_another(fd))
		return EBUSY;
	return TEMP_FAILURE_RETRY(ftruncate(fd, 0)) ? errno : 0;
}

/* As perf record does. What cannot be renamed, and what a link leads to, is written over. */
static void keep_as_old(const char *path)
{
	char old[PATH_MAX];
	struct stat status;
	int fd;

	if (lstat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
	    snprintf(old, sizeof(old), "%s.old", path) >= (int)sizeof(old))
		return;
	fd = open_above_standard(path);
	if (fd < 0)
		return;
	if (!is_locked_by_another(fd))
		(void)rename(path, old);
	close(fd);
}

int stream__open(struct stream *stream, const char *path)
{
	struct stat status = { 0 };
	int fd, code;

	keep_as_old(path);
	fd = open_above_standard(path);
	if (fd < 0)
		return errno;
	code = fstat(fd, &status) ? errno : S_ISREG(status.st_mode) ? claim_and_empty(fd) : 0;
	if (code) {
		close(fd);
		return code;
	}
	stream->fd = fd;
	stream->device = status.st_dev;
	stream->inode = status.st_ino;
	return 0;
}

/* A daemon closes every descriptor, and may get the same number for a file of its own. */
static bool still_has_file(const struct stream *stream)
{
	struct stat status;

	return !fstat(stream->fd, &status) && status.st_dev == stream->device &&
	       status.st_ino == stream->inode;
}

void stream__close(struct stream *stream)
{
	if (still_has_file(stream) && close(stream->fd) && errno != EINTR && !stream->error)
		stream->error = errno;
	stream->fd = -1;
}

int stream__flush(struct stream *stream)
{
	sigset_t fatal = signal_set_of(SIGPIPE), before;

	if (!stream->error && !still_has_file(stream))
		stream->error = EBADF;
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	for (size_t done = 0; done < stream->used && !stream->error;) {
		ssize_t written = write(stream->fd, stream->buffer + done, stream->used - done);

		if (written > 0)
			done += (size_t)written;
		else if (!written || errno != EINTR)
			stream->error = written ? errno : EIO;
		if (stream->error == EPIPE || stream->error == EFBIG)
			take_pending_signal(stream->error == EPIPE ? SIGPIPE : SIGXFSZ, NULL);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	stream->used = 0;
	return stream->error;
}

void stream__byte(struct stream *stream, u8 byte)
{
	if (stream->used == sizeof(stream->buffer))
		stream__flush(stream);
	stream->buffer[stream->used++] = byte;
}

void stream__bytes(struct stream *stream, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		stream__byte(stream, ((const u8 *)bytes)[i]);
}

void stream__number(struct stream *stream, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		stream__byte(stream, (u8)number | 0x80);
	stream__byte(stream, (u8)number);
}

void stream__string(struct stream *stream, const char *text, size_t length)
{
	stream__number(stream, length);
	stream__bytes(stream, text, length);
}
