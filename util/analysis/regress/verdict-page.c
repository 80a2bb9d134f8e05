#include <math.h>

#include "analysis/regress/steps.h"
#include "base/text.h"

#define LONGEST_PATH 12
#define MOST_DECIMALS 7

struct number_text {
	char text[80];
};

struct wording {
	const char *worse, *better, *same, *worse_functions, *better_functions;
};

static const struct wording *wording_of(const struct verdict *verdict)
{
	static const struct wording of_time = { "Slower", "Faster", "No slowdown",
						"Slower functions", "Faster functions" };
	static const struct wording of_heap = { "Larger", "Smaller", "No growth",
						"Functions that allocate more",
						"Functions that allocate less" };

	return verdict->runs->heap_event ? &of_heap : &of_time;
}

/* How all the figures of one row are printed. */
struct notation {
	double factor;
	int decimals;
	const char *unit;
};

/* Whether the printed figures give the printed change, to its last digit. */
static bool shows_change(const struct change *change, const struct notation *notation)
{
	double scale = notation->factor * pow(10, notation->decimals);
	double before = round(change->before * scale), after = round(change->after * scale);
	double ratio = change->after / change->before;

	if (change->before <= 0)
		return after > 0 || change->after <= 0;
	return before > 0 && fabs(after / before - ratio) <= 0.0005 * fmax(ratio / 10, 1);
}

