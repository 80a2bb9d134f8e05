#include "format/data/reader.h"

#include "base/log.h"
#include "format/abi/swap.h"
#include "format/data/recording-kind.h"

enum framing {
	FRAMING_WHOLE,
	FRAMING_ENDED,
	FRAMING_CUT,
	FRAMING_DAMAGED
};

/* Looks at the next record of an input, without moving past it. */
static enum framing frame_record(struct input *input, bool swap, struct record_header *header)
{
	if (!input__need(input, sizeof(*header)))
		return input__available(input) ? FRAMING_CUT : FRAMING_ENDED;
	memcpy(header, input->next, sizeof(*header));
	if (swap)
		record__swap_header(header);
	if (!header->type || header->type >= RECORD_TYPE_LIMIT || header->size < sizeof(*header))
		return FRAMING_DAMAGED;
	return input__need(input, header->size) ? FRAMING_WHOLE : FRAMING_CUT;
}

static void note_damage(struct reader *reader, u64 offset, struct error *cause)
{
	if (reader->current_file)
		cause = error__context(cause, "in part %zu", reader->current_file);
	reader->damage =
		error__first(reader->damage, error__context(cause, "at offset %llu", offset));
}

static void make_native(struct reader *reader, const struct record_header *native,
			struct record *record)
{
	const struct evlist *evlist = &reader->recording.evlist;
	const struct evsel *evsel =
		native->type < RECORD_FIRST_USER_TYPE ? evlist__at(evlist, 0) : NULL;
	struct record_header *copy;

	strbuf__clear(&reader->copy);
	strbuf__add(&reader->copy, record->header, native->size);
	copy = (struct record_header *)reader->copy.data;
	*copy = *native;
	if (reader->recording.swap) {
		if (evsel)
			evsel = evlist__event_of_id(
				evlist, __builtin_bswap64(sample_layout__id(&evsel->layout, copy)));
		record__swap_body(copy, evsel ? &evsel->layout : NULL);
	}
	record->header = copy;
	record->transient = true;
}

static struct error *unwrap(struct reader *reader, const struct input *input,
			    const struct record *record)
{
	struct cursor body = record__body(record->header);
	u64 size = record->header->type == RECORD_COMPRESSED2 ? cursor__u64(&body) :
								cursor__left(&body);
	const void *bytes = cursor__take(&body, size);

	if (input == &reader->inner)
		return error__new("a compressed record lies inside another");
	if (!bytes)
		return error__new("a compressed record claims more bytes than it has");
	input__feed_zstd(&reader->inner, bytes, size);
	reader->wrapper_offset = record->offset;
	return NULL;
}

/* The payloads of these two records follow them, outside their size. */
static struct error *take_payload(struct reader *reader, struct input *input,
				  const struct record_header *header)
{
	struct cursor body = record__body(header);
	struct strbuf *kept = NULL;
	u64 size;

	if (header->type == RECORD_TRACING_DATA) {
		size = cursor__u32(&body);
		if (size > LARGEST_FEATURE)
			return error__new(
				"the tracepoint formats are larger than the limit of 1 GiB");
		kept = features__begin(&reader->recording.features, FEATURE_TRACING_DATA);
	} else {
		size = cursor__u64(&body);
		kept = reader->keeps_trace ? &reader->trace : NULL;
		if (kept && size > LARGEST_FEATURE)
			return error__new(
				"a piece of hardware trace is larger than the limit of 1 GiB");
		strbuf__clear(&reader->trace);
	}
	if (!input__consume(input, size, kept))
		return input->error ? steal(input->error) :
				      error__new("the payload of %s is cut off",
						 record_type__name(header->type));
	reader->trace_bytes_skipped += kept ? 0 : size;
	return NULL;
}

static struct error *take_in_user_record(struct reader *reader, struct input *input,
					 const struct record *record)
{
	u32 type = record->header->type;

	if (reader->before_change &&
	    (type == RECORD_ATTR || type == RECORD_EVENT_UPDATE || type == RECORD_FEATURE ||
	     type == RECORD_TRACING_DATA || type == RECORD_EVENT_TYPE))
		reader->before_change(reader);
	switch (type) {
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return unwrap(reader, input, record);
	case RECORD_TRACING_DATA:
	case RECORD_AUXTRACE:
		return take_payload(reader, input, record->header);
	default:
		return recording__absorb(&reader->recording, record->header);
	}
}

