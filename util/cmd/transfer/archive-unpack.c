/* No path or link of the archive is created: each file goes in through the cache's own checks. */
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "cmd/transfer/archive.h"
#include "cmd/transfer/libarchive.h"

#define READ_SIZE (64UL << 10)
#define LARGEST_MEMBER_GIB 16

struct unpacker {
	struct libarchive library;
	struct archive *archive;
	const char *root;
	size_t added, recognized, refused;
};

/* A member is named PATH/ID/KIND. */
struct member {
	str_vec parts;
	struct strbuf path;
	struct build_id id;
	const char *kind; /* NULL for a file that we have no use for */
};

static void member__free(struct member *member)
{
	str_vec__free(&member->parts);
	strbuf__free(&member->path);
}

static struct error *parse_name(const char *name, struct member *member)
{
	const str_vec *parts = &member->parts;

	text_split(name, "/", &member->parts);
	if (name[0] == '/' || str_vec__contains(parts, ".."))
		return error__new("%s is refused: it leads out of the cache", name);
	if (parts->len < 3 || !buildid_cache__is_kind(vec_last(parts)) ||
	    !build_id__parse(parts->items[parts->len - 2], &member->id))
		return NULL;
	member->kind = vec_last(parts);
	for (size_t i = 0; i + 2 < parts->len; i++)
		strbuf__addf(&member->path, "/%s", parts->items[i]);
	return NULL;
}

static struct error *install(struct unpacker *unpacker, const struct member *member, int fd)
{
	autoelf struct elf_file *file = elf_file__from_fd(fd, member->kind);

	if (!buildid_cache__wants(unpacker->root, &member->id, member->kind, file))
		return NULL;
	TRY(buildid_cache__add_file(unpacker->root, member->path.data, &member->id, member->kind,
				    fd));
	unpacker->added++;
	return NULL;
}

/* One bad member does not keep the others out. */
static void refuse(struct unpacker *unpacker, struct error *reason)
{
	unpacker->refused += reason != NULL;
	error__warn(reason);
}

static struct error *unpack_member(struct unpacker *unpacker, struct archive_entry *entry)
{
	const struct libarchive *library = &unpacker->library;
	const char *name = library->archive_entry_pathname(entry);
	__cleanup(member__free) struct member member = { 0 };
	autofree char *scratch = xasprintf("%s/.unpack-XXXXXX", unpacker->root);
	autoclose int fd = -1;

	if (!name || library->archive_entry_filetype(entry) != AE_IFREG)
		return NULL;
	refuse(unpacker, parse_name(name, &member));
	if (!member.kind)
		return NULL;
	if (library->archive_entry_size(entry) > (s64)LARGEST_MEMBER_GIB << 30)
		return error__new("%s is larger than the limit of %d GiB", name,
				  LARGEST_MEMBER_GIB);
	unpacker->recognized++;
	fd = mkostemp(scratch, O_CLOEXEC);
	if (fd < 0)
		return error__system(errno, "cannot write in %s", unpacker->root);
	unlink(scratch);
	if (library->archive_read_data_into_fd(unpacker->archive, fd))
		return libarchive__error(library, unpacker->archive);
	log_debug("%s", name);
	refuse(unpacker, install(unpacker, &member, fd));
	return NULL;
}

static struct error *unpack_members(struct unpacker *unpacker, int fd)
{
	const struct libarchive *library = &unpacker->library;
	struct archive *archive = unpacker->archive;
	struct archive_entry *entry;
	int result;

	library->archive_read_support_format_tar(archive);
	library->archive_read_support_filter_bzip2(archive);
	library->archive_read_support_filter_gzip(archive);
	library->archive_read_support_filter_xz(archive);
	library->archive_read_support_filter_zstd(archive);
	if (library->archive_read_open_fd(archive, fd, READ_SIZE))
		return libarchive__error(library, archive);
	while ((result = library->archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
	       result == ARCHIVE_WARN)
		TRY(unpack_member(unpacker, entry));
	if (result != ARCHIVE_EOF)
		return libarchive__error(library, archive);
	if (unpacker->refused)
		return error__new("%zu of its files were refused, and %zu were added",
				  unpacker->refused, unpacker->added);
	return unpacker->recognized ? NULL : error__new("it holds no files of a build-id cache");
}

struct error *archive__unpack(const char *path, const char *root, size_t *added)
{
	struct unpacker unpacker = { .root = root };
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct error *error;
	int code;

	if (fd < 0)
		return error__system(errno, "cannot read %s", path);
	TRY(libarchive__load(&unpacker.library));
	code = directory_create(root, CACHE_FOLDER_MODE);
	if (code)
		return error__system(code, "cannot create %s", root);
	buildid_cache__make_private(root);
	unpacker.archive = unpacker.library.archive_read_new();
	error = error__context(unpack_members(&unpacker, fd), "%s", path);
	unpacker.library.archive_read_free(unpacker.archive);
	*added = unpacker.added;
	return error;
}
