#include "cmd/transfer/tar-writer.h"

#include <errno.h>

#include "base/file.h"

/* With the tar record that crosses it, this fits one block of bzip2. */
#define CHUNK_SIZE 880000
#define MOST_LANES 16

static ssize_t take_compressed(struct archive *archive, void *text, const void *bytes, size_t size)
{
	strbuf__add(text, bytes, size);
	return (ssize_t)size;
}

static void compress_chunk(struct conveyor *conveyor, unsigned int lane, u64 item,
			   struct strbuf *text)
{
	struct tar_writer *writer = container_of(conveyor, struct tar_writer, conveyor);
	const struct libarchive *library = writer->library;
	struct strbuf *chunk = &writer->chunks[item % conveyor->window];
	struct archive *archive = library->archive_write_new();
	struct archive_entry *entry = library->archive_entry_new();

	library->archive_entry_set_mode(entry, S_IFREG);
	if (library->archive_write_set_format_raw(archive) ||
	    (writer->is_zstd ? library->archive_write_add_filter_zstd :
			       library->archive_write_add_filter_bzip2)(archive) < ARCHIVE_WARN ||
	    library->archive_write_set_bytes_in_last_block(archive, 1) ||
	    library->archive_write_open(archive, text, NULL, take_compressed, NULL) ||
	    library->archive_write_header(archive, entry) ||
	    library->archive_write_data(archive, chunk->data, chunk->len) != (ssize_t)chunk->len ||
	    library->archive_write_close(archive))
		writer->cannot_compress = true;
	library->archive_entry_free(entry);
	library->archive_write_free(archive);
	strbuf__clear(chunk);
}

static struct strbuf *open_chunk(struct tar_writer *writer)
{
	return &writer->chunks[writer->conveyor.nr_added % writer->conveyor.window];
}

static ssize_t take_plain(struct archive *archive, void *context, const void *bytes, size_t size)
{
	struct tar_writer *writer = context;
	struct strbuf *chunk = open_chunk(writer);

	strbuf__add(chunk, bytes, size);
	return chunk->len < CHUNK_SIZE || conveyor__add(&writer->conveyor) ? (ssize_t)size : -1;
}

struct error *tar_writer__start(struct tar_writer *writer, const struct libarchive *library, int fd,
				const char *name, bool is_zstd)
{
	*writer = (struct tar_writer){ .library = library,
				       .archive = library->archive_write_new(),
				       .name = name,
				       .is_zstd = is_zstd,
				       .now = time(NULL),
				       .out.fd = fd,
				       .pool = pool__new(pool__default_workers()) };
	conveyor__start(&writer->conveyor, writer->pool, MOST_LANES, compress_chunk, &writer->out);
	writer->chunks = xcalloc(writer->conveyor.window, sizeof(*writer->chunks));
	if (library->archive_write_set_format_gnutar(writer->archive) ||
	    library->archive_write_open(writer->archive, writer, NULL, take_plain, NULL))
		return libarchive__error(library, writer->archive);
	return NULL;
}

static struct error *add_header(struct tar_writer *writer, const char *name,
				const char *link_target, u64 size, time_t date)
{
	const struct libarchive *library = writer->library;
	struct archive_entry *entry = library->archive_entry_new();
	int result;

	library->archive_entry_set_pathname(entry, name);
	library->archive_entry_set_mode(entry, link_target ? S_IFLNK | 0777 : S_IFREG | 0600);
	library->archive_entry_set_symlink(entry, link_target);
	library->archive_entry_set_size(entry, (s64)size);
	library->archive_entry_set_mtime(entry, date, 0);
	result = library->archive_write_header(writer->archive, entry);
	library->archive_entry_free(entry);
	return result < ARCHIVE_WARN ? libarchive__error(library, writer->archive) : NULL;
}

static struct error *add_contents(struct tar_writer *writer, const u8 *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t taken = writer->library->archive_write_data(writer->archive, bytes + done,
								    size - done);

		if (taken <= 0)
			return libarchive__error(writer->library, writer->archive);
		done += (size_t)taken;
	}
	return NULL;
}

struct error *tar_writer__add_bytes(struct tar_writer *writer, const char *name, const void *bytes,
				    size_t size)
{
	TRY(add_header(writer, name, NULL, size, writer->now));
	return add_contents(writer, bytes, size);
}

struct error *tar_writer__add_link(struct tar_writer *writer, const char *name, const char *target)
{
	return add_header(writer, name, target, 0, writer->now);
}

struct error *tar_writer__add_file(struct tar_writer *writer, const char *name, int fd)
{
	autofree u8 *bytes = xmalloc(OUTPUT_CHUNK);
	struct stat status;

	if (fstat(fd, &status))
		return error__system(errno, "cannot read %s", name);
	TRY(add_header(writer, name, NULL, (u64)status.st_size, status.st_mtime));
	for (off_t done = 0; done < status.st_size;) {
		ssize_t size =
			pread(fd, bytes, MIN(OUTPUT_CHUNK, (size_t)(status.st_size - done)), done);

		if (size <= 0)
			return error__system(size ? errno : ENODATA, "cannot read %s", name);
		TRY(add_contents(writer, bytes, (size_t)size));
		done += size;
	}
	return NULL;
}

struct error *tar_writer__end(struct tar_writer *writer, struct error *failure)
{
	if (!failure && writer->library->archive_write_close(writer->archive))
		failure = libarchive__error(writer->library, writer->archive);
	writer->library->archive_write_free(writer->archive);
	if (!failure && open_chunk(writer)->len)
		conveyor__add(&writer->conveyor);
	conveyor__end(&writer->conveyor);
	pool__free(writer->pool);
	for (unsigned int i = 0; i < writer->conveyor.window; i++)
		strbuf__free(&writer->chunks[i]);
	free(writer->chunks);
	output__flush(&writer->out);
	strbuf__free(&writer->out.text);
	/* libarchive does not know why its output stopped. */
	if (writer->out.error_code)
		return error__first(
			error__system(writer->out.error_code, "cannot write %s", writer->name),
			failure);
	if (!failure && writer->cannot_compress)
		return error__new("libarchive cannot compress with %s",
				  writer->is_zstd ? "zstd" : "bzip2");
	return failure;
}
