#include "base/remote.h"

#include <errno.h>
#include <sys/uio.h>

static struct iovec far_bytes(u64 address, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	return (struct iovec){ (void *)(uintptr_t)address, size };
}

static ssize_t fetch(const struct remote *remote, u64 address, void *bytes, size_t size)
{
	struct iovec far = far_bytes(address, size);

	memset(bytes, 0, size);
	return process_vm_readv(remote->pid, &(struct iovec){ bytes, size }, 1, &far, 1, 0);
}

bool remote__read(struct remote *remote, u64 address, void *bytes, size_t size)
{
	ssize_t count = fetch(remote, address, bytes, size);

	if (count != (ssize_t)size && !remote->failure)
		remote->failure = count < 0 ? errno : EFAULT;
	return count == (ssize_t)size;
}

bool remote__copy(struct remote *remote, u64 address, size_t size, struct strbuf *bytes)
{
	strbuf__clear(bytes);
	strbuf__fill(bytes, '\0', size);
	return !size || remote__read(remote, address, bytes->data, size);
}

u64 remote__number(struct remote *remote, u64 address, size_t size)
{
	u64 number = 0;

	remote__read(remote, address, &number, MIN(size, sizeof(number)));
	return number;
}

void remote__read_start(struct remote *remote, u64 address, void *bytes, size_t size)
{
	fetch(remote, address, bytes, size - 1);
	((u8 *)bytes)[size - 1] = 0;
}

void remote__write_byte(struct remote *remote, u64 address, u8 byte)
{
	struct iovec far = far_bytes(address, 1);

	process_vm_writev(remote->pid, &(struct iovec){ &byte, 1 }, 1, &far, 1, 0);
}
