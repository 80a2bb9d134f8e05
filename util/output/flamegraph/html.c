/* The page of page/page.html, with its style, its script and the profile that profile.js reads. */
#include "base/json.h"
#include "base/text.h"
#include "output/flamegraph/graph.h"
#include "output/flamegraph/label.h"

#define PART(file) ".incbin \"util/output/flamegraph/page/" file "\"\n"
#define EMBED(name, parts)                                                                      \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" parts \
		".byte 0\n.popsection");                                                        \
	extern const char name[] __attribute__((visibility("hidden")))

EMBED(flame_page, PART("page.html"));
EMBED(flame_style, PART("page.css"));
EMBED(flame_script, PART("profile.js") PART("tree.js") PART("text.js") PART("palette.js")
			    PART("graph.js") PART("table.js") PART("captions.js") PART("main.js"));

static void add_settings(const struct flame_graph *graph, struct json *json)
{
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
}

static void add_names(const struct flame_graph *graph, struct json *json)
{
	json__open(json, "events", '[');
	vec_for_each(event, &graph->events) {
		json__open(json, NULL, '{');
		json__string(json, "name", (*event)->name);
		json__bool(json, "isTime", (*event)->is_time);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__open(json, "threads", '[');
	for (u32 id = 0; id < intern__count(&graph->threads); id++)
		json__string(json, NULL, intern__bytes(&graph->threads, id));
	json__close(json, ']');
	json__open(json, "functions", '[');
	vec_for_each(function, &graph->functions) {
		json__open(json, NULL, '[');
		json__string(json, NULL, function->name);
		json__string(json, NULL,
			     str_equal(function->label, function->name) ? "" : function->label);
		json__string(json, NULL, function->binary);
		json__string(json, NULL, flame_kind__name(function->kind));
		json__u64(json, NULL, flame_function__hue(function));
		json__close(json, ']');
	}
	json__close(json, ']');
}

/* Sorted stacks share most of their frames with the one before, and only the rest is written. */
static void add_stacks_and_costs(const struct flame_graph *graph, struct json *json,
				 struct output *out)
{
	size_t count = intern__count(&graph->stacks);
	autofree struct flame_path *paths = flame_graph__sorted_paths(graph, false);
	autofree u32 *position = xcalloc(count, sizeof(u32));

	json__open(json, "stacks", '[');
	for (u32 i = 0; i < count && output__relieve(out); i++) {
		u32 kept = i ? flame_path__shared(&paths[i - 1], &paths[i]) : 0;

		position[paths[i].stack] = i;
		json__u64(json, NULL, kept);
		json__u64(json, NULL, paths[i].depth - kept);
		for (u32 depth = kept; depth < paths[i].depth; depth++)
			json__u64(json, NULL, flame_path__at(&paths[i], depth));
	}
	json__close(json, ']');
	json__open(json, "pastSelf", '[');
	for (u32 i = 0; i < count; i++)
		json__u64(json, NULL, paths[i].past_self);
	json__close(json, ']');
	json__open(json, "costs", '[');
	vec_for_each(cost, &graph->costs) {
		const u64 fields[] = { cost->side,   cost->event,
				       cost->thread, position[cost->stack],
				       cost->period, cost->samples };

		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			json__u64(json, NULL, fields[i]);
		output__relieve(out);
	}
	json__close(json, ']');
}

static void add_profile(const struct flame_graph *graph, struct output *out)
{
	STRBUF(texts);
	struct json json = { .out = &texts };

	json__open(&json, NULL, '{');
	add_settings(graph, &json);
	add_names(graph, &json);
	/* Without a '<', nothing can end the script element or open a comment in it. */
	for (const char *at = texts.data; *at; at++) {
		if (*at == '<')
			strbuf__add_str(&out->text, "\\u003c");
		else
			strbuf__add_char(&out->text, *at);
	}
	json.out = &out->text;
	add_stacks_and_costs(graph, &json, out);
	json__close(&json, '}');
}

void flame_graph__write_html(const struct flame_graph *graph, struct output *out)
{
	const char *rest = flame_page;

	for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
		strbuf__add(&out->text, rest, (size_t)(slot - rest));
		if (str_starts_with(slot, "{{title}}"))
			markup_add_text(&out->text, graph->request->title);
		else if (str_starts_with(slot, "{{style}}"))
			strbuf__add_str(&out->text, flame_style);
		else if (str_starts_with(slot, "{{script}}"))
			strbuf__add_str(&out->text, flame_script);
		else
			add_profile(graph, out);
	}
	strbuf__add_str(&out->text, rest);
}
