#include "output/flamegraph/html.h"

#include <libdeflate.h>

#include "base/embed.h"
#include "base/json.h"
#include "base/text.h"
#include "output/flamegraph/label.h"

#define COMPRESSION_LEVEL 6

#define PART(file) EMBEDDED_PART("util/output/flamegraph/page/" file)

EMBED_TEXT(flame_template, PART("page.html"));
EMBED_TEXT(flame_style, PART("page.css"));
// clang-format off
EMBED_TEXT(flame_script,
	PART("text.js") PART("unpack.js") PART("calls.js") PART("profile.js")
	PART("ledger.js") PART("slice.js") PART("tree.js") PART("palette.js")
	PART("canvas.js") PART("graph.js") PART("captions.js") PART("table.js")
	PART("moments.js") PART("details.js") PART("address.js") PART("activity.js")
	PART("time-axis.js") PART("heap-track.js") PART("tracks.js") PART("heat-map.js")
	PART("timeline.js") PART("controls.js") PART("keys.js") PART("page.js") PART("main.js"));
// clang-format on

static void add_settings(const struct flame_graph *graph, struct json *json)
{
	json__open(json, NULL, '{');
	json__string(json, "verdict", graph->request->verdict ? graph->request->verdict : "");
	json__bool(json, "inverted", graph->request->inverted);
	json__open(json, "notes", '[');
	vec_for_each(note, &graph->notes)
		json__string(json, NULL, *note);
	json__close(json, ']');
	json__open(json, "runs", '[');
	json__u64(json, NULL, graph->runs[FLAME_BEFORE]);
	json__u64(json, NULL, graph->runs[FLAME_AFTER]);
	json__close(json, ']');
	json__open(json, "events", '[');
	vec_for_each(event, &graph->events) {
		const struct evsel *evsel = (*event)->evsel;

		json__open(json, NULL, '{');
		json__string(json, "name", (*event)->name);
		json__string(json, "unit",
			     (*event)->is_time	    ? "time" :
			     evsel__is_bytes(evsel) ? "bytes" :
						      "count");
		json__bool(json, "isOfHeap", evsel->heap_event);
		json__bool(json, "isOfOneMoment", heap_event__is_state(evsel->heap_event));
		json__close(json, '}');
	}
	json__close(json, ']');
	json__close(json, '}');
}

static void add_settings_safely(const struct flame_graph *graph, struct strbuf *out)
{
	STRBUF(text);

	add_settings(graph, &(struct json){ .out = &text });
	/* Without a '<', nothing can end the script element or open a comment in it. */
	for (const char *at = text.data; *at; at++) {
		if (*at == '<')
			strbuf__add_str(out, "\\u003c");
		else
			strbuf__add_char(out, *at);
	}
}

static void add_base64(struct output *out, const u8 *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size && output__relieve(out); at += 3) {
		size_t count = MIN(size - at, 3);
		char *text = strbuf__extend(&out->text, 4);
		u32 group = 0;

		for (size_t i = 0; i < count; i++)
			group |= (u32)bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			text[i] = (char)(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
}

static void add_profile(const struct flame_page *page, struct output *out)
{
	struct libdeflate_compressor *compressor;
	autofree u8 *packed = NULL;
	STRBUF(plain);
	size_t size;

	libdeflate_set_memory_allocator(xmalloc, free);
	compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	flame_page__encode(page, &plain);
	size = libdeflate_gzip_compress_bound(compressor, plain.len);
	packed = xmalloc(size);
	size = libdeflate_gzip_compress(compressor, plain.data, plain.len, packed, size);
	libdeflate_free_compressor(compressor);
	add_base64(out, packed, size);
}

void flame_page__write(const struct flame_page *page, struct output *out)
{
	const char *rest = flame_template;

	for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
		strbuf__add(&out->text, rest, (size_t)(slot - rest));
		if (str_starts_with(slot, "{{title}}"))
			markup_add_text(&out->text, page->graph->request->title);
		else if (str_starts_with(slot, "{{style}}"))
			strbuf__add_str(&out->text, flame_style);
		else if (str_starts_with(slot, "{{script}}"))
			strbuf__add_str(&out->text, flame_script);
		else if (str_starts_with(slot, "{{settings}}"))
			add_settings_safely(page->graph, &out->text);
		else
			add_profile(page, out);
	}
	strbuf__add_str(&out->text, rest);
}
