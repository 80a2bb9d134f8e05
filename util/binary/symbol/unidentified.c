/* What can be told about a file that the recording gives no id for, from its inode and times. */
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "binary/symbol/event-clock.h"
#include "binary/symbol/file-id.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/loaders.h"

/* The date may have been stepped by this much since the recording. */
#define CLOCK_SLACK_NS (20 * NSEC_PER_MSEC)

/* A file system that is stacked on another, such as overlayfs, shows other devices and inodes. */
bool dso__was_replaced(const struct dso *dso, int fd, const struct stat *status)
{
	long generation = 0;

	if (!dso->inode)
		return false;
	if (status->st_ino != dso->inode)
		return status->st_dev == dso->device;
	return dso->inode_generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 &&
	       (u32)generation != (u32)dso->inode_generation;
}

/*
 * Unlike the date of the recording's file, this survives copying it. If the recording is from an
 * earlier boot, whatever was written in this one is later still.
 */
static bool written_after_mapping(const struct dso *dso, u64 written)
{
	u64 booted = clock_now_ns(CLOCK_REALTIME) - clock_now_ns(CLOCK_BOOTTIME);
	struct clock_pair now;
	u64 mapped;

	if (!dso->mapped_at || dso->options->has_chosen_clock || written < booted ||
	    !event_clock__compare(CLOCK_REALTIME, &now))
		return false;
	mapped = clock_pair__latest_at(now, dso->mapped_at);
	return mapped && written > mapped + CLOCK_SLACK_NS;
}

const char *dso__doubt_about(const struct dso *dso, const struct elf_file *file)
{
	const struct symbol_options *options = dso->options;
	/* "cp -p" over the file restores its date, but nothing can set back its change time. */
	u64 written = MAX(timespec_ns(file->status.st_mtim), timespec_ns(file->status.st_ctim));
	autoclose int fd = -1;

	if (options->symfs)
		return NULL;
	if (file_id__is_lost(&dso->file_id))
		return "changed while it was being recorded";
	if (dso->kind == DSO_MODULE && !options->is_from_this_kernel)
		return "is of another kernel, and has no build id in the recording";
	/* A container has a host name of its own, but may share the file. */
	if (!options->is_from_this_host && file->status.st_ino != dso->inode)
		return "was recorded on another machine, without a build id to check it by";
	/* These are written after the fact, and given a made-up generation. */
	if (jitdump__is_function_path(dso->path))
		return NULL;
	fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if ((options->recorded_at_ns && written > options->recorded_at_ns) ||
	    dso__was_replaced(dso, fd, &file->status) || written_after_mapping(dso, written))
		return "has changed since the recording";
	return NULL;
}
