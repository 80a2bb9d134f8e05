/* A still picture without a script, so that it shows wherever an image does. */
#include "output/flamegraph/svg.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "output/flamegraph/label.h"
#include "output/flamegraph/paths.h"

#define PICTURE_WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (PICTURE_WIDTH - 2 * MARGIN)
#define LINE_HEIGHT 18
#define ROW_HEIGHT 17
#define CHARACTER_WIDTH 6.65
/* Characters in a line of a note. */
#define NOTE_WIDTH 160
#define NARROWEST_FRAME 0.5
/* A change below this part of the total is never given the full colour. */
#define LEAST_CHANGE_SCALE 0.1

/* For one run. */
struct amount {
	double before, after;
	u64 samples;
};

struct box {
	u32 function; /* NO_ID at the root */
	u32 depth;
	size_t first, end; /* the paths that pass through it */
	double left;
	struct amount amount;
};

struct picture {
	const struct flame_graph *graph;
	struct strbuf *text;
	bool is_comparison;
	VEC(struct box) boxes; /* by depth */
	double pixels_per_cost, change_scale;
	size_t graph_top;
	str_vec note_lines;
};

static double width_of(const struct amount *amount)
{
	return amount->before + amount->after;
}

static void amount__add(struct amount *sum, const struct amount *part)
{
	sum->before += part->before;
	sum->after += part->after;
	sum->samples += part->samples;
}

static void add_children(struct picture *picture, struct box parent, const struct flame_path *paths,
			 const struct amount *amounts)
{
	size_t at = parent.first;

	while (at < parent.end && paths[at].depth == parent.depth)
		at++;
	for (double left = parent.left; at < parent.end;) {
		struct box child = { .function = flame_path__at(&paths[at], parent.depth),
				     .depth = parent.depth + 1,
				     .first = at,
				     .left = left };

		while (at < parent.end &&
		       flame_path__at(&paths[at], parent.depth) == child.function)
			amount__add(&child.amount, &amounts[paths[at++].stack]);
		child.end = at;
		left += width_of(&child.amount);
		if (width_of(&child.amount) * picture->pixels_per_cost >= NARROWEST_FRAME)
			vec_push(&picture->boxes, child);
	}
}

static void lay_out(struct picture *picture)
{
	const struct flame_graph *graph = picture->graph;
	struct box root = { .function = NO_ID, .end = intern__count(&graph->stacks) };
	autofree struct flame_path *paths =
		flame_graph__sorted_paths(graph, graph->request->inverted);
	autofree struct amount *amounts = xcalloc(root.end, sizeof(*amounts));

	vec_for_each(cost, &graph->costs) {
		struct amount part = { .samples = cost->samples };

		*(cost->side == FLAME_BEFORE ? &part.before : &part.after) =
			(double)cost->period / (double)graph->runs[cost->side];
		amount__add(&amounts[cost->stack], &part);
		amount__add(&root.amount, &part);
	}
	picture->pixels_per_cost =
		width_of(&root.amount) ? GRAPH_WIDTH / width_of(&root.amount) : 0;
	picture->change_scale = LEAST_CHANGE_SCALE * fmax(root.amount.before, root.amount.after);
	vec_push(&picture->boxes, root);
	for (size_t i = 0; i < picture->boxes.len; i++) {
		struct box box = picture->boxes.items[i];

		picture->change_scale =
			fmax(picture->change_scale, fabs(box.amount.after - box.amount.before));
		add_children(picture, box, paths, amounts);
	}
}

static void add_cost(const struct picture *picture, double value)
{
	static const char *const times[] = { " ns", " µs", " ms", " s", NULL };
	static const char *const counts[] = { "", " k", " M", " G", " T", NULL };
	const char *const *units = picture->graph->events.items[0]->is_time ? times : counts;
	size_t unit = 0;

	if (value && evsel__is_bytes(picture->graph->events.items[0]->evsel)) {
		strbuf__add_str(picture->text, readable_bytes((u64)fmin(value + 0.5, 0x1p63)).text);
		return;
	}
	for (; value >= 999.5 && units[unit + 1]; unit++)
		value /= 1000;
	strbuf__addf(picture->text, "%.*f%s",
		     value >= 99.95 || (!unit && value == floor(value)) ? 0 : 1 + (value < 9.995),
		     value, value ? units[unit] : "");
}

