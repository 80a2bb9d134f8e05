#include "capture/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/preloading.h"

#define VARIABLE "LD_PRELOAD"
/* From Linux 6.3, where a sysctl can make it the only way to map such a file as code. */
#define MEMFD_EXECUTABLE 0x10U

#ifdef HELPER_FOLDER
EMBED_FILE(python_helper, HELPER_FOLDER "/helper.so");
EMBED_FILE(heap_helper, HELPER_FOLDER "/heap-helper.so");
#define IMAGE(name) name, name##_end
#else
#define IMAGE(name) NULL, NULL
#endif

/* The second also stands in for malloc(), which the first must leave alone. */
static const struct image {
	const char *name;
	const u8 *start, *end;
} images[] = { { "perf-helper", IMAGE(python_helper) },
	       { "perf-heap-helper", IMAGE(heap_helper) } };

static struct error *check_circumstances(void)
{
	const char *preloaded = getenv(VARIABLE) ?: "";

	if (!images[0].start)
		return error__new("perf has no helper for this processor");
	if (bytes_name_sanitizer(preloaded, strlen(preloaded)))
		return error__new("a sanitizer allows no library to be preloaded before it");
	if (prctl(PR_GET_DUMPABLE) != 1)
		return error__remedy(error__new("a command cannot load the helper from a perf that "
						"has capabilities of its own"),
				     "use a copy without them, or run it as root");
	return NULL;
}

static struct error *create_channel(struct helper *helper)
{
	void *memory;

	helper->channel_fd = memfd_create("perf-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (helper->channel_fd < 0 || ftruncate(helper->channel_fd, sizeof(*helper->channel)) ||
	    fcntl(helper->channel_fd, F_ADD_SEALS, F_SEAL_SHRINK) ||
	    (memory = mmap(NULL, sizeof(*helper->channel), PROT_READ | PROT_WRITE, MAP_SHARED,
			   helper->channel_fd, 0)) == MAP_FAILED)
		return error__system(errno, "cannot make memory to share with the helper");
	helper->channel = memory;
	return NULL;
}

/* Files in memory leave nothing behind, and need no folder that allows code. */
static int create_file(const struct image *image)
{
	autoclose int fd = memfd_create(image->name, MFD_CLOEXEC | MEMFD_EXECUTABLE);

	if (fd < 0)
		fd = memfd_create(image->name, MFD_CLOEXEC);
	if (fd < 0 || (errno = write_all(fd, image->start, (size_t)(image->end - image->start))))
		return -1;
	return steal_fd(&fd);
}

static struct error *create_image(struct helper *helper, const struct image *image)
{
	const struct helper_trailer trailer = { helper->channel_fd };
	int code;

	helper->image_fd = create_file(image);
	code = helper->image_fd < 0 ? errno :
				      write_all(helper->image_fd, &trailer, sizeof(trailer));
	return code ? error__system(code, "cannot make the helper's file") : NULL;
}

static const struct image *image_mapped_as(const char *path)
{
	const char *name = str_after(path, "/memfd:");

	for (size_t i = 0; name && i < ARRAY_SIZE(images); i++) {
		if (str_starts_with(name, images[i].name))
			return &images[i];
	}
	return NULL;
}

bool path_is_helper(const char *path)
{
	return image_mapped_as(path) != NULL;
}

int helper__open_copy(const char *path)
{
	return path_is_helper(path) ? create_file(image_mapped_as(path)) : -1;
}

static struct error *name_image(struct helper *helper)
{
	autofree char *path = xasprintf("/proc/%d/fd/%d", getpid(), helper->image_fd);
	const char *others = getenv(VARIABLE);
	struct stat image;

	if (fstat(helper->image_fd, &image) || !path_names_file(path, &image))
		return error__new("the helper is loaded through /proc, which does not show perf");
	helper->variable = xasprintf(VARIABLE "=%s%s%s", path, others ? ":" : "", others ?: "");
	return NULL;
}

struct error *helper__open(struct helper *helper, struct helper_settings settings)
{
	struct error *error;

	TRY(check_circumstances());
	helper->image_fd = -1;
	error = create_channel(helper)						   ?:
			create_image(helper, &images[settings.heap_interval != 0]) ?:
			name_image(helper);
	if (error) {
		if (!helper->channel)
			close_descriptor(&helper->channel_fd);
		helper__close(helper);
		return error;
	}
	settings.recorder_pid = getpid();
	helper->channel->settings = settings;
	return NULL;
}

/* Those that a process was writing as it died were never counted as used. */
static bool lock_block(struct helper_block *block, int own_pid)
{
	int holder = 0;

	if (atomic_compare_exchange_strong(&block->locked_by, &holder, own_pid))
		return true;
	return holder > 0 && kill(holder, 0) && errno == ESRCH &&
	       atomic_compare_exchange_strong(&block->locked_by, &holder, own_pid);
}

void helper__drain(struct helper *helper, struct strbuf *messages)
{
	struct helper_channel *channel = helper->channel;
	int own_pid = getpid();

	channel->drains++;
	for (size_t i = 0; i < HELPER_BLOCKS; i++) {
		struct helper_block *block = &channel->blocks[i];
		/* Pairs with the release in the helper's channel__send(). */
		u32 used = atomic_load_explicit(&block->used, memory_order_acquire);
		u32 *taken = &helper->taken[i];

		if (used > *taken && used <= HELPER_BLOCK_SIZE && used % sizeof(u64) == 0) {
			strbuf__add(messages, channel->data[i] + *taken, used - *taken);
			*taken = used;
		}
		if ((!used && !block->locked_by) || !lock_block(block, own_pid))
			continue;
		if (block->used == used)
			block->used = *taken = 0;
		block->locked_by = 0;
	}
}

bool helper_report__next(struct helper_report *report, struct cursor *messages)
{
	const struct helper_message *header = cursor__take(messages, sizeof(*header));
	const void *rest;
	struct cursor body;

	if (!header || header->size < sizeof(*header) || header->size % sizeof(u64))
		return false;
	*report = (struct helper_report){ .header = *header };
	rest = cursor__take(messages, header->size - sizeof(*header));
	if (!rest || header->kind == HELPER_TICKS_BEGIN || header->kind > HELPER_UNMAP)
		return rest != NULL;
	body = cursor__over(rest, header->size - sizeof(*header), false);
	if (header->kind != HELPER_TICK) {
		report->range.address = cursor__u64(&body);
		report->range.size = cursor__u64(&body);
	}
	if (header->kind >= HELPER_FREE)
		return !body.failed;
	report->snapshot = cursor__take(&body, sizeof(*report->snapshot));
	if (!report->snapshot || report->snapshot->stack_size % sizeof(u64))
		return false;
	report->stack = cursor__take(&body, report->snapshot->stack_size);
	report->python = cursor__take(&body, report->snapshot->python_size);
	return !body.failed;
}

void helper__close(struct helper *helper)
{
	if (helper->channel) {
		helper->channel->is_closed = true;
		munmap(helper->channel, sizeof(*helper->channel));
		close_descriptor(&helper->image_fd);
		close_descriptor(&helper->channel_fd);
	}
	free(helper->variable);
	*helper = (struct helper){ 0 };
}
