#include "format/data/writer.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "format/data/pipe-header.h"

static struct error *write_failed(const struct writer *writer, int code)
{
	return code ? error__system(code, "cannot write %s",
				    str_equal(writer->file.path, "-") ? "the output" :
									writer->file.path) :
		      NULL;
}

static bool changes_while_recording(unsigned int feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_SAMPLE_TIME;
}

static void add_attrs(struct writer *writer, struct strbuf *start)
{
	u64 ids_offset = start->len;

	evlist__for_each(evsel, writer->evlist)
		strbuf__add(start, evsel->ids.items, evsel->ids.len * sizeof(u64));
	writer->header.attrs.offset = start->len;
	evlist__for_each(evsel, writer->evlist) {
		struct file_section ids = { ids_offset, evsel->ids.len * sizeof(u64) };

		attr__store(&evsel->attr, start);
		strbuf__add(start, &ids, sizeof(ids));
		ids_offset += ids.size;
	}
	writer->header.attrs.size = start->len - writer->header.attrs.offset;
}

static void add_early_features(struct writer *writer, struct strbuf *start)
{
	const struct feature_set *features = writer->features;
	size_t entry_offset;
	u64 count = 0;

	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++)
		count += features->present[feature];
	strbuf__add_u64(start, EARLY_FEATURES_MAGIC);
	strbuf__add_u64(start, count);
	entry_offset = start->len;
	strbuf__fill(start, '\0', count * sizeof(struct early_feature));
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		const struct strbuf *payload = &features->payloads[feature];
		struct early_feature entry = { feature, { start->len, payload->len } };

		if (!features->present[feature])
			continue;
		memcpy(start->data + entry_offset, &entry, sizeof(entry));
		entry_offset += sizeof(entry);
		strbuf__add(start, payload->data, payload->len);
		if (!changes_while_recording(feature))
			writer->early[feature] = entry.section;
	}
	strbuf__fill(start, '\0', -start->len % sizeof(u64));
}

static int write_file_start(struct writer *writer)
{
	STRBUF(start);

	writer->header.magic = FILE_MAGIC;
	writer->header.size = sizeof(writer->header);
	writer->header.attr_size = ATTR_SIZE + sizeof(struct file_section);
	strbuf__fill(&start, '\0', sizeof(writer->header));
	add_attrs(writer, &start);
	add_early_features(writer, &start);
	writer->header.data.offset = start.len;
	memcpy(start.data, &writer->header, sizeof(writer->header));
	return pwrite_all(writer->file.fd, start.data, start.len, 0);
}

static struct error *write_pipe_start(const struct writer *writer)
{
	STRBUF(start);

	TRY(pipe_header__format(writer->evlist, writer->features, &start));
	return write_failed(writer, write_all(writer->file.fd, start.data, start.len));
}

struct error *writer__create(struct writer *writer, const char *path, const struct evlist *evlist,
			     struct feature_set *features, int compression_level)
{
	*writer = (struct writer){ .evlist = evlist, .features = features };
	TRY(destination__open(&writer->file, path));
	if (compression_level) {
		TRY(compressor__init(&writer->compressor, compression_level));
		compressor__describe(&writer->compressor, 1,
				     features__begin(features, FEATURE_COMPRESSED));
	}
	if (!writer->file.is_pipe)
		return write_failed(writer, write_file_start(writer));
	return write_pipe_start(writer);
}

/* The feature table, and the payloads that do not lie before the data. */
static void format_trailer(const struct writer *writer, struct file_header *header,
			   struct strbuf *trailer)
{
	const struct feature_set *features = writer->features;
	u64 payloads_offset = header->data.offset + header->data.size;
	STRBUF(payloads);

	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++)
		payloads_offset += features->present[feature] * sizeof(struct file_section);
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		const struct strbuf *payload = &features->payloads[feature];
		struct file_section section = writer->early[feature];

		if (!features->present[feature])
			continue;
		if (!section.offset) {
			section = (struct file_section){ payloads_offset + payloads.len,
							 payload->len };
			strbuf__add(&payloads, payload->data, payload->len);
		}
		strbuf__add(trailer, &section, sizeof(section));
		header->features[feature / 64] |= 1ULL << (feature % 64);
	}
	strbuf__add(trailer, payloads.data, payloads.len);
}

