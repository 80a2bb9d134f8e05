#include "cmd/record/mapped-files.h"

#include <limits.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/loaded-image.h"
#include "capture/helper.h"
#include "model/machine/mappings.h"
#include "model/machine/moved-text.h"

static bool has_build_id_of(int fd, const struct mmap_record *mmap)
{
	autoelf struct elf_file *file = elf_file__from_fd(fd, mmap->path);

	return file && build_id__equal(&file->build_id, &mmap->build_id);
}

static bool is_mapped_file(int fd, const struct stat *status, const struct mmap_record *mmap)
{
	long generation = 0;

	if (mmap->build_id.size)
		return has_build_id_of(fd, mmap);
	return status->st_ino == mmap->inode &&
	       (!mmap->inode_generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
		(u32)generation == (u32)mmap->inode_generation);
}

static int open_if_mapped(const char *path, const struct mmap_record *mmap, struct stat *status)
{
	autoclose int fd = file_open_regular(path, status);

	return fd >= 0 && is_mapped_file(fd, status, mmap) ? steal_fd(&fd) : -1;
}

/* A file that is deleted after it was mapped gains a suffix in /proc. */
static bool is_path_of(const char *path, const struct mmap_record *mmap)
{
	const char *rest = str_after(path, mmap->path);

	return rest && (!*rest || str_equal(rest, " (deleted)"));
}

static int open_through_descriptors(const struct mmap_record *mmap, struct stat *status)
{
	autofree char *folder = xasprintf("/proc/%d/fd", mmap->pid);
	autovec int_vec numbers = { 0 };
	int fd = -1;

	directory_list_numbers(folder, &numbers);
	for (size_t i = 0; i < numbers.len && fd < 0; i++) {
		autofree char *link = xasprintf("%s/%d", folder, numbers.items[i]);
		char target[PATH_MAX];
		ssize_t length = readlink(link, target, sizeof(target) - 1);

		target[MAX(length, 0)] = '\0';
		if (is_path_of(target, mmap))
			fd = open_if_mapped(link, mmap, status);
	}
	return fd;
}

/* Where the file's first page lies, or 0 if it is mapped no longer. */
static u64 find_file_header(const struct mmap_record *mmap)
{
	__cleanup(process_maps__free) struct process_maps maps = { 0 };
	u64 header = 0;

	process_maps__read(&maps, mmap->pid, mmap->pid);
	vec_for_each(other, &maps.mappings) {
		if (other->start > mmap->start)
			break;
		if (!is_path_of(other->path, mmap) || (mmap->inode && other->inode != mmap->inode))
			header = 0;
		else if (!other->file_offset && !header)
			header = other->start;
	}
	return header;
}

static int open_from_memory(const struct mmap_record *mmap, struct stat *status)
{
	u64 header = find_file_header(mmap);
	autoclose int fd = header ? loaded_image__open(mmap->pid, header) : -1;

	if (fd < 0 || fstat(fd, status) || (mmap->build_id.size && !has_build_id_of(fd, mmap)))
		return -1;
	return steal_fd(&fd);
}

int open_mapped_file(const struct mmap_record *mmap, struct stat *status)
{
	char *candidates[] = {
		xasprintf("/proc/%d/root%s", mmap->pid, mmap->path),
		xstrdup(mmap->path),
		/* Only a privileged user may follow these. */
		xasprintf("/proc/%d/map_files/%llx-%llx", mmap->pid, mmap->start,
			  mmap->start + mmap->length),
		xasprintf("/proc/%d/exe", mmap->pid),
	};
	int fd = helper__open_copy(mmap->path);

	if (fd >= 0)
		fstat(fd, status);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		fd = fd < 0 ? open_if_mapped(candidates[i], mmap, status) : fd;
		free(candidates[i]);
	}
	fd = fd < 0 ? open_through_descriptors(mmap, status) : fd;
	return fd < 0 ? open_from_memory(mmap, status) : fd;
}

/* @neighbour maps the segment of code itself, or the one next to it. */
static bool place_by_neighbour(const struct elf_file *elf, const struct mmap_record *neighbour,
			       const struct mmap_record *anonymous, struct mmap_record *file)
{
	u64 page = (u64)sysconf(_SC_PAGESIZE), end = anonymous->start + anonymous->length;
	size_t step = neighbour->protection & PROT_EXEC	  ? 0 :
		      neighbour->start > anonymous->start ? 1 :
							    SIZE_MAX;

	for (size_t i = 0; i < elf->segments.len; i++) {
		const struct elf_segment *code = &elf->segments.items[i], *own;
		u64 code_start, first, last;

		if (!code->executable || i + step >= elf->segments.len)
			continue;
		own = &elf->segments.items[i + step];
		if (neighbour->file_offset < own->file_offset / page * page ||
		    neighbour->file_offset >= own->file_offset + own->file_size)
			continue;
		code_start = neighbour->start - neighbour->file_offset + own->file_offset -
			     own->address + code->address;
		first = code_start / page * page;
		last = ALIGN_UP(code_start + code->file_size, page);
		if (!range_is_over_code(anonymous->start, end, first, last))
			continue;
		*file = *neighbour;
		file->start = MAX(anonymous->start, first);
		file->length = MIN(end, last) - file->start;
		file->file_offset = file->start - code_start + code->file_offset;
		file->protection = anonymous->protection;
		return true;
	}
	return false;
}

static bool is_text_of(const struct mmap_record *neighbour, const struct mmap_record *anonymous,
		       struct mmap_record *file)
{
	struct stat status;
	autoclose int fd = neighbour ? open_mapped_file(neighbour, &status) : -1;
	autoelf struct elf_file *elf = fd < 0 ? NULL : elf_file__from_fd(fd, neighbour->path);

	return elf && place_by_neighbour(elf, neighbour, anonymous, file);
}

bool find_moved_text(const struct process_maps *maps, const struct mmap_record *anonymous,
		     struct mmap_record *file)
{
	u64 start = anonymous->start, end = start + anonymous->length;
	const struct mmap_record *below = NULL, *above = NULL;

	vec_for_each(other, &maps->mappings) {
		if (!other->inode || mmap__is_anonymous(other))
			continue;
		if (other->start < start && other->start + other->length + HUGE_PAGE_SIZE >= start)
			below = other;
		else if (other->start >= end && other->start <= end + HUGE_PAGE_SIZE && !above)
			above = other;
	}
	return is_text_of(below, anonymous, file) || is_text_of(above, anonymous, file);
}