static bool hand_out(struct reader *reader, struct input *input, const struct record_header *native,
		     struct record *record)
{
	bool is_inner = input == &reader->inner;
	bool has_payload = native->type == RECORD_TRACING_DATA || native->type == RECORD_AUXTRACE;
	struct error *error = NULL;

	record->header = (const struct record_header *)input->next;
	record->offset = is_inner ? reader->wrapper_offset : input__offset(input);
	record->transient = is_inner || !reader->files.len;
	input->next += native->size;
	if (reader->recording.swap || has_payload)
		make_native(reader, native, record);
	if (native->type >= RECORD_FIRST_USER_TYPE)
		error = take_in_user_record(reader, input, record);
	if (error) {
		note_damage(reader, record->offset, error);
		return false;
	}
	reader->nr_records++;
	return true;
}

static bool is_text(const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if ((bytes[i] < ' ' && bytes[i] != '\n' && bytes[i] != '\t') || bytes[i] > '~')
			return false;
	}
	return true;
}

/* A stream can end in the recorder's own messages, from 2>&1. Looking uses them up. */
static bool skip_closing_text(struct input *stream)
{
	/* A record's first byte can pass for text, but its second cannot. */
	if (!input__need(stream, 2))
		return false;
	while (input__need(stream, 1) && is_text(stream->next, input__available(stream)))
		stream->next = stream->end;
	return !input__available(stream) && !stream->error;
}

static void explain_end(struct reader *reader, enum framing framing,
			const struct record_header *header)
{
	const struct recording *recording = &reader->recording;
	struct input *outer = &reader->outer;
	u64 offset = input__offset(outer);

	if (recording->is_pipe && framing != FRAMING_ENDED && skip_closing_text(outer))
		framing = FRAMING_ENDED;
	if (outer->error)
		note_damage(reader, offset, steal(outer->error));
	else if (framing == FRAMING_DAMAGED)
		note_damage(reader, offset,
			    error__new("no record has type %u and size %u", header->type,
				       header->size));
	else if (!reader->current_file &&
		 outer->end_offset - recording->data.offset < recording->data.size)
		note_damage(reader, outer->end_offset, error__new("the file is cut off"));
	else if (framing == FRAMING_CUT || input__available(&reader->inner))
		note_damage(reader, offset, error__new("the last record is cut off"));
}

static void move_to_next_file(struct reader *reader)
{
	const struct mapping *file;

	if (reader->current_file + 1 >= reader->files.len) {
		reader->ended = true;
		return;
	}
	reader->bytes_in_earlier_files = reader__bytes_read(reader);
	file = &reader->files.items[++reader->current_file];
	reader->data_start = 0;
	input__init_mapped(&reader->outer, file, 0, file->size);
	input__free(&reader->inner);
}

/* Returns false when the current file has no more to give. */
static bool next_in_file(struct reader *reader, struct record *record)
{
	struct record_header header = { 0 };
	enum framing framing = frame_record(&reader->inner, reader->recording.swap, &header);

	if (framing == FRAMING_WHOLE)
		return hand_out(reader, &reader->inner, &header, record);
	if (reader->inner.error || framing == FRAMING_DAMAGED) {
		note_damage(reader, reader->wrapper_offset,
			    reader->inner.error ?
				    steal(reader->inner.error) :
				    error__new("the compressed data holds no valid record"));
		return false;
	}
	framing = frame_record(&reader->outer, reader->recording.swap, &header);
	if (framing == FRAMING_WHOLE)
		return hand_out(reader, &reader->outer, &header, record);
	explain_end(reader, framing, &header);
	return false;
}

