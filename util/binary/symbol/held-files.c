#include "binary/symbol/held-files.h"

#include <fcntl.h>
#include <pthread.h>

#include "base/memory.h"
#include "base/text.h"

#define MOST_HELD 128

struct held_file {
	char *path; /* NULL in a free slot */
	struct mapped_file file;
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
	if (slot->path)
		close_descriptor(&slot->fd);
	free(steal(slot->path));
}

static bool holds(const struct held_file *slot, const struct mapped_file *file)
{
	if (!slot->path || slot->fd < 0)
		return false;
	if (file->build_id.size)
		return build_id__equal(&slot->file.build_id, &file->build_id);
	return slot->file.inode == file->inode &&
	       slot->file.inode_generation == file->inode_generation &&
	       str_equal(slot->path, file->path);
}

static const struct held_file *find_slot(const struct held_files *held,
					 const struct mapped_file *file)
{
	for (size_t i = 0; i < MOST_HELD; i++) {
		if (holds(&held->ring[i], file))
			return &held->ring[i];
	}
	return NULL;
}

void held_files__add(struct held_files *held, const struct mapped_file *file, int fd)
{
	pthread_mutex_lock(&held->lock);
	if (!find_slot(held, file)) {
		struct held_file *slot = &held->ring[held->nr_added++ % MOST_HELD];

		release(slot);
		*slot = (struct held_file){ xstrdup(file->path), *file,
					    fcntl(fd, F_DUPFD_CLOEXEC, 0) };
	}
	pthread_mutex_unlock(&held->lock);
}

struct elf_file *held_files__open(struct held_files *held, const struct mapped_file *file)
{
	const struct held_file *slot;
	autoclose int fd = -1;

	if (!held)
		return NULL;
	pthread_mutex_lock(&held->lock);
	slot = find_slot(held, file);
	if (slot)
		fd = fcntl(slot->fd, F_DUPFD_CLOEXEC, 0);
	pthread_mutex_unlock(&held->lock);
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
