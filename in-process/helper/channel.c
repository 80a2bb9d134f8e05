#include "in-process/helper/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

struct helper_channel *channel;
static pid_t own_pid;
static PER_THREAD pid_t own_tid;
static PER_THREAD unsigned int last_block;

static int open_beside(const char *helper_path)
{
	const char *name = strrchr(helper_path, '/');
	int image = open(helper_path, O_RDONLY | O_CLOEXEC);
	struct helper_trailer trailer;
	char path[PATH_MAX];
	bool has_trailer;

	if (image < 0)
		return -1;
	has_trailer = lseek(image, -(off_t)sizeof(trailer), SEEK_END) > 0 &&
		      read(image, &trailer, sizeof(trailer)) == sizeof(trailer);
	close(image);
	if (!name || !has_trailer)
		return -1;
	snprintf(path, sizeof(path), "%.*s/%d", (int)(name - helper_path), helper_path,
		 trailer.channel_fd);
	return open(path, O_RDWR | O_CLOEXEC);
}

bool channel__open(const char *helper_path)
{
	int fd = open_beside(helper_path);
	void *memory;

	if (fd < 0)
		return false;
	memory = mmap(NULL, sizeof(*channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (memory == MAP_FAILED)
		return false;
	madvise(memory, sizeof(*channel), MADV_DONTDUMP);
	own_pid = getpid();
	channel = memory;
	return !channel->is_closed;
}

void channel__note_fork(void)
{
	own_pid = getpid();
	own_tid = 0;
}

u64 channel__now(void)
{
	return clock_now_ns(channel->settings.clock) + channel->settings.clock_offset;
}

static bool try_block(unsigned int index, size_t most)
{
	struct helper_block *block = &channel->blocks[index];
	int nobody = 0;

	/* Pairs with the release in channel__send(), and with the recorder's as it empties it. */
	if (atomic_load_explicit(&block->used, memory_order_relaxed) + most > HELPER_BLOCK_SIZE ||
	    !atomic_compare_exchange_strong_explicit(&block->locked_by, &nobody, own_pid,
						     memory_order_acquire, memory_order_relaxed))
		return false;
	if (atomic_load_explicit(&block->used, memory_order_relaxed) + most <= HELPER_BLOCK_SIZE)
		return true;
	atomic_store_explicit(&block->locked_by, 0, memory_order_release);
	return false;
}

/* The thread's last block is in its cache. After that the lowest keep the memory in use small. */
static bool lock_block(size_t most, unsigned int *index)
{
	*index = last_block;
	if (try_block(*index, most))
		return true;
	for (*index = 0; *index < HELPER_BLOCKS; ++*index) {
		if (try_block(*index, most))
			return true;
	}
	/* A recorder that was killed could not say so. */
	if (kill(channel->settings.recorder_pid, 0) && errno == ESRCH)
		channel->is_closed = true;
	return false;
}

struct helper_message *channel__begin(enum helper_message_kind kind, size_t most)
{
	struct helper_message *message;
	unsigned int index;

	if (channel->is_closed || !lock_block(sizeof(*message) + most, &index))
		return NULL;
	last_block = index;
	if (!own_tid)
		own_tid = (pid_t)syscall(SYS_gettid);
	message = (void *)(channel->data[index] + channel->blocks[index].used);
	*message =
		(struct helper_message){ sizeof(*message), kind, own_pid, own_tid, channel__now() };
	return message;
}

void channel__send(const struct helper_message *message)
{
	size_t place = (size_t)((const u8 *)message - channel->data[0]);
	struct helper_block *block = &channel->blocks[place / HELPER_BLOCK_SIZE];

	/* Pairs with the recorder's acquiring read: the bytes up to there are whole. */
	atomic_store_explicit(&block->used, (u32)(place % HELPER_BLOCK_SIZE) + message->size,
			      memory_order_release);
	atomic_store_explicit(&block->locked_by, 0, memory_order_release);
}
