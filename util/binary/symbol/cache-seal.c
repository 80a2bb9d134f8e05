#include "binary/symbol/cache-seal.h"

#include <errno.h>
#include <sys/xattr.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "base/memory.h"

#define SEAL_ATTRIBUTE "user.perf.seal"
/* A larger file would slow every command down, so it is summed only if it was written to. */
#define LARGEST_ALWAYS_SUMMED (4UL << 20)
#define SUMMED_AT_ONCE (128UL << 10)

/* Caches keep this, so its layout is part of the format. */
struct seal {
	u64 size, modified_ns, checksum;
	u64 original_changed_ns;
};

/* In parts, so that a large binary does not pass for memory of ours. */
static u64 checksum_of(int fd)
{
	autofree char *part = xmalloc(SUMMED_AT_ONCE);
	XXH3_state_t state;
	ssize_t size;

	XXH3_INITSTATE(&state);
	XXH3_64bits_reset(&state);
	for (off_t at = 0; (size = pread(fd, part, SUMMED_AT_ONCE, at)) > 0; at += size)
		XXH3_64bits_update(&state, part, (size_t)size);
	return XXH3_64bits_digest(&state);
}

static bool read_seal(int fd, struct seal *seal)
{
	return fgetxattr(fd, SEAL_ATTRIBUTE, seal, sizeof(*seal)) == sizeof(*seal);
}

void cache_seal__apply(int fd, const struct stat *original)
{
	struct stat status;
	struct seal seal;

	if (fstat(fd, &status))
		return;
	seal = (struct seal){ (u64)status.st_size, timespec_ns(status.st_mtim), checksum_of(fd),
			      original ? timespec_ns(original->st_ctim) : 0 };
	fsetxattr(fd, SEAL_ATTRIBUTE, &seal, sizeof(seal), 0);
}

enum seal_state cache_seal__check(int fd)
{
	struct stat status;
	struct seal seal;

	if (fstat(fd, &status) || !read_seal(fd, &seal))
		return errno == ENOTSUP ? SEAL_IMPOSSIBLE : SEAL_MISSING;
	if (seal.size != (u64)status.st_size)
		return SEAL_BROKEN;
	if (seal.size > LARGEST_ALWAYS_SUMMED && seal.modified_ns == timespec_ns(status.st_mtim))
		return SEAL_INTACT;
	return seal.checksum == checksum_of(fd) ? SEAL_INTACT : SEAL_BROKEN;
}

bool cache_seal__is_copy_of(int fd, const struct stat *original)
{
	struct seal seal;

	return read_seal(fd, &seal) && seal.size == (u64)original->st_size &&
	       seal.original_changed_ns == timespec_ns(original->st_ctim);
}

void cache_seal__touch(int fd)
{
	struct stat status;
	struct seal seal;

	if (futimens(fd, NULL) || fstat(fd, &status) || !read_seal(fd, &seal))
		return;
	seal.modified_ns = timespec_ns(status.st_mtim);
	fsetxattr(fd, SEAL_ATTRIBUTE, &seal, sizeof(seal), 0);
}
