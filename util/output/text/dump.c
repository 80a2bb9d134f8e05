#include "output/text/dump.h"

#include "base/text.h"
#include "output/text/dump-parts.h"
#include "output/text/record-text.h"

#define BYTES_PER_LINE 16

static void add_bytes(struct strbuf *out, const u8 *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t at = 0; at < size; at += BYTES_PER_LINE) {
		size_t width = 4 * BYTES_PER_LINE + 3;
		char *hex, *text;

		strbuf__add_str(out, ".  ");
		strbuf__add_hex(out, at, 4, '0');
		strbuf__add_str(out, ": ");
		hex = memset(strbuf__extend(out, width), ' ', width);
		text = hex + 3UL * BYTES_PER_LINE + 2;
		for (size_t i = 0; i < MIN(BYTES_PER_LINE, size - at); i++) {
			u8 byte = bytes[at + i];

			hex[3 * i + 1] = digits[byte >> 4];
			hex[3 * i + 2] = digits[byte & 0xf];
			text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
		}
		hex[width - 1] = '\n';
	}
}

static void add_heading(struct strbuf *out, const struct session *session,
			const struct session_event *event)
{
	const struct record_header *record = event->record;
	const struct evsel *first = evlist__at(session->evlist, 0);
	bool is_pipe = session->reader.recording.is_pipe;
	const char *name = is_pipe ? "pipe" : session->reader.name;
	/* Upstream counts a stream's offsets from its first record. */
	u64 offset = event->offset - (is_pipe ? PIPE_HEADER_SIZE : 0);

	strbuf__addf(out, "\n%#llx@", offset);
	text_add_printable(out, name, strlen(name));
	strbuf__addf(out, " [%#x]: event: %u\n.\n. ... raw event: size %u bytes\n", record->size,
		     record->type, record->size);
	add_bytes(out, (const u8 *)record, record->size);
	strbuf__add_char(out, '\n');
	if ((record->type != PERF_RECORD_SAMPLE && !first->attr.sample_id_all) ||
	    (is_pipe && !offset)) {
		strbuf__add_str(out, "-1 -1 ");
	} else {
		u64 sample_type = evlist__sample_type(session->evlist);

		if (sample_type & PERF_SAMPLE_CPU)
			strbuf__addf(out, "%u ", event->evsel ? (u32)event->sample.cpu : 0);
		if (sample_type & PERF_SAMPLE_TIME)
			strbuf__addf(out, "%llu ", event->sample.time);
	}
	strbuf__addf(out, "%#llx [%#x]: ", offset, record->size);
	record_text__name(out, record->type);
}

void dump__sample(struct strbuf *out, struct session *session, const struct session_event *event)
{
	/* A sample that stands for each member of a group is still one record. */
	if (event->evsel == evlist__event_of(session->evlist, event->record)) {
		add_heading(out, session, event);
		dump_parts__sample(out, session, event);
	}
	dump_parts__location(out, event);
}

void dump__record(struct strbuf *out, struct session *session, const struct session_event *event,
		  bool in_script)
{
	struct cursor body = record__body(event->record);
	u32 type = event->record->type;

	/* What these wrap follows, record by record. */
	if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2)
		return;
	add_heading(out, session, event);
	if (type == PERF_RECORD_LOST)
		fields_text(out, &body, ": id:%llu: lost:%llu\n");
	else if (!record_text__describe(out, event))
		dump_parts__other_record(out, event->record, in_script);
}

void dump__take_event(struct tool *tool, struct session *session, const struct session_event *event)
{
	if (event->record->type == PERF_RECORD_SAMPLE)
		dump__sample(&tool->out->text, session, event);
	else
		dump__record(&tool->out->text, session, event, false);
}

struct error *dump__run(struct session *session, struct output *out)
{
	struct tool tool = { .sample = dump__take_event,
			     .record = dump__take_event,
			     .out = out,
			     .hide_progress = isatty(STDOUT_FILENO) };

	return session__run(session, &tool);
}
