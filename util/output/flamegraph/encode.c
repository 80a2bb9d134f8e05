#include "output/flamegraph/encode.h"

#include <endian.h>

#include "base/file.h"
#include "output/flamegraph/costs.h"

/* Its length, its width, and then each byte of all values in turn, which compresses best. */
static void add_planes(struct strbuf *out, const u64_vec *values)
{
	u64 all = 0;
	u8 width = 0;

	vec_for_each(value, values)
		all |= *value;
	for (; all; all >>= 8)
		width++;
	strbuf__add_u32(out, htole32((u32)values->len));
	strbuf__add_char(out, (char)width);
	for (u8 plane = 0; plane < width; plane++) {
		u8 *bytes = (u8 *)strbuf__extend(out, values->len);

		for (size_t i = 0; i < values->len; i++)
			bytes[i] = (u8)(values->items[i] >> 8 * plane);
	}
}

/* @value may use the index i. */
#define add_column(out, count, value)                         \
	do {                                                  \
		autovec u64_vec column = { 0 };               \
		vec_reserve(&column, count);                  \
		for (size_t i = 0; i < (count); i++)          \
			column.items[column.len++] = (value); \
		add_planes(out, &column);                     \
	} while (0)

static void add_threads_and_functions(const struct flame_graph *graph, struct json *json)
{
	json__open(json, "threads", '[');
	vec_for_each(thread, &graph->threads) {
		json__open(json, NULL, '[');
		json__string(json, NULL, thread->name);
		json__string(json, NULL, thread->process);
		json__s64(json, NULL, thread->pid);
		json__s64(json, NULL, thread->tid);
		json__close(json, ']');
	}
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

static void add_files(const struct flame_page *page, struct json *json)
{
	const struct flame_graph *graph = page->graph;
	bool shows_folders = graph->request->session->symbols.full_source_paths;

	json__open(json, "files", '[');
	for (u32 i = 0; i < graph->files.len; i++) {
		const char *path = graph->files.items[i].path;

		json__open(json, NULL, '{');
		json__string(json, "name", shows_folders ? path : path_basename(path));
		flame_sources__write(page->sources, i, json);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_timeline(const struct flame_timeline *timeline, struct json *json)
{
	json__open(json, "timeline", '{');
	json__u64(json, "originSeconds", timeline->origin / NSEC_PER_SEC);
	json__u64(json, "originRest", timeline->origin % NSEC_PER_SEC);
	json__u64(json, "length", timeline->length);
	json__u64(json, "bundle", timeline->bundle);
	json__open(json, "wakers", '[');
	for (u32 i = 0; timeline->wakers && i < intern__count(timeline->wakers); i++) {
		const struct named_waker *waker = intern__bytes(timeline->wakers, i);
		size_t depth =
			(intern__size(timeline->wakers, i) - sizeof(*waker)) / sizeof(char *);

		json__open(json, NULL, '{');
		json__string(json, "name", waker->name);
		json__s64(json, "tid", waker->tid);
		json__open(json, "stack", '[');
		for (size_t at = 0; at < depth; at++)
			json__string(json, NULL, waker->stack[at]);
		json__close(json, ']');
		json__close(json, '}');
	}
	json__close(json, ']');
	json__open(json, "heap", '[');
	vec_for_each(level, &timeline->heap_levels) {
		json__open(json, NULL, '{');
		json__u64(json, "time", level->time);
		json__u64(json, "highest", level->highest);
		json__u64(json, "last", level->last);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__open(json, "losses", '[');
	vec_for_each(loss, &timeline->losses) {
		json__open(json, NULL, '{');
		json__u64(json, "time", loss->time);
		json__u64(json, "count", loss->count);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__close(json, '}');
}

/* Sorted stacks share most of their frames with the one before, and only the rest is written. */
static void add_stacks(const struct flame_page *page, struct strbuf *out)
{
	const struct flame_graph *graph = page->graph;
	const struct flame_path *paths = page->paths;
	size_t count = intern__count(&graph->stacks);
	autovec u32_vec added = { 0 };

	for (size_t i = 0; i < count; i++)
		vec_append(&added, paths[i].first + paths[i].shared,
			   paths[i].depth - paths[i].shared);
	add_column(out, graph->places.len, graph->places.items[i].function);
	add_column(out, graph->places.len, graph->places.items[i].file + 1);
	add_column(out, graph->places.len, graph->places.items[i].line);
	add_column(out, count, i ? paths[i - 1].depth - paths[i].shared : 0);
	add_column(out, count, paths[i].depth - paths[i].shared);
	add_column(out, count, paths[i].past_self);
	add_column(out, added.len, added.items[i]);
}

static bool starts_track(const struct flame_cost *costs, size_t i)
{
	return !i || flame_costs__compare_tracks(&costs[i - 1], &costs[i]);
}

static void add_costs(const struct flame_page *page, struct strbuf *out)
{
	const struct flame_cost *costs = page->graph->costs.items;
	size_t count = page->graph->costs.len, nr_stacks = intern__count(&page->graph->stacks);
	autofree u32 *position = xcalloc(nr_stacks, sizeof(u32));
	autovec u64_vec starts = { 0 };

	for (u32 i = 0; i < nr_stacks; i++)
		position[page->paths[i].stack] = i;
	for (size_t i = 0; i < count; i++) {
		if (starts_track(costs, i))
			vec_push(&starts, i);
	}
	add_column(out, starts.len, starts.items[i]);
	add_column(out, starts.len, costs[starts.items[i]].side);
	add_column(out, starts.len, costs[starts.items[i]].event);
	add_column(out, starts.len, costs[starts.items[i]].thread);
	add_column(out, starts.len, costs[starts.items[i]].is_summed);
	add_column(out, count, costs[i].time - (starts_track(costs, i) ? 0 : costs[i - 1].time));
	add_column(out, count, costs[i].period);
	add_column(out, count, costs[i].is_span ? 0 : costs[i].samples);
	add_column(out, count, position[costs[i].stack]);
	add_column(out, count, costs[i].is_span ? costs[i].waker : 0);
	add_column(out, count, costs[i].window);
	add_column(out, count, costs[i].slack);
}

void flame_page__encode(const struct flame_page *page, struct strbuf *out)
{
	struct json json = { .out = out };

	json__open(&json, NULL, '{');
	add_threads_and_functions(page->graph, &json);
	add_files(page, &json);
	add_timeline(&page->graph->timeline, &json);
	json__close(&json, '}');
	strbuf__add_char(out, '\0');
	add_stacks(page, out);
	add_costs(page, out);
}
