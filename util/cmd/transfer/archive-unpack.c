/*
 * No link of the archive is created. Each file goes in through the cache's own checks, but for a
 * recording, which becomes a new file below the current folder.
 */
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "base/recording-magic.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "cmd/transfer/archive.h"
#include "cmd/transfer/libarchive.h"

#define READ_SIZE (64UL << 10)
#define LARGEST_MEMBER_GIB 16

struct unpacker {
	struct libarchive library;
	const char *root;
	bool takes_recordings;
	size_t added, recognized, refused;
};

/* A member is named PATH/ID/KIND. */
struct member {
	str_vec parts;
	struct strbuf path;
	struct build_id id;
	const char *kind; /* NULL for a file that is not the cache's */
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

static struct error *copy_member(const struct unpacker *unpacker, struct archive *archive,
				 struct archive_entry *entry, const char *place, int fd)
{
	const struct libarchive *library = &unpacker->library;

	if (fd < 0)
		return error__system(errno, "cannot write in %s", place);
	if (library->archive_entry_size(entry) > (s64)LARGEST_MEMBER_GIB << 30)
		return error__new("%s is larger than the limit of %d GiB",
				  library->archive_entry_pathname(entry), LARGEST_MEMBER_GIB);
	return library->archive_read_data_into_fd(archive, fd) ?
		       libarchive__error(library, archive) :
		       NULL;
}

static bool has_hidden_part(const struct member *member)
{
	vec_for_each(part, &member->parts) {
		if (**part == '.' && !str_equal(*part, "."))
			return true;
	}
	return false;
}

static struct error *place_recording(const char *scratch, const struct member *member,
				     const char *name)
{
	autofree char *folder = path_dirname(name);
	int code;

	if (has_hidden_part(member) ||
	    !(file_is_recording(scratch) || archive__is_part_of_threads(path_basename(name))))
		return error__new("%s is refused: it is hidden, or no recording", name);
	code = directory_create(folder, CACHE_FOLDER_MODE);
	if (!code && renameat2(AT_FDCWD, scratch, AT_FDCWD, name, RENAME_NOREPLACE))
		code = errno == EINVAL && link(scratch, name) == 0 ? 0 : errno;
	if (code == EEXIST)
		return error__remedy(error__new("%s is there already, and stays as it is", name),
				     "unpack in another folder");
	return code ? error__system(code, "cannot write %s", name) : NULL;
}

static struct error *unpack_recording(struct unpacker *unpacker, struct archive *archive,
				      struct archive_entry *entry, const struct member *member)
{
	const char *name = unpacker->library.archive_entry_pathname(entry);
	struct timespec date = { .tv_sec = unpacker->library.archive_entry_mtime(entry) };
	char scratch[] = ".unpack-XXXXXX";
	autoclose int fd = mkostemp(scratch, O_CLOEXEC);
	struct error *error = copy_member(unpacker, archive, entry, "the current folder", fd);

	if (!error) {
		/* Readers work out when it was made from its date. */
		futimens(fd, (struct timespec[]){ date, date });
		log_debug("%s", name);
		unpacker->recognized++;
		refuse(unpacker, place_recording(scratch, member, name));
	}
	unlink(scratch);
	return error;
}

static struct error *unpack_archive(struct unpacker *unpacker, int fd, bool is_inner);

static struct error *unpack_member(struct unpacker *unpacker, struct archive *archive,
				   struct archive_entry *entry, bool is_inner)
{
	const struct libarchive *library = &unpacker->library;
	const char *name = library->archive_entry_pathname(entry);
	__cleanup(member__free) struct member member = { 0 };
	autofree char *scratch = xasprintf("%s/.unpack-XXXXXX", unpacker->root);
	autoclose int fd = -1;
	struct error *error;
	bool is_symbols;

	if (!name || library->archive_entry_filetype(entry) != AE_IFREG)
		return NULL;
	error = parse_name(name, &member);
	if (error) {
		refuse(unpacker, error);
		return NULL;
	}
	is_symbols = !is_inner && (str_equal(name, SYMBOLS_MEMBER BZIP2_SUFFIX) ||
				   str_equal(name, SYMBOLS_MEMBER ZSTD_SUFFIX));
	if (!member.kind && !is_symbols)
		return unpacker->takes_recordings && !is_inner ?
			       unpack_recording(unpacker, archive, entry, &member) :
			       NULL;
	fd = mkostemp(scratch, O_CLOEXEC);
	if (fd >= 0)
		unlink(scratch);
	TRY(copy_member(unpacker, archive, entry, unpacker->root, fd));
	if (is_symbols) {
		if (!unpacker->takes_recordings)
			log_warning(
				"the recording stays in the archive; give --all to unpack it too");
		lseek(fd, 0, SEEK_SET);
		return unpack_archive(unpacker, fd, true);
	}
	unpacker->recognized++;
	log_debug("%s", name);
	refuse(unpacker, install(unpacker, &member, fd));
	return NULL;
}

static struct error *unpack_members(struct unpacker *unpacker, struct archive *archive, int fd,
				    bool is_inner)
{
	const struct libarchive *library = &unpacker->library;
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
		TRY(unpack_member(unpacker, archive, entry, is_inner));
	return result == ARCHIVE_EOF ? NULL : libarchive__error(library, archive);
}

static struct error *unpack_archive(struct unpacker *unpacker, int fd, bool is_inner)
{
	struct archive *archive = unpacker->library.archive_read_new();
	struct error *error = unpack_members(unpacker, archive, fd, is_inner);

	unpacker->library.archive_read_free(archive);
	return error;
}

static struct error *judge_counts(const struct unpacker *unpacker)
{
	if (unpacker->refused)
		return error__new("%zu of its files were refused, and %zu were added",
				  unpacker->refused, unpacker->added);
	return unpacker->recognized ? NULL : error__new("it holds no files of a build-id cache");
}

struct error *archive__unpack(const char *path, const char *root, bool takes_recordings,
			      size_t *added)
{
	struct unpacker unpacker = { .root = root, .takes_recordings = takes_recordings };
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
	error = unpack_archive(&unpacker, fd, false) ?: judge_counts(&unpacker);
	*added = unpacker.added;
	return error__context(error, "%s", path);
}