static void add_figures(const struct picture *picture, const struct amount *amount)
{
	double total = picture->boxes.items[0].amount.after;

	if (picture->is_comparison) {
		add_cost(picture, amount->before);
		strbuf__add_str(picture->text, " before, ");
		add_cost(picture, amount->after);
		strbuf__add_str(picture->text,
				amount->after < amount->before ? " after, −" : " after, +");
		add_cost(picture, fabs(amount->after - amount->before));
	} else {
		add_cost(picture, amount->after);
		strbuf__addf(picture->text, ", %.2f%%, %llu sample%s",
			     total ? 100 * amount->after / total : 0, amount->samples,
			     amount->samples == 1 ? "" : "s");
	}
}

/* The colours are those of page/palette.js in its light theme. */
static void add_function_colour(const struct picture *picture,
				const struct flame_function *function)
{
	if (!function || function->kind >= FLAME_UNKNOWN)
		strbuf__add_str(picture->text, "hsl(220,6%,82%)");
	else
		strbuf__addf(picture->text, "hsl(%u,%d%%,%d%%)", flame_function__hue(function),
			     function->kind <= FLAME_INLINED ? 88 : 58,
			     function->kind == FLAME_INLINED ? 82 : 68);
}

static void add_change_colour(const struct picture *picture, double change)
{
	static const int same[] = { 228, 229, 233 }, more[] = { 248, 106, 92 },
			 less[] = { 92, 158, 244 };
	const int *full = change > 0 ? more : less;
	double strength = change ? pow(fabs(change) / picture->change_scale, 0.75) : 0;

	strbuf__add_char(picture->text, '#');
	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		strbuf__addf(picture->text, "%02lx",
			     lround(same[i] + (full[i] - same[i]) * strength));
}

/* The bytes that fit. Characters beyond the alphabets are taken to be twice as wide. */
static size_t fitting_length(const char *label, double columns)
{
	size_t size = strlen(label), length = 0;

	while (length < size) {
		size_t step = MAX(utf8_char_length(label + length, size - length), 1);

		columns -= (u8)label[length] > 0xe2 ? 2 : 1;
		if (columns < 0)
			break;
		length += step;
	}
	return length;
}

/* A name that is too long loses its namespaces first, and then its end. */
static void add_label(const struct picture *picture, const char *label, double columns)
{
	autofree char *fitting = NULL;
	const char *scope;
	bool is_cut;

	while ((is_cut = label[fitting_length(label, columns)]) && (scope = strstr(label, "::")) &&
	       scope[2] && label + strcspn(label, " ({") > scope)
		label = scope + 2;
	fitting = xstrndup(label, fitting_length(label, columns - is_cut));
	markup_add_text(picture->text, fitting);
	strbuf__add_str(picture->text, is_cut ? "…" : "");
}

