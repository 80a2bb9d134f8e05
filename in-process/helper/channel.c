#include "in-process/helper/channel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "in-process/helper/pages.h"

/* A recorder that drains nothing for this long is stopped, and the program goes on without it. */
#define PATIENCE_NS (2 * NSEC_PER_SEC)
#define FIRST_NAP_NS (200 * NSEC_PER_USEC)
/* Hundreds of threads that woke more often would leave the recorder no time to make room. */
#define LONGEST_NAP_NS (50 * NSEC_PER_MSEC)
#define STRANGER (-1)

struct helper_channel *channel;
PER_THREAD volatile bool allocates_for_helper;
static const char *own_path = "";
/* A fork finds it zeroed, even before its handlers have run. */
static atomic_int *known_pid;
static PER_THREAD pid_t own_tid, pid_of_own_tid;
static atomic_uint given_up_at = UINT_MAX;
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

bool channel__connect(void)
{
	static bool has_tried;
	long memory = -1;
	Dl_info self;
	int fd;

	if (has_tried)
		return channel != NULL;
	has_tried = true;
	own_path = dladdr(channel__connect, &self) ? self.dli_fname : "";
	known_pid = pages__new(sizeof(*known_pid));
	fd = known_pid ? open_beside(own_path) : -1;
	if (fd < 0)
		return false;
	memory = syscall(SYS_mmap, NULL, sizeof(*channel), (long)(PROT_READ | PROT_WRITE),
			 (long)MAP_SHARED, (long)fd, 0L);
	close(fd);
	if (memory == -1)
		return false;
	channel = (void *)memory; // NOLINT(performance-no-int-to-ptr): what the call returns
	madvise(channel, sizeof(*channel), MADV_DONTDUMP);
	return true;
}

const char *channel__helper_path(void)
{
	return own_path;
}

static bool sees_recorder(void)
{
	int saved_errno = errno;
	bool sees = kill(channel->settings.recorder_pid, 0) == 0 || errno != ESRCH;

	errno = saved_errno;
	return sees;
}

s32 channel__own_pid(void)
{
	if (!*known_pid)
		*known_pid = getppid() && sees_recorder() ? getpid() : STRANGER;
	return *known_pid;
}

bool channel__is_stranger(void)
{
	return channel__own_pid() == STRANGER;
}

bool channel__is_open(void)
{
	return !channel->is_closed && !channel__is_stranger();
}

void channel__note_ids(void)
{
	if (pid_of_own_tid == channel__own_pid())
		return;
	own_tid = (pid_t)syscall(SYS_gettid);
	pid_of_own_tid = channel__own_pid();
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
	    !atomic_compare_exchange_strong_explicit(&block->locked_by, &nobody, channel__own_pid(),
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
	if (!sees_recorder())
		channel->is_closed = true;
	return false;
}

struct helper_message *channel__begin(enum helper_message_kind kind, size_t most)
{
	struct helper_message *message;
	unsigned int index;

	if (!channel__is_open() || !lock_block(sizeof(*message) + most, &index))
		return NULL;
	last_block = index;
	channel__note_ids();
	message = (void *)(channel->data[index] + channel->blocks[index].used);
	*message =
		(struct helper_message){ sizeof(*message), kind, pid_of_own_tid, .tid = own_tid };
	return message;
}

/* The raw call is no point at which the thread could be cancelled. */
struct helper_message *channel__await(enum helper_message_kind kind, size_t most)
{
	struct helper_message *message;
	unsigned int drains = 0;
	struct timespec nap = { 0, FIRST_NAP_NS };
	u64 deadline = 0;

	while (!(message = channel__begin(kind, most)) && channel__is_open() &&
	       channel->drains != given_up_at) {
		if (!deadline || drains != channel->drains) {
			drains = channel->drains;
			deadline = monotonic_ns() + PATIENCE_NS;
		} else if (monotonic_ns() > deadline) {
			given_up_at = drains;
		}
		syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &nap, NULL);
		nap.tv_nsec = MIN(nap.tv_nsec * 2, (long)LONGEST_NAP_NS);
	}
	return message;
}

void channel__send(struct helper_message *message)
{
	size_t place = (size_t)((const u8 *)message - channel->data[0]);
	struct helper_block *block = &channel->blocks[place / HELPER_BLOCK_SIZE];

	message->time = channel__now();
	/* Pairs with the recorder's acquiring read: the bytes up to there are whole. */
	atomic_store_explicit(&block->used, (u32)(place % HELPER_BLOCK_SIZE) + message->size,
			      memory_order_release);
	atomic_store_explicit(&block->locked_by, 0, memory_order_release);
}
