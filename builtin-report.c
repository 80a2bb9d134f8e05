#include "base/command.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "ui/header-text.h"
#include "ui/pager.h"
#include "ui/report-text.h"
#include "ui/table.h"

struct report {
	struct session_options session_options;
	struct hist_options hist_options;
	struct report_style style;
	enum tristate color, group, branch_stack;
	bool header, header_only, full_header;
	bool inverted, skip_empty;

	struct session session;
	struct hists hists;
};

static struct error *option_percent_limit(void *target, const char *argument)
{
	struct report *report = target;
	autofree char *number = xstrndup(argument, strlen(argument) - str_ends_with(argument, "%"));
	double limit;

	if (!parse_double(number, &limit) || limit < 0 || limit > 100)
		return error__new("'%s' is not a percentage", argument);
	report->style.percent_limit = report->hist_options.graph.threshold = limit;
	return NULL;
}

/* The choices that depend on what the recording holds. */
static struct error *adapt_to_recording(struct report *report)
{
	struct hist_options *options = &report->hist_options;
	const struct evlist *evlist = report->session.evlist;
	bool has_groups = false;

	evlist__for_each(evsel, evlist)
		has_groups |= evsel->nr_members > 1;
	options->by_group = tristate_or(report->group, true);
	options->one_group = report->group == TRISTATE_YES && !has_groups;
	if (evlist__sample_type(evlist) & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))
		return NULL;
	if (options->graph.given && options->graph.style != GRAPH_NONE)
		return error__remedy(
			error__new("-g: %s has no call stacks", report->session.reader.name),
			"record with -g");
	if (options->parent_pattern)
		return error__remedy(
			error__new("--parent: %s has no call stacks", report->session.reader.name),
			"record with -g");
	return NULL;
}

static struct error *print_report(struct report *report)
{
	struct screen screen;

	screen__open(&screen, report->color);
	if (report->header || report->header_only)
		header_text__print(&screen.out.text, &report->session.reader, report->full_header);
	else if (!report->style.quiet)
		strbuf__add_str(&screen.out.text, "# To display the perf.data header info, please "
						  "use --header/--header-only options.\n#\n");
	if (!report->header_only && report->session.totals.good_samples)
		report_text__print(&screen.out, &report->hists, &report->style);
	return screen__close(&screen);
}

static struct error *make_report(struct report *report)
{
	struct session *session = &report->session;

	TRY(session__open(session, &report->session_options, report->session_options.input));
	if (report->header_only)
		return print_report(report);
	TRY(adapt_to_recording(report));
	TRY(hists__init(&report->hists, session, &report->hist_options));
	TRY(hists__collect(&report->hists));
	if (!session->totals.good_samples)
		log_warning("%s has no samples", session->reader.name);
	return print_report(report);
}

static void settle_options(struct report *report, int argc, char **argv)
{
	struct session_options *session = &report->session_options;
	struct hist_options *hist = &report->hist_options;

	if (argc) {
		session->filter.symbol_part = argv[0];
		if (access(argv[0], F_OK) == 0)
			log_warning("'%s' is a file, but an argument without an option selects "
				    "symbols by name; a recording is named with -i",
				    argv[0]);
	}
	if (report->inverted)
		hist->graph.order = GRAPH_CALLER_FIRST;
	hist->full_paths = hist->show_addresses = session->verbose > 0;
	hist->columns.show_guest_modes = session->side != SIDE_HOST;
	report->style.quiet = session->quiet;
	report->style.show_empty = !report->skip_empty;
}