static struct notation notation_for(const struct change *change)
{
	static const struct {
		const char *unit;
		double factor;
	} times[] = { { "seconds", 1 }, { "msec", 1e-3 }, { "ns", 1e-9 } };
	static const char *const sizes[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	const char *unit = change->unit;
	double largest = fmax(change->before, change->after);
	struct notation notation = { 1, largest >= 1000 ? 0 : 1, unit };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		if (str_equal(unit, times[i].unit))
			notation = largest * times[i].factor >= 1 ?
					   (struct notation){ times[i].factor, 3, "s" } :
					   (struct notation){ times[i].factor * 1000, 2, "ms" };
	}
	for (size_t i = 0; str_equal(unit, "bytes") && i < ARRAY_SIZE(sizes); i++) {
		if (largest >= pow(1024, (double)i))
			notation = (struct notation){ pow(1024, -(double)i), i > 0, sizes[i] };
	}
	/* Another unit is a file's own text, which does not belong in a column of figures. */
	if (unit[strspn(unit, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")])
		notation.unit = "";
	while (notation.decimals < MOST_DECIMALS && !shows_change(change, &notation))
		notation.decimals++;
	return notation;
}

static struct number_text format_amount(const struct change *change, double value, bool with_sign)
{
	struct notation notation = notation_for(change);
	struct number_text figure;

	snprintf(figure.text, sizeof(figure.text), with_sign ? "%+.*f%s%s" : "%.*f%s%s",
		 notation.decimals, value * notation.factor, *notation.unit ? " " : "",
		 notation.unit);
	return figure;
}

static struct number_text format_cost(const struct change *change, double value)
{
	return format_amount(change, value, false);
}

/* In percent of the old cost, if there was one. */
static struct number_text format_change(const struct change *change, double value)
{
	struct number_text figure;

	if (change->before <= 0)
		return format_amount(change, value, true);
	snprintf(figure.text, sizeof(figure.text), "%+.1f%%", 100 * value / change->before);
	return figure;
}

void change__add_cells(const struct change *change, struct page *page)
{
	autofree char *interval = xasprintf("%s to %s", format_change(change, change->low).text,
					    format_change(change, change->high).text);

	page__cell(page, format_cost(change, change->before).text);
	page__cell(page, format_cost(change, change->after).text);
	page__cell(page, format_change(change, change->estimate).text);
	page__cell(page, interval);
}

static void write_headline(struct page *page, const struct verdict *verdict)
{
	const struct change *total = &verdict->total, *wall = verdict->wall;
	const struct function_change *worst = verdict__culprit(verdict);
	const struct wording *words = wording_of(verdict);
	struct strbuf *out = page->out;

	strbuf__add_str(out, page->markdown ? "### " : "");
	if (total->finding == FINDING_SLOWER) {
		strbuf__addf(out, "%s: %s in total", words->worse,
			     format_change(total, total->estimate).text);
	} else if (worst) {
		strbuf__addf(out, "%s: %s in ", words->worse,
			     format_change(&worst->change, worst->change.estimate).text);
		page__add_name(page, runs__name(verdict->runs, worst->function));
	} else if (verdict->memory && verdict->memory->finding == FINDING_SLOWER) {
		strbuf__addf(out, "Larger: %s in peak memory",
			     format_change(verdict->memory, verdict->memory->estimate).text);
	} else if (verdict->outcome == OUTCOME_SLOWER) {
		strbuf__addf(out, "Slower: %s in wall time",
			     format_change(wall, wall->estimate).text);
	} else if (verdict->doubt) {
		strbuf__addf(out, "Cannot tell: %s", verdict->doubt);
	} else if (verdict->outcome == OUTCOME_CANNOT_TELL &&
		   verdict__doubts_only_wall_time(verdict)) {
		strbuf__addf(out, "Cannot tell: wall time may have grown by as much as %s",
			     format_change(wall, wall->high).text + strlen("+"));
	} else if (verdict->outcome == OUTCOME_CANNOT_TELL) {
		strbuf__addf(out, "Cannot tell: the total may have grown by as much as %s",
			     format_change(total, total->high).text + strlen("+"));
	} else if (total->finding == FINDING_FASTER) {
		strbuf__addf(out, "%s: %s in total", words->better,
			     format_change(total, total->estimate).text);
	} else {
		strbuf__add_str(out, words->same);
	}
	strbuf__add_str(out,
			verdict__is_from_single_run(verdict) ? " (sampling noise only)\n" : "\n");
}

static void write_total(struct page *page, const struct verdict *verdict)
{
	const struct change *total = &verdict->total;
	const struct runs *runs = verdict->runs;

	strbuf__add_str(page__begin_block(page), "Total ");
	page__add_name(page, runs->event);
	if (runs->core_kinds) {
		strbuf__add_str(page->out, " on ");
		page__add_name(page, runs->core_kinds);
	}
	strbuf__addf(
		page->out, ": %s before, %s after, %s (%g%% interval: %s to %s).\n",
		format_cost(total, total->before).text, format_cost(total, total->after).text,
		format_change(total, total->estimate).text,
		round(1000 - 1000 * verdict->criteria.total_risk * (1 + verdict->criteria.among)) /
			10,
		format_change(total, total->low).text, format_change(total, total->high).text);
	/* They hardly feel the machine's noise, so they tell more work from slower work. */
	vec_for_each(counter, &verdict->counters) {
		const struct change *count = &counter->change;

		if (str_is_among(counter->name, "instructions instructions:u"))
			strbuf__addf(page->out, "Instructions: %s before, %s after, %s.\n",
				     format_cost(count, count->before).text,
				     format_cost(count, count->after).text,
				     format_change(count, count->estimate).text);
	}
	strbuf__addf(page->out,
		     "Runs: %zu old and %zu new%s. Functions tested: %zu. Threshold: %g%%.\n",
		     runs->sides[OLD].len, runs->sides[NEW].len,
		     verdict->design.together ? ", run together in pairs" :
		     verdict->design.paired   ? ", compared in pairs" :
						"",
		     verdict->nr_tested, 100 * verdict->criteria.threshold);
}

static void write_advice(struct page *page, const struct verdict *verdict)
{
	if (verdict__is_from_single_run(verdict)) {
		strbuf__add_str(page__begin_block(page),
				"One recording does not show how much runs differ, so "
				"the intervals are too narrow.\n"
				"Compare folders of repeated runs, about 10 a side, or "
				"use perf compare.\n");
	} else if (verdict->outcome == OUTCOME_CANNOT_TELL && !verdict->doubt) {
		strbuf__addf(page__begin_block(page),
			     "At this level of noise, about %zu runs a side are needed.\n",
			     verdict->runs_needed);
		if (!verdict->design.together && verdict->runs->depends_on_speed)
			strbuf__add_str(page->out, DUET_ADVICE);
	}
	if (!verdict->took_turns && verdict->runs->depends_on_speed) {
		strbuf__addf(page__begin_block(page),
			     "The sides did not take turns, so a change of the whole program by up "
			     "to %g%% may be the machine's.\nperf compare runs them in turn.\n",
			     100 * (MOST_DRIFT - 1));
	}
	if (verdict->wall && verdict->wall->finding == FINDING_SLOWER &&
	    verdict->total.finding != FINDING_SLOWER) {
		strbuf__addf(page__begin_block(page),
			     "Wall time grew more than the total explains: the new code may wait "
			     "more%s.\n"
			     "perf record --off-cpu shows where.\n",
			     verdict->runs->misses_kernel ?
				     ",\nor work in the kernel, which was not sampled" :
				     "");
	}
	vec_for_each(warning, &verdict->runs->warnings) {
		strbuf__add_str(page__begin_block(page),
				page->markdown ? "**Warning:** " : "Warning: ");
		page__add_name(page, *warning);
		strbuf__add_char(page->out, '\n');
	}
}

static void write_functions(struct page *page, const struct verdict *verdict, enum finding finding,
			    const char *title)
{
	static const struct page_column columns[] = {
		CHANGE_COLUMNS, { "Binary", true }, { "Function", true }, { "Moved with", true }
	};
	const struct runs *runs = verdict->runs;

	page__begin_table(page, columns, ARRAY_SIZE(columns) - (finding != FINDING_MOVED));
	vec_for_each(row, &verdict->functions) {
		if (row->change.finding != finding)
			continue;
		change__add_cells(&row->change, page);
		page__cell(page, runs__binary(runs, row->function));
		page__cell(page, runs__name(runs, row->function));
		if (finding == FINDING_MOVED)
			page__cell(page, runs__name(runs, row->moved_with));
	}
	page__end_table(page, title);
}

static void write_paths(struct page *page, const struct verdict *verdict)
{
	static const struct page_column columns[] = { { "Before", false },
						      { "After", false },
						      { "Path", true } };

	page__begin_table(page, columns, ARRAY_SIZE(columns));
	vec_for_each(row, &verdict->functions) {
		const u32 *path;
		size_t depth;
		STRBUF(text);

		if (row->grown_path == NO_ID)
			continue;
		path = runs__path(verdict->runs, row->grown_path, &depth);
		strbuf__add_str(&text, depth > LONGEST_PATH ? "... > " : "");
		for (size_t i = MIN(depth, LONGEST_PATH); i-- > 0;)
			strbuf__addf(&text, "%s%s", runs__name(verdict->runs, path[i]),
				     i ? " > " : "");
		page__cell(page, format_cost(&row->change, row->path_before).text);
		page__cell(page, format_cost(&row->change, row->path_after).text);
		page__cell(page, strbuf__str(&text));
	}
	page__end_table(page, "Call paths that grew most");
}

static void write_counters(struct page *page, const struct verdict *verdict, bool only_changed)
{
	static const struct page_column columns[] = { CHANGE_COLUMNS, { "Measure", true } };
	autofree char *title =
		verdict->wall || verdict->memory ?
			xasprintf("Also measured; of these, only %s part of the verdict",
				  !verdict->memory ? "wall time is" :
				  verdict->wall	   ? "wall time and peak memory are" :
						     "peak memory is") :
			xstrdup("Also measured, but not part of the verdict");

	page__begin_table(page, columns, ARRAY_SIZE(columns));
	vec_for_each(counter, &verdict->counters) {
		if (only_changed && counter->change.finding > FINDING_FASTER)
			continue;
		change__add_cells(&counter->change, page);
		page__cell(page, counter->name);
	}
	page__end_table(page, title);
}

void verdict__write_page(const struct verdict *verdict, bool markdown, bool in_full,
			 struct strbuf *out)
{
	struct page page = { .out = out, .markdown = markdown };
	bool is_brief = !in_full && verdict->outcome == OUTCOME_NOT_SLOWER;

	write_headline(&page, verdict);
	write_total(&page, verdict);
	write_advice(&page, verdict);
	write_functions(&page, verdict, FINDING_SLOWER, wording_of(verdict)->worse_functions);
	write_paths(&page, verdict);
	write_functions(&page, verdict, FINDING_FASTER, wording_of(verdict)->better_functions);
	write_functions(&page, verdict, FINDING_MOVED, "Cost that only moved, as by inlining");
	if (!is_brief)
		write_functions(&page, verdict, FINDING_UNDECIDED, "Undecided functions");
	write_counters(&page, verdict, is_brief);
}
