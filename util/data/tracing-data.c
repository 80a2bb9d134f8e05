#include "data/tracing-data.h"

#include <traceevent/event-parse.h>

#include "base/file.h"
#include "base/text.h"
#include "event/tracefs.h"

#define SIGNATURE "\027\010\104tracing"
#define VERSION "0.6"
#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct tracing_data {
	struct tep_handle *tep;
};

static void add_cstring(struct strbuf *payload, const char *text)
{
	strbuf__add(payload, text, strlen(text) + 1);
}

static struct error *add_file(struct strbuf *payload, const char *root, const char *name)
{
	autofree char *path = xasprintf("%s/events/%s", root, name);
	STRBUF(contents);

	TRY(file_read(path, &contents));
	strbuf__add_u64(payload, contents.len);
	strbuf__add(payload, contents.data, contents.len);
	return NULL;
}

/* Each tracepoint is stored as a system of one event; readers allow a system to repeat. */
static struct error *add_formats(const struct evlist *evlist, const char *root,
				 struct strbuf *payload)
{
	STRBUF(systems);
	u32 count = 0;

	evlist__for_each(evsel, evlist) {
		autofree char *system = NULL;
		autofree char *name = NULL;
		char *event;

		if (!evsel->tracepoint)
			continue;
		event = system = xstrdup(evsel->tracepoint);
		strsep(&event, ":");
		name = xasprintf("%s/%s/format", system, event);
		add_cstring(&systems, system);
		strbuf__add_u32(&systems, 1);
		TRY(add_file(&systems, root, name));
		count++;
	}
	strbuf__add_u32(payload, count);
	strbuf__add(payload, systems.data, systems.len);
	return NULL;
}

struct error *tracing_data__collect(const struct evlist *evlist, struct strbuf *payload)
{
	autofree char *printk_path = NULL;
	autofree char *root = NULL;
	STRBUF(printk_formats);

	TRY(tracefs_find(&root));
	strbuf__add_str(payload, SIGNATURE);
	add_cstring(payload, VERSION);
	strbuf__add_char(payload, HOST_IS_BIG_ENDIAN);
	strbuf__add_char(payload, sizeof(long));
	strbuf__add_u32(payload, (u32)getpagesize());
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

static void parse_formats(struct tep_handle *tep, struct cursor *cursor, const char *system)
{
	for (u32 left = cursor__u32(cursor); left && !cursor->failed; left--) {
		u64 size = cursor__u64(cursor);
		const char *text = cursor__take(cursor, size);

		/* A format whose print rule the library cannot parse still has its fields. */
		if (text)
			tep_parse_event(tep, text, size, system);
	}
}

struct error *tracing_data__parse(struct tracing_data **tracing, const void *payload, size_t size)
{
	struct cursor cursor = cursor__over(payload, size, false);
	const char *signature = cursor__take(&cursor, strlen(SIGNATURE));
	struct tep_handle *tep = tep_alloc();
	const char *text;
	bool big_endian;
	u32 text_size;

	*tracing = xcalloc(1, sizeof(**tracing));
	(*tracing)->tep = tep;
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
	parse_formats(tep, &cursor, "ftrace");
	for (u32 left = cursor__u32(&cursor); left && !cursor.failed; left--)
		parse_formats(tep, &cursor, cursor__cstring(&cursor));
	cursor__take(&cursor, cursor__u32(&cursor)); /* kallsyms */
	text_size = cursor__u32(&cursor);
	text = cursor__take(&cursor, text_size);
	if (!text)
		return error__new("they are cut off after %zu bytes",
				  (size_t)(cursor.next - (const u8 *)payload));
	if (text_size) {
		autofree char *printk_formats = xstrndup(text, text_size);

		tep_parse_printk_formats(tep, printk_formats);
	}
	return NULL;
}

void tracing_data__attach(struct tracing_data *tracing, struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.type != PERF_TYPE_TRACEPOINT || !tracing->tep)
			continue;
		evsel->format = tep_find_event(tracing->tep, (int)evsel->attr.config);
		if (evsel->format && !evsel->name) {
			autofree char *name =
				xasprintf("%s:%s", evsel->format->system, evsel->format->name);

			evsel__set_name(evsel, name);
		}
	}
}

void tracing_data__free(struct tracing_data *tracing)
{
	if (tracing && tracing->tep)
		tep_free(tracing->tep);
	free(tracing);
}