static bool parse_report_options(struct report *report, int *argc, char **argv, int *status)
{
	struct session_options *session = &report->session_options;
	struct hist_options *hist = &report->hist_options;
	struct column_request *columns = &hist->columns;
	bool stdio;
	const struct option options[] = {
		OPTIONS_INPUT(session),
		OPT_FLAG(0, "stdio", &stdio, "print text, as is the default"),
		OPT_STRING('s', "sort", &columns->sort, "key,...",
			   "merge and order rows by these keys: comm, pid, dso, symbol, cpu, "
			   "parent and more"),
		OPT_STRING('F', "fields", &columns->fields, "key,...",
			   "show these columns: overhead, sample, period or any sort key"),
		OPT_FLAG('n', "show-nr-samples", &columns->show_samples,
			 "add a column with the number of samples"),
		OPT_FLAG(0, "show-total-period", &columns->show_period,
			 "add a column with the sum of periods"),
		OPT_FLAG(0, "show-cpu-utilization", &columns->show_cpu_modes,
			 "add columns for kernel and user time"),
		OPT_FLAG(0, "children", &columns->children,
			 "also count each function's callees (the default; see --no-children)"),
		OPT_CALLBACK('g', "call-graph", &hist->graph, "style,threshold,order,...",
			     "graph, fractal, flat, folded or none; the least percentage and then "
			     "the most branches shown; caller or callee first; function, address "
			     "or srcline; percent, period or count",
			     option_call_graph),
		OPT_FLAG('G', "inverted", &report->inverted, "show callers first in call graphs"),
		OPTION_MAX_STACK(session),
		OPT_STRING('p', "parent", &hist->parent_pattern, "regex",
			   "add a column with the caller that matches"),
		OPT_FLAG('x', "exclude-other", &hist->only_with_parent,
			 "show only samples that have such a caller"),
		OPT_CALLBACK(0, "percent-limit", report, "percent",
			     "hide rows and branches below this share", option_percent_limit),
		OPT_CALLBACK(0, "percentage", &hist->relative, "relative|absolute",
			     "whether shares are of the filtered samples, or of all",
			     option_percentage),
		OPT_TRISTATE(0, "group", &report->group,
			     "show the events of a group, or all events, side by side"),
		OPT_FLAG(0, "skip-empty", &report->skip_empty,
			 "leave out events without samples (the default)"),
		OPT_TRISTATE('b', "branch-stack", &report->branch_stack,
			     "count branches rather than samples"),
		OPTIONS_FILTERS(session, 'c', 'd', 'C'),
		OPT_STRING(0, "symbol-filter", &session->filter.symbol_part, "text",
			   "show only symbols that contain this"),
		OPT_FLAG('U', "hide-unresolved", &session->filter.hide_unresolved,
			 "leave out addresses that have no name"),
		OPT_CALLBACK('t', "field-separator", &report->style.separator, "text",
			     "put this between columns", option_field_separator),
		OPT_STRING('w', "column-widths", &columns->widths, "width,...",
			   "use these widths for the columns"),
		OPT_CALLBACK(0, "stdio-color", &report->color, "always|never|auto",
			     "colour the percentages", option_color),
		OPT_FLAG(0, "header", &report->header, "describe the recording first"),
		OPT_FLAG(0, "header-only", &report->header_only,
			 "describe the recording, and stop"),
		OPT_FLAG('I', "show-info", &report->full_header,
			 "include CPU, cache and memory topology in that"),
		OPTIONS_SYMBOLS(session),
		OPTION_QUIET(session),
		OPTION_VERBOSE(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "report",
		.usage = "report [<options>] [<part of a symbol's name>]",
		.options = options,
		.unsupported = "D,dump-raw-trace M,disassembler-style m,modules T,threads asm-raw "
			       "branch-history disable-order "
			       "full-source-path group-sort-idx hierarchy ignore-callees inline "
			       "itrace mem-mode mmaps ns objdump "
			       "percent-type prefix prefix-strip pretty raw-trace samples "
			       "show-on-off-events show-ref-call-graph "
			       "socket-filter source stats stitch-lbr switch-off switch-on tasks "
			       "time-quantum total-cycles tui gtk",
	};

	if (!options_parse(&line, argc, argv, status))
		return false;
	if (*argc > 1)
		*status =
			options_usage_error(&line, error__new("unexpected argument '%s'", argv[1]));
	else
		*status = session_options__apply(session);
	return *status == 0;
}

static int run_report(int argc, char **argv)
{
	struct report report = {
		.hist_options.columns = { .default_sort = "comm,dso,symbol", .children = true },
		.hist_options.graph.threshold = GRAPH_DEFAULT_THRESHOLD,
		.skip_empty = true,
	};
	int status;

	if (parse_report_options(&report, &argc, argv, &status)) {
		settle_options(&report, argc, argv);
		status = error__report(make_report(&report), EXIT_FAILED);
	}
	hists__free(&report.hists);
	session__close(&report.session);
	session_options__free(&report.session_options);
	return status;
}

const struct command command_report = { "report", "Show where a recording's samples fell",
					run_report };