static bool replay_preamble(struct reader *reader, struct record *record)
{
	const char *entry;

	if (!reader->replaying || reader->preamble_replayed == reader->preamble.len)
		return false;
	entry = reader->preamble.data + reader->preamble_replayed;
	*record = (struct record){ (const struct record_header *)(entry + sizeof(u64)),
				   load_u64(entry), false };
	reader->preamble_replayed += sizeof(u64) + record->header->size;
	return true;
}

bool reader__next_slowly(struct reader *reader, struct record *record)
{
	reader->direct = false;
	if (replay_preamble(reader, record))
		return true;
	for (; !reader->ended; move_to_next_file(reader)) {
		if (next_in_file(reader, record)) {
			reader->direct =
				reader->files.len && !reader->recording.swap && !reader->inner.zstd;
			return true;
		}
	}
	return false;
}

u64 reader__bytes_read(const struct reader *reader)
{
	return reader->bytes_in_earlier_files + input__offset(&reader->outer) - reader->data_start;
}

void reader__release_before(struct reader *reader, u64 offset)
{
	if (reader->files.len == 1)
		mapping__release_before(reader->files.items, offset);
}

/* The rest of a file's last page reads as zeroes without a fault, so its size is checked too. */
static bool input_shrank(const struct reader *reader)
{
	struct stat now;

	return S_ISREG(reader->status.st_mode) && fstat(reader->fd, &now) == 0 &&
	       now.st_size < reader->status.st_size;
}

static void warn_of_damage(const struct reader *reader)
{
	const struct recording *recording = &reader->recording;
	u64 kept = reader__bytes_read(reader);
	STRBUF(text);

	if (recording->unfinished)
		strbuf__add_str(&text, "the recorder did not finish this file; ");
	if (reader->damage)
		strbuf__addf(&text, "%s; ", reader->damage->message);
	else if (recording->lost_features)
		strbuf__addf(&text, "the header data after offset %llu is cut off or damaged; ",
			     recording->data.offset + recording->data.size);
	if (!text.len)
		return;
	strbuf__addf(&text, "kept %llu whole records, %llu", reader->nr_records, kept);
	if (kept < reader->bytes_total)
		log_warning("%s: %s of %llu bytes (%.1f%%)", reader->name, text.data,
			    reader->bytes_total,
			    100.0 * (double)kept / (double)reader->bytes_total);
	else
		log_warning("%s: %s bytes", reader->name, text.data);
}

static bool events_are_ambiguous(const struct evlist *evlist)
{
	u32 sampled = 0;

	evlist__for_each(evsel, evlist)
		sampled += !evsel__is_dummy(evsel) && evsel->attr.sample_period;
	return sampled > 1 && !evlist__at(evlist, 0)->layout.sample.id;
}

struct error *reader__conclude(struct reader *reader)
{
	if (input_shrank(reader))
		return error__new("%s shrank while it was being read", reader->name);
	if (mapped_file_shrank())
		return error__new("%s, or a file that it names, shrank while it was being read",
				  reader->name);
	if (reader->recording.is_sysprof)
		return NULL;
	if (!reader->nr_records && reader->damage)
		return error__context(steal(reader->damage), "%s: no record can be read",
				      reader->name);
	if (!reader->nr_records)
		return error__new("%s: no records follow offset %llu", reader->name,
				  reader->data_start);
	warn_of_damage(reader);
	if (reader->recording.is_followed)
		log_warning("%s: recordings were joined in it, and only the first is read; 'perf "
			    "flamegraph' and 'perf export' merge separate files",
			    reader->name);
	if (events_are_ambiguous(&reader->recording.evlist))
		log_warning("%s: its samples do not say which event they are of, so all count as "
			    "the first event's",
			    reader->name);
	if (recording__lacks_formats(&reader->recording) &&
	    !recording_holds_counts(&reader->recording))
		log_warning("%s: the formats of some tracepoints are missing, so their fields "
			    "cannot be shown",
			    reader->name);
	if (reader->trace_bytes_skipped)
		log_warning("%s: skipped %llu bytes of hardware trace (such as Intel PT), which is "
			    "not decoded",
			    reader->name, reader->trace_bytes_skipped);
	return NULL;
}
