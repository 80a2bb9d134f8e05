#include "cmd/compare/suite-report.h"

#include "base/text.h"
#include "output/flamegraph/label.h"

#define HTML_START                                                                                \
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"                         \
	"<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n"                      \
	":root { color-scheme: light dark; font: 15px system-ui, sans-serif; margin: 1em 2em }\n" \
	"table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"               \
	"th, td { padding: .25em .8em; border-bottom: 1px solid #8884; text-align: right }\n"     \
	".name { text-align: left; overflow-wrap: anywhere }\n.bad { background: #e3333330 }\n"   \
	".doubt { background: #e8b00030 }\npre { overflow-x: auto }\n</style>\n"

static const struct page_column columns[] = { { "Benchmark", true },
					      { "Verdict", false },
					      CHANGE_COLUMNS,
					      { "Runs", false },
					      { "Where", true } };

static size_t count_with(const struct suite_report *report, enum outcome outcome)
{
	size_t count = 0;

	for (size_t i = 0; i < report->count; i++)
		count += experiment__outcome(&report->experiments[i]) == outcome;
	return count;
}

static const enum outcome worst_first[] = { OUTCOME_ERROR, OUTCOME_SLOWER, OUTCOME_CANNOT_TELL,
					    OUTCOME_NOT_SLOWER };

enum outcome suite_report__outcome(const struct suite_report *report)
{
	size_t worst = 0;

	while (!count_with(report, worst_first[worst]))
		worst++;
	return worst_first[worst];
}

static void add_headline(const struct suite_report *report, struct strbuf *out)
{
	const char *before = ", of which ";
	bool is_of_heap = false;

	for (size_t i = 0; i < report->count; i++)
		is_of_heap |= experiment__is_of_heap(&report->experiments[i]);
	strbuf__addf(out, "%zu benchmark%s", report->count, report->count == 1 ? "" : "s");
	for (size_t i = 0; i < ARRAY_SIZE(worst_first); i++) {
		size_t count = count_with(report, worst_first[i]);

		if (count) {
			strbuf__addf(out, "%s%zu %s", before, count,
				     experiment_outcome__word(worst_first[i], is_of_heap));
			before = ", ";
		}
	}
}

static bool is_faster(const struct experiment *experiment)
{
	return experiment__outcome(experiment) == OUTCOME_NOT_SLOWER &&
	       experiment->check.verdict.total.finding == FINDING_FASTER;
}

static const char *word_for(const struct experiment *experiment)
{
	bool is_of_heap = experiment__is_of_heap(experiment);

	if (is_faster(experiment))
		return is_of_heap ? "smaller" : "faster";
	return experiment_outcome__word(experiment__outcome(experiment), is_of_heap);
}

/* What made it slower, if that is not the total. Sets @where to its name, or to the culprit's. */
static const struct change *deciding_change(const struct verdict *verdict, const char **where)
{
	const struct function_change *culprit = verdict__culprit(verdict);

	*where = culprit ? runs__name(verdict->runs, culprit->function) : "";
	if (culprit || verdict->total.finding == FINDING_SLOWER ||
	    verdict->outcome != OUTCOME_SLOWER)
		return &verdict->total;
	*where = verdict->memory && verdict->memory->finding == FINDING_SLOWER ? PEAK_MEMORY :
										 WALL_TIME;
	return str_equal(*where, PEAK_MEMORY) ? verdict->memory : verdict->wall;
}

static void fill_table(const struct suite_report *report, struct page *page)
{
	page__begin_table(page, columns, ARRAY_SIZE(columns));
	for (const struct experiment *each = report->experiments;
	     each < report->experiments + report->count; each++) {
		autofree char *runs = xasprintf("%zu", each->store.counts[NEW]);

		page__cell(page, each->benchmark->name);
		page__cell(page, word_for(each));
		if (!each->failure) {
			const char *where;

			change__add_cells(deciding_change(&each->check.verdict, &where), page);
			page__cell(page, runs);
			page__cell(page, where);
		}
		while (page->cells.len % page->nr_columns)
			page__cell(page, "");
	}
}

static bool has_details(const struct suite_report *report, const struct experiment *experiment)
{
	return !experiment->failure &&
	       (report->in_full || experiment__outcome(experiment) == OUTCOME_SLOWER ||
		is_faster(experiment));
}

static void add_remark(struct page *page, const char *lead, const struct experiment *experiment,
		       const char *remark)
{
	autofree char *text = xasprintf("%s: %s", experiment->benchmark->name, remark);

	strbuf__add_str(page__begin_block(page), lead);
	page__add_name(page, text);
	strbuf__add_char(page->out, '\n');
}

/* What a row has no room for. A failed command's own output went to standard error. */
static void add_remarks(const struct suite_report *report, struct page *page)
{
	bool lacks_duet = false;

	for (const struct experiment *each = report->experiments;
	     each < report->experiments + report->count; each++) {
		const struct verdict *verdict = &each->check.verdict;

		if (each->failure)
			add_remark(page, "Failed: ", each, each->failure->message);
		if (each->failure || has_details(report, each))
			continue;
		lacks_duet |= verdict->outcome == OUTCOME_CANNOT_TELL && !verdict->design.together;
		if (verdict->outcome == OUTCOME_CANNOT_TELL) {
			page__begin_block(page);
			page__add_name(page, each->benchmark->name);
			if (verdict->doubt)
				strbuf__addf(page->out, ": %s.\n", verdict->doubt);
			else
				strbuf__addf(page->out, " needs about %zu runs a side.\n",
					     verdict->runs_needed);
		}
		vec_for_each(warning, &verdict->runs->warnings)
			add_remark(page, "Warning: ", each, *warning);
	}
	if (lacks_duet)
		strbuf__add_str(page__begin_block(page), DUET_ADVICE);
}

static void add_details(const struct suite_report *report, struct page *page)
{
	add_remarks(report, page);
	for (const struct experiment *each = report->experiments;
	     each < report->experiments + report->count; each++) {
		if (!has_details(report, each))
			continue;
		strbuf__add_str(page__begin_block(page), page->markdown ? "## " : "[");
		page__add_name(page, each->benchmark->name);
		strbuf__add_str(page->out, page->markdown ? "\n\n" : "] ");
		verdict__write_page(&each->check.verdict, page->markdown, report->in_full,
				    page->out);
	}
}

void suite_report__write_page(const struct suite_report *report, bool markdown, struct strbuf *out)
{
	struct page page = { .out = out, .markdown = markdown };
	STRBUF(headline);

	add_headline(report, &headline);
	fill_table(report, &page);
	page__end_table(&page, headline.data);
	add_details(report, &page);
}

void suite_report__write_json(const struct suite_report *report, struct strbuf *out)
{
	struct json json = check__begin_json(out);

	json__string(&json, "verdict", outcome__name(suite_report__outcome(report)));
	json__open(&json, "benchmarks", '[');
	for (const struct experiment *each = report->experiments;
	     each < report->experiments + report->count; each++) {
		json__open(&json, NULL, '{');
		json__string(&json, "name", each->benchmark->name);
		if (each->failure) {
			json__string(&json, "verdict", outcome__name(OUTCOME_ERROR));
			json__string(&json, "error", each->failure->message);
		} else {
			verdict__add_json(&each->check.verdict, &json);
		}
		json__close(&json, '}');
	}
	json__close(&json, ']');
	json__close(&json, '}');
	json__end_line(&json);
}

static void add_element(struct strbuf *out, const char *tag, bool is_name, const char *text)
{
	strbuf__addf(out, "<%s%s>", tag, is_name ? " class=\"name\"" : "");
	markup_add_text(out, text);
	strbuf__addf(out, "</%s>", tag);
}

void suite_report__write_html(const struct suite_report *report, const char *title,
			      struct strbuf *out)
{
	static const char *const classes[] = { [OUTCOME_NOT_SLOWER] = "",
					       [OUTCOME_SLOWER] = "bad",
					       [OUTCOME_ERROR] = "bad",
					       [OUTCOME_CANNOT_TELL] = "doubt" };
	STRBUF(headline);
	STRBUF(details);
	struct page page = { .out = &details };

	add_headline(report, &headline);
	fill_table(report, &page);
	strbuf__add_str(out, HTML_START);
	add_element(out, "title", false, title);
	add_element(out, "h1", false, title);
	add_element(out, "p", false, headline.data);
	strbuf__add_str(out, "\n<table>");
	for (size_t i = 0; i < page.cells.len; i++) {
		size_t row = i / page.nr_columns, column = i % page.nr_columns;

		if (!column)
			strbuf__addf(
				out, "\n<tr class=\"%s\">",
				row ? classes[experiment__outcome(&report->experiments[row - 1])] :
				      "");
		add_element(out, row ? "td" : "th", columns[column].is_name, page.cells.items[i]);
	}
	str_vec__free(&page.cells);
	strbuf__add_str(out, "\n</table>\n<pre>");
	add_details(report, &page);
	for (char *rest = details.data, *line; rest && (line = strsep(&rest, "\n"));) {
		markup_add_text(out, line);
		strbuf__add_char(out, '\n');
	}
	strbuf__add_str(out, "</pre>\n</html>\n");
}
