#include "base/write.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/*
 * The page cache takes memory in blocks as large as the write. Free blocks of 2 MiB are what a
 * virtual machine gives back to its host, so taking them can double the cost of writing.
 */
#define LARGEST_WRITE (256UL << 10)

static int write_fully(int fd, const char *bytes, size_t size, const u64 *offset)
{
	for (size_t done = 0; done < size;) {
		size_t part = MIN(size - done, LARGEST_WRITE);
		ssize_t written = offset ? pwrite(fd, bytes + done, part, (off_t)(*offset + done)) :
					   write(fd, bytes + done, part);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

int write_all(int fd, const void *bytes, size_t size)
{
	return write_fully(fd, bytes, size, NULL);
}

int pwrite_all(int fd, const void *bytes, size_t size, u64 offset)
{
	return write_fully(fd, bytes, size, &offset);
}
