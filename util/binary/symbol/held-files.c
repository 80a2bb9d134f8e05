#include "binary/symbol/held-files.h"

#include <fcntl.h>

#include "base/text.h"
#include "base/thread.h"

#define MOST_HELD 128

struct held_file {
	struct mapped_file file; /* with a copy of the path */
	int fd;
};

struct held_files {
	pthread_mutex_t lock;
	struct held_file ring[MOST_HELD];
	size_t nr_added;
};

struct held_files *held_files__new(void)
{
	struct held_files *held = xcalloc(1, sizeof(*held));

	pthread_mutex_init(&held->lock, NULL);
	return held;
}

static void release(struct held_file *slot)
{
	if (slot->file.path)
		close_descriptor(&slot->fd);
	free((char *)slot->file.path);
}

static bool is_same(const struct mapped_file *held, const struct mapped_file *file)
{
	if (file->build_id.size)
		return build_id__equal(&held->build_id, &file->build_id);
	return held->inode == file->inode && held->inode_generation == file->inode_generation &&
	       str_equal(held->path, file->path);
}

static int find_descriptor(const struct held_files *held, const struct mapped_file *file)
{
	for (size_t i = 0; i < MIN(held->nr_added, MOST_HELD); i++) {
		if (held->ring[i].fd >= 0 && is_same(&held->ring[i].file, file))
			return held->ring[i].fd;
	}
	return -1;
}

void held_files__add(struct held_files *held, struct mapped_file file, int fd)
{
	LOCKED(&held->lock);
	struct held_file *slot = &held->ring[held->nr_added % MOST_HELD];

	if (find_descriptor(held, &file) >= 0)
		return;
	release(slot);
	file.path = xstrdup(file.path);
	*slot = (struct held_file){ file, fcntl(fd, F_DUPFD_CLOEXEC, 0) };
	held->nr_added++;
}

struct elf_file *held_files__open(struct held_files *held, const struct mapped_file *file)
{
	LOCKED(&held->lock);
	int fd = find_descriptor(held, file);

	return fd < 0 ? NULL : elf_file__from_fd(fd, file->path);
}

void held_files__free(struct held_files *held)
{
	if (!held)
		return;
	for (size_t i = 0; i < MOST_HELD; i++)
		release(&held->ring[i]);
	pthread_mutex_destroy(&held->lock);
	free(held);
}
