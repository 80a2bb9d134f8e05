#include "in-process/lua/peek.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

size_t peek__copy(const struct peek *peek, u64 address, void *to, size_t size)
{
	struct iovec local = { to, size }, remote = { pointer_to(address), size };
	long copied = syscall(SYS_process_vm_readv, peek->pid, &local, 1UL, &remote, 1UL, 0UL);

	return copied < 0 ? 0 : (size_t)copied;
}

int peek__init(struct peek *peek)
{
	pid_t copy = 0;

	/* The process's own id stops working here when its main thread exits. */
	peek->pid = gettid();
	peek__forget(peek);
	return peek__copy(peek, (uintptr_t)&peek->pid, &copy, sizeof(copy)) ? 0 : errno;
}

void peek__forget(struct peek *peek)
{
	memset(peek->kept, 0, sizeof(peek->kept));
}

static const u8 *find_page(struct peek *peek, u64 number)
{
	size_t slot = number % PEEK_PAGES;

	if (peek->kept[slot].number_plus_one != number + 1) {
		peek->kept[slot].number_plus_one = number + 1;
		peek->kept[slot].is_readable =
			number && peek__copy(peek, number * PEEK_PAGE_SIZE, peek->pages[slot],
					     PEEK_PAGE_SIZE) == PEEK_PAGE_SIZE;
	}
	return peek->kept[slot].is_readable ? peek->pages[slot] : NULL;
}

bool peek__bytes(struct peek *peek, u64 address, void *to, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		const u8 *page = find_page(peek, (address + done) / PEEK_PAGE_SIZE);
		size_t offset = (address + done) % PEEK_PAGE_SIZE;

		if (!page)
			return false;
		piece = MIN(size - done, PEEK_PAGE_SIZE - offset);
		memcpy((u8 *)to + done, page + offset, piece);
	}
	return true;
}

void peek__string(struct peek *peek, u64 address, char *to, size_t size)
{
	size_t length = 0;

	while (length < size - 1 && (to[length] = (char)peek__u8(peek, address + length)))
		length++;
	to[length] = '\0';
}
