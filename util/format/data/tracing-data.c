#include "format/data/tracing-data.h"

#include <traceevent/event-parse.h>

#include "base/file.h"
#include "format/data/format.h"
#include "format/data/trace-formats.h"
#include "format/event/tracefs.h"

#define SIGNATURE "\027\010\104tracing"
#define VERSION "0.6"
#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static void add_cstring(struct strbuf *payload, const char *text)
{
	strbuf__add(payload, text, strlen(text) + 1);
}

static void add_start(struct strbuf *payload)
{
	strbuf__add_str(payload, SIGNATURE);
	add_cstring(payload, VERSION);
	strbuf__add_char(payload, HOST_IS_BIG_ENDIAN);
	strbuf__add_char(payload, sizeof(long));
	strbuf__add_u32(payload, (u32)getpagesize());
}

static void add_text(struct strbuf *payload, const char *text, size_t size)
{
	strbuf__add_u64(payload, size);
	strbuf__add(payload, text, size);
}

static struct error *add_file(struct strbuf *payload, const char *root, const char *name)
{
	autofree char *path = xasprintf("%s/events/%s", root, name);
	STRBUF(contents);

	TRY(file_read(path, &contents));
	add_text(payload, contents.data, contents.len);
	return NULL;
}

/* Each tracepoint is stored as a system of one event; readers allow a system to repeat. */
static struct error *add_formats(const struct evlist *evlist, const char *root,
				 struct strbuf *payload)
{
	u32 count = 0;

	evlist__for_each(evsel, evlist)
		count += evsel->tracepoint != NULL;
	strbuf__add_u32(payload, count);
	evlist__for_each(evsel, evlist) {
		autofree char *system = NULL;
		autofree char *name = NULL;
		char *event;

		if (!evsel->tracepoint)
			continue;
		event = system = xstrdup(evsel->tracepoint);
		strsep(&event, ":");
		name = xasprintf("%s/%s/format", system, event);
		add_cstring(payload, system);
		strbuf__add_u32(payload, 1);
		TRY(add_file(payload, root, name));
	}
	return NULL;
}

struct error *tracing_data__collect(const struct evlist *evlist, struct strbuf *payload)
{
	autofree char *printk_path = NULL;
	autofree char *root = NULL;
	STRBUF(printk_formats);

	TRY(tracefs_find(&root));
	add_start(payload);
	add_cstring(payload, "header_page");
	TRY(add_file(payload, root, "header_page"));
	add_cstring(payload, "header_event");
	TRY(add_file(payload, root, "header_event"));
	strbuf__add_u32(payload, 0); /* ftrace's own formats */
	TRY(add_formats(evlist, root, payload));
	strbuf__add_u32(payload, 0); /* kallsyms */

	/* Without these only a few tracepoints lose their constant strings. */
	printk_path = xasprintf("%s/printk_formats", root);
	error__free(file_read(printk_path, &printk_formats));
	strbuf__add_u32(payload, (u32)printk_formats.len);
	strbuf__add(payload, printk_formats.data, printk_formats.len);
	strbuf__add_u64(payload, 0); /* saved command lines */
	return NULL;
}

void tracing_data__make_up(const struct evlist *evlist, struct strbuf *payload)
{
	static const char page_header[] =
		"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";
	STRBUF(formats);
	u32 count = 0;

	evlist__for_each(evsel, evlist) {
		autofree char *text = NULL;

		if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		text = xasprintf(
			"name: id_%llu\nID: %llu\nformat:\n"
			"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			"\n\nprint fmt: \"format lost\"\n",
			evsel->attr.config, evsel->attr.config);
		add_text(&formats, text, strlen(text));
		count++;
	}
	add_start(payload);
	add_cstring(payload, "header_page");
	add_text(payload, page_header, strlen(page_header));
	add_cstring(payload, "header_event");
	add_text(payload, "", 0);
	strbuf__add_u32(payload, 0); /* ftrace's own formats */
	strbuf__add_u32(payload, 1);
	add_cstring(payload, "unknown");
	strbuf__add_u32(payload, count);
	strbuf__add(payload, formats.data, formats.len);
	strbuf__fill(payload, '\0',
		     2 * sizeof(u32) + sizeof(u64)); /* no symbols, strings or names */
}

static void list_formats(struct cursor *cursor, const char *system, trace_formats *formats)
{
	for (u32 left = cursor__u32(cursor); left && !cursor->failed; left--) {
		u64 size = cursor__u64(cursor);
		const char *text = cursor__take(cursor, size);

		if (text && formats->len < MOST_EVENTS)
			vec_push(formats, { system, text, size });
	}
}

struct error *tracing_data__parse(struct tep_handle **parsed, const void *payload, size_t size)
{
	struct cursor cursor = cursor__over(payload, size, false);
	const char *signature = cursor__take(&cursor, strlen(SIGNATURE));
	struct tep_handle *tep = *parsed = tep_alloc();
	autovec trace_formats formats = { 0 };
	const char *text;
	bool big_endian;
	u32 text_size;

	if (!tep || !signature || memcmp(signature, SIGNATURE, strlen(SIGNATURE)) != 0)
		return error__new("they do not start with their signature");
	tep_set_loglevel(TEP_LOG_NONE);
	cursor__cstring(&cursor);
	big_endian = cursor__u8(&cursor);
	cursor.swap = big_endian != HOST_IS_BIG_ENDIAN;
	tep_set_file_bigendian(tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(tep, HOST_IS_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, cursor__u8(&cursor));
	tep_set_page_size(tep, (int)cursor__u32(&cursor));
	for (int headers = 2; headers; headers--) {
		cursor__cstring(&cursor);
		cursor__take(&cursor, cursor__u64(&cursor));
	}
	list_formats(&cursor, "ftrace", &formats);
	for (u32 left = cursor__u32(&cursor); left && !cursor.failed; left--)
		list_formats(&cursor, cursor__cstring(&cursor), &formats);
	trace_formats__load(&formats, tep);
	cursor__take(&cursor, cursor__u32(&cursor)); /* kallsyms */
	text_size = cursor__u32(&cursor);
	text = cursor__take(&cursor, text_size);
	if (!text)
		return error__new("they are cut off after %zu bytes",
				  (size_t)(cursor.next - (const u8 *)payload));
	if (text_size) {
		autofree char *printk_formats = xstrndup(text, text_size);

		trace_formats__load_strings(printk_formats, tep);
	}
	return NULL;
}

void tracing_data__attach(struct tep_handle *tep, struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		evsel->format = tep_find_event(tep, (int)evsel->attr.config);
		if (evsel->format && !evsel->name) {
			autofree char *name =
				xasprintf("%s:%s", evsel->format->system, evsel->format->name);

			evsel__set_name(evsel, name);
		}
	}
}