/* Writes the bytes from @from up to @to of the records and the trailer, which follow the data. */
static int write_span(const struct writer *writer, const char *records, size_t size, size_t from,
		      size_t to)
{
	u64 offset = writer->header.data.offset + writer->header.data.size;
	size_t middle = MIN(MAX(size, from), to);
	int code = from < middle ? pwrite_all(writer->file.fd, records + from, middle - from,
					      offset + from) :
				   0;

	if (code || middle == to)
		return code;
	return pwrite_all(writer->file.fd, writer->trailer.data + (middle - size), to - middle,
			  offset + middle);
}

/* The records go where the old table lies, with a new table after them. */
static int commit(struct writer *writer, const char *records, size_t size)
{
	struct file_header without_features = writer->header;
	struct file_header next = writer->header;
	u64 offset = next.data.offset + next.data.size;
	size_t overlap, total;
	int code;

	next.data.size += size;
	strbuf__clear(&writer->trailer);
	format_trailer(writer, &next, &writer->trailer);
	total = size + writer->trailer.len;
	overlap = MIN(writer->trailer_size, total);

	/* Only this needs disk space, and nothing refers to its bytes yet. */
	code = write_span(writer, records, size, overlap, total);
	if (code) {
		if (writer->file.is_regular &&
		    ftruncate(writer->file.fd, (off_t)(offset + writer->trailer_size)))
			log_debug("unused bytes stay at the end of %s", writer->file.path);
		return code;
	}
	memset(without_features.features, 0, sizeof(without_features.features));
	code = pwrite_all(writer->file.fd, &without_features, sizeof(without_features), 0);
	if (!code)
		code = write_span(writer, records, size, 0, overlap);
	if (!code)
		code = pwrite_all(writer->file.fd, &next, sizeof(next), 0);
	if (!code) {
		writer->header = next;
		writer->trailer_size = writer->trailer.len;
	}
	return code;
}

/* As by "> FILE" or cp, which keep the inode. Writing on would only spoil what is there now. */
static struct error *check_not_overwritten(const struct writer *writer)
{
	const struct file_section *data = &writer->header.data;
	struct file_header stored;
	struct stat status;

	if (!writer->file.is_regular || fstat(writer->file.fd, &status))
		return NULL;
	if ((u64)status.st_size >= data->offset + data->size + writer->trailer_size &&
	    (pread(writer->file.fd, &stored, sizeof(stored), 0) != sizeof(stored) ||
	     memcmp(&stored, &writer->header, sizeof(stored)) == 0))
		return NULL;
	return error__remedy(
		error__new("another program has overwritten %s, so its samples are lost",
			   writer->file.path),
		"record again");
}

struct error *writer__append(struct writer *writer, const void *records, size_t size)
{
	const char *stored = records;
	size_t stored_size = size;

	TRY(check_not_overwritten(writer));
	if (writer->compressor.context) {
		strbuf__clear(&writer->compressed);
		TRY(compressor__add(&writer->compressor, records, size, &writer->compressed));
		stored = writer->compressed.data;
		stored_size = writer->compressed.len;
	}
	TRY(write_failed(writer, writer->file.is_pipe ?
					 write_all(writer->file.fd, stored, stored_size) :
					 commit(writer, stored, stored_size)));
	writer->data_size += stored_size;
	writer->uncompressed_size += size;
	return NULL;
}

struct error *writer__finish(struct writer *writer)
{
	int copy;

	if (writer->file.is_pipe)
		return NULL;
	if (writer->compressor.context && writer->data_size) {
		u64 ratio = (writer->uncompressed_size + writer->data_size / 2) / writer->data_size;

		compressor__describe(&writer->compressor, (u32)ratio,
				     features__begin(writer->features, FEATURE_COMPRESSED));
	}
	/* A file without any feature reads as unfinished, and an old pipe brings none. */
	if (!memchr(writer->features->present, true, sizeof(writer->features->present)))
		features__describe_events(writer->features, writer->evlist);
	TRY(check_not_overwritten(writer));
	memset(writer->early, 0, sizeof(writer->early));
	TRY(write_failed(writer, commit(writer, "", 0)));
	/* Some network file systems report a failed write only when a descriptor is closed. */
	copy = fcntl(writer->file.fd, F_DUPFD_CLOEXEC, 0);
	return write_failed(writer, copy >= 0 && close(copy) ? errno : 0);
}

void writer__close(struct writer *writer)
{
	destination__close(&writer->file);
	compressor__free(&writer->compressor);
	strbuf__free(&writer->compressed);
	strbuf__free(&writer->trailer);
	memset(writer, 0, sizeof(*writer));
}