static void add_box(const struct picture *picture, const struct box *box)
{
	const struct flame_graph *graph = picture->graph;
	const struct flame_function *function =
		box->function == NO_ID ? NULL : &graph->functions.items[box->function];
	enum flame_kind kind = function ? function->kind : FLAME_NATIVE;
	u32 row = graph->request->inverted ? box->depth :
					     vec_last(&picture->boxes).depth - box->depth;
	size_t y = picture->graph_top + (size_t)row * ROW_HEIGHT;
	double x = MARGIN + box->left * picture->pixels_per_cost;
	double width = width_of(&box->amount) * picture->pixels_per_cost;
	double columns = (width - 6) / CHARACTER_WIDTH;
	struct strbuf *text = picture->text;

	width -= width > 3;
	strbuf__addf(text, "<g class=\"%s\"><title>", function ? flame_kind__name(kind) : "all");
	markup_add_text(text, function ? function->name : "all");
	strbuf__add_str(text, kind == FLAME_INLINED ? " (inlined)\n" : "\n");
	if (function && *function->binary) {
		markup_add_text(text, function->binary);
		strbuf__add_char(text, '\n');
	}
	add_figures(picture, &box->amount);
	strbuf__addf(text,
		     "</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"", x,
		     y, width, ROW_HEIGHT - 1);
	if (picture->is_comparison)
		add_change_colour(picture, box->amount.after - box->amount.before);
	else
		add_function_colour(picture, function);
	if (picture->is_comparison && (kind == FLAME_KERNEL || kind == FLAME_JIT)) {
		strbuf__addf(text, "\"/><path d=\"M%.1f %zuh%.1fv-2h-%.1fz\" fill=\"", x,
			     y + ROW_HEIGHT - 1, width, width);
		add_function_colour(picture, function);
	}
	strbuf__add_str(text, "\"/>");
	if (columns >= 3) {
		strbuf__addf(text, "<text x=\"%.1f\" y=\"%zu\">", x + 3, y + 12);
		add_label(picture, function ? function->label : "all", columns);
		strbuf__add_str(text, "</text>");
	}
	strbuf__add_str(text, "</g>\n");
}

static void add_heading(const struct picture *picture)
{
	const struct flame_graph *graph = picture->graph;
	struct strbuf *text = picture->text;
	size_t y = 2 * LINE_HEIGHT + 4;

	strbuf__addf(text, "<text class=\"title\" x=\"%d\" y=\"22\">", MARGIN);
	markup_add_text(text, graph->request->title);
	strbuf__addf(text, "</text>\n<text class=\"note\" x=\"%d\" y=\"%zu\">", MARGIN, y);
	markup_add_text(text, graph->events.items[0]->name);
	strbuf__add_str(text, ": ");
	add_figures(picture, &picture->boxes.items[0].amount);
	if (picture->is_comparison) {
		strbuf__add_str(text, ". Red is more and blue is less, at their fullest by ");
		add_cost(picture, picture->change_scale);
		strbuf__add_str(text, "; widths add both sides.");
	}
	vec_for_each(line, &picture->note_lines) {
		y += LINE_HEIGHT;
		strbuf__addf(text, "</text>\n<text class=\"caution\" x=\"%d\" y=\"%zu\">", MARGIN,
			     y);
		markup_add_text(text, *line);
	}
	strbuf__add_str(text, "</text>\n");
}

/* SVG does not wrap text. */
static void wrap_notes(struct picture *picture)
{
	vec_for_each(note, &picture->graph->notes) {
		STRBUF(wrapped);

		text_add_wrapped(&wrapped, *note, 0, NOTE_WIDTH);
		text_split(strbuf__str(&wrapped), "\n", &picture->note_lines);
	}
	picture->graph_top = (3 + picture->note_lines.len) * LINE_HEIGHT;
}

void flame_graph__write_svg(const struct flame_graph *graph, struct output *out)
{
	struct picture picture = { .graph = graph,
				   .text = &out->text,
				   .is_comparison = graph->runs[FLAME_BEFORE] > 0 };
	size_t height;

	wrap_notes(&picture);
	lay_out(&picture);
	height = picture.graph_top + (vec_last(&picture.boxes).depth + 1UL) * ROW_HEIGHT + MARGIN;
	strbuf__addf(&out->text,
		     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		     "viewBox=\"0 0 %d %zu\">\n"
		     "<style>text{font:11px monospace;fill:#1c1d21} g:hover rect{stroke:#1c1d21} "
		     ".inlined text{font-style:italic} .title{font:bold 15px sans-serif} "
		     ".note{font:12px sans-serif;fill:#62656e} "
		     ".caution{font:12px sans-serif;fill:#8a4b00}</style>\n"
		     "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		     PICTURE_WIDTH, height, PICTURE_WIDTH, height);
	add_heading(&picture);
	for (size_t i = 0; i < picture.boxes.len && output__relieve(out); i++)
		add_box(&picture, &picture.boxes.items[i]);
	strbuf__add_str(&out->text, "</svg>\n");
	vec_free(&picture.boxes);
	str_vec__free(&picture.note_lines);
}
