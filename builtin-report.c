#include "analysis/hist/cautions.h"
#include "analysis/hist/settings.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "output/browser/recording-browser.h"
#include "output/browser/terminal.h"
#include "output/text/dump.h"
#include "output/text/header-text.h"
#include "output/text/record-counts.h"
#include "output/text/report-json.h"
#include "output/text/table.h"
#include "output/text/task-text.h"
#include "output/text/thread-counts-text.h"

#define USUAL_CALL_GRAPH "--call-graph=graph,0.5,caller,function,percent"
#define BRANCH_HISTORY_SORT "srcline,symbol,dso"

struct report {
	struct session_options session_options;
	struct hist_options hist_options;
	struct report_style style;
	enum tristate color, group, branch_stack, children;
	bool header, header_only, full_header;
	bool inverted, skip_empty;
	bool memory, json, stats, dump, tasks, mappings;
	bool threads, raw_counts;
	bool stdio, tui, tui_by_default;
	struct config config;

	struct session session;
	struct hists hists;
	struct thread_counts thread_counts;
};

static struct error *option_no_call_graph(void *graph, const char *argument)
{
	return option_call_graph(graph, "none");
}

static struct error *option_percent_limit(void *target, const char *argument)
{
	struct report *report = target;

	TRY(option_percent(&report->style.percent_limit, argument));
	report->hist_options.graph.threshold = report->style.percent_limit;
	return NULL;
}

static struct error *option_pretty(void *raw, const char *argument)
{
	if (!str_is_among(argument, "normal raw"))
		return error__new("'%s' is not normal or raw", argument);
	*(bool *)raw = str_equal(argument, "raw");
	return NULL;
}

static struct error *configure(struct report *report)
{
	struct hist_options *hist = &report->hist_options;
	struct config *config = &report->config;

	TRY(config__load(config));
	if (config__get(config, "report.sort_order"))
		hist->columns.default_sort = config__get(config, "report.sort_order");
	TRY(config__get_bool(config, "report.children", &hist->columns.children));
	TRY(config__get_bool(config, "report.group", &hist->by_group));
	TRY(config__get_bool(config, "report.skip-empty", &report->skip_empty));
	TRY(config__get_bool(config, "tui.report", &report->tui_by_default));
	TRY(config__apply(config, "report.percent-limit", option_percent_limit, report));
	TRY(config__apply(config, "hist.percentage", option_percentage, &hist->relative));
	return graph_options__configure(&hist->graph, config);
}

static struct error *print_json(struct report *report, const struct warning_log *warnings)
{
	__cleanup(notes__free) struct notes notes = { 0 };
	struct output out = { .fd = STDOUT_FILENO };

	notes__add_session(&notes, &report->session, warnings);
	report_json__print(&out, &report->hists, &report->style, &notes);
	return output__finish(&out);
}

static bool lists_tasks(const struct report *report)
{
	return report->tasks || report->mappings;
}

static void print_preamble(struct report *report, struct output *out)
{
	if (report->header || report->header_only)
		header_text__print(&out->text, &report->session.reader, report->full_header);
	else if (!report->style.quiet && !report->stats && !lists_tasks(report))
		strbuf__add_str(&out->text, "# To display the perf.data header info, please "
					    "use --header/--header-only options.\n#\n");
}

/* For -D and --stats, which look at records rather than at the profile. */
static struct error *print_records(struct report *report)
{
	struct screen screen;
	struct error *error;

	screen__open(&screen, report->color);
	print_preamble(report, &screen.out);
	if (report->dump)
		error = dump__run(&report->session, &screen.out);
	else
		error = session__run(&report->session, &(struct tool){ .file_order = true });
	if (!error)
		record_counts__print(&screen.out, &report->session, report->skip_empty);
	return error__first(error, screen__close(&screen));
}

static struct error *print_tasks(struct report *report)
{
	__cleanup(task_tree__free) struct task_tree tree = { 0 };
	struct screen screen;

	TRY(task_tree__collect(&tree, &report->session, report->mappings));
	screen__open(&screen, report->color);
	print_preamble(report, &screen.out);
	task_tree__print(&screen.out, &tree, &report->session);
	return screen__close(&screen);
}

static struct error *print_report(struct report *report)
{
	struct screen screen;

	screen__open(&screen, report->color);
	print_preamble(report, &screen.out);
	if (!report->header_only && report->session.totals.samples.good_samples)
		report_text__print(&screen.out, &report->hists, &report->style);
	if (!report->header_only && report->threads)
		thread_counts__print(&screen.out, &report->thread_counts, report->session.evlist,
				     report->raw_counts);
	return screen__close(&screen);
}

/* The first option given that only text can follow, or NULL. */
static const char *find_text_option(const struct report *report)
{
	const struct graph_options *graph = &report->hist_options.graph;
	const struct {
		const char *name;
		bool given;
	} options[] = {
		{ "--stdio", report->stdio },
		{ "--json", report->json },
		{ "--stats", report->stats },
		{ "-D", report->dump },
		{ "--tasks", report->tasks },
		{ "--mmaps", report->mappings },
		{ "-T", report->threads },
		{ "--branch-history", graph->with_branch_notes },
		{ "--header", report->header },
		{ "--header-only", report->header_only },
		{ "--hierarchy", report->hist_options.columns.hierarchy },
		{ "-t", report->style.separator != NULL },
		{ "-g branch", graph->given && graph->with_branches },
		{ "-g flat", graph->given && graph->style == GRAPH_FLAT },
		{ "-g folded", graph->given && graph->style == GRAPH_FOLDED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (options[i].given)
			return options[i].name;
	}
	return NULL;
}

static bool opens_browser(const struct report *report)
{
	if (find_text_option(report) || !(report->tui || report->tui_by_default))
		return false;
	if (report->tui && !terminal__is_usable())
		log_warning("--tui needs a terminal that can move its cursor; printing text");
	return terminal__is_usable();
}

static struct error *make_report(struct report *report)
{
	__cleanup(warning_log__close) struct warning_log warnings;
	struct session *session = &report->session;

	warning_log__open(&warnings);
	if (opens_browser(report)) {
		/* It shows one table at a time, where the text has one for each kind of core. */
		report->session_options.adds_up_kinds = !report->hist_options.one_group;
		return recording_browser__run(&report->session_options, &report->hist_options,
					      report->branch_stack, &report->style);
	}
	TRY(session__open(session, &report->session_options, report->session_options.input));
	if (report->header_only)
		return print_report(report);
	if (report->stats || report->dump)
		return print_records(report);
	if (lists_tasks(report))
		return print_tasks(report);
	TRY(hist_options__adapt(&report->hist_options, session, report->branch_stack));
	TRY(hists__init(&report->hists, session, &report->hist_options));
	TRY(report->threads ? thread_counts__collect(&report->thread_counts, &report->hists) :
			      hists__collect(&report->hists));
	hists__warn_of_blanks(&report->hists);
	return report->json ? print_json(report, &warnings) : print_report(report);
}

static void settle_options(struct report *report, int argc, char **argv)
{
	struct session_options *session = &report->session_options;
	struct hist_options *hist = &report->hist_options;

	session->takes_runtimes = true;
	if (argc) {
		session->filter.symbol_part = argv[0];
		if (access(argv[0], F_OK) == 0)
			log_warning("'%s' is a file, but an argument without an option selects "
				    "symbols by name; a recording is named with -i",
				    argv[0]);
	}
	if (hist->graph.with_branch_notes) {
		hist->graph.with_branches = hist->graph.given = true;
		hist->graph.key = hist->graph.key ?: GRAPH_BY_ADDRESS;
		if (!hist->columns.sort)
			hist->columns.sort = BRANCH_HISTORY_SORT;
	}
	if (report->inverted)
		hist->graph.order = GRAPH_CALLER_FIRST;
	hist_options__take_children(hist, report->children);
	/* A hierarchy has no Children column, but its graphs keep the order that goes with one. */
	if (hist->columns.hierarchy && hist->columns.children && !hist->graph.order &&
	    !hist->graph.with_branches)
		hist->graph.order = GRAPH_CALLER_FIRST;
	if (hist->columns.hierarchy && steal(hist->columns.widths))
		log_warning("-w has no effect with --hierarchy");
	hist->columns.mode = report->memory ? HIST_MEMORY : HIST_NORMAL;
	hist->by_group = tristate_or(report->group, hist->by_group);
	hist->one_group = report->group == TRISTATE_YES;
	hist->cells.full_paths = session->verbose > 0;
	hist->cells.show_addresses = hist->cells.full_paths && !report->json;
	hist->columns.show_guest_modes = session->side != SIDE_HOST;
	report->style.quiet = session->quiet;
	report->style.show_empty = !report->skip_empty;
}

static struct error *find_conflict(const struct report *report)
{
	const struct hist_options *hist = &report->hist_options;
	const struct column_request *columns = &hist->columns;

	if (report->tui && find_text_option(report))
		return error__new("--tui and %s cannot be used together", find_text_option(report));
	if (report->memory && report->branch_stack == TRISTATE_YES)
		return error__new("-b and --mem-mode cannot be used together");
	if (lists_tasks(report) && (report->stats || report->dump || report->json))
		return error__new("--tasks and --mmaps cannot be used with --stats, -D or --json");
	if (report->threads &&
	    (lists_tasks(report) || report->stats || report->dump || report->json))
		return error__new("-T cannot be used with --tasks, --mmaps, --stats, -D or --json");
	if (hist->absorbers && report->branch_stack == TRISTATE_YES)
		return error__new("-b and --ignore-callees cannot be used together");
	if ((hist->graph.with_branch_notes || (hist->graph.with_branches && hist->graph.given)) &&
	    (report->branch_stack == TRISTATE_YES || report->memory || hist->absorbers))
		return error__new(
			"a branch history cannot be used with -b, --mem-mode or --ignore-callees");
	if (report->json && (columns->hierarchy || report->stats || report->dump ||
			     report->header || report->header_only))
		return error__new("--json cannot be used with --hierarchy, --stats, -D, --header "
				  "or --header-only");
	return NULL;
}

static bool parse_report_options(struct report *report, int *argc, char **argv, int *status)
{
	struct session_options *session = &report->session_options;
	struct hist_options *hist = &report->hist_options;
	struct column_request *columns = &hist->columns;
	struct error *conflict;
	const struct option options[] = {
		OPTIONS_INPUT(session),
		OPT_FLAG(0, "tui", &report->tui,
			 "open the browser, as is the default on a terminal"),
		OPT_FLAG(0, "stdio", &report->stdio, "print text"),
		OPT_FLAG(0, "json", &report->json, "print JSON"),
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
		OPT_FLAG(0, "showcpuutilization", &columns->show_cpu_modes, "the same"),
		OPT_FLAG(0, "latency", &columns->by_latency,
			 "rank rows by their share of the elapsed time (see record --latency)"),
		OPT_CALLBACK(0, "parallelism", &session->filter.parallelisms, "list",
			     "show only what ran while so many threads did, such as 1-2",
			     option_id_list),
		OPT_TRISTATE(0, "children", &report->children,
			     "also count each function's callees (the default; see --no-children)"),
		OPT_CALLBACK('g', "call-graph", &hist->graph, "style,threshold,order,...",
			     "graph, fractal, flat, folded or none; the least percentage and then "
			     "the most branches shown; caller or callee first; function, address "
			     "or srcline; percent, period or count; branch",
			     option_call_graph),
		OPT_CALLBACK(0, "no-call-graph", &hist->graph, NULL, "the same as -g none",
			     option_no_call_graph),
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
		OPT_UINT(0, "group-sort-idx", &hist->sort_event, "n",
			 "order a group's rows by its event n, from 0"),
		OPTIONS_HISTS(hist),
		OPT_FLAG(0, "mem-mode", &report->memory,
			 "show the data that samples touched, weighted by latency"),
		OPT_CALLBACK(0, "time-quantum", &hist->time_quantum, "time",
			     "the slices of the sort key 'time' (default: 100ms)",
			     option_time_quantum),
		OPT_FLAG(0, "raw-trace", &hist->cells.raw_trace,
			 "show tracepoints' fields as stored"),
		OPT_FLAG(0, "ns", &hist->cells.nanoseconds, "show times in nanoseconds"),
		OPT_FLAG(0, "skip-empty", &report->skip_empty,
			 "leave out events without samples (the default)"),
		OPT_TRISTATE('b', "branch-stack", &report->branch_stack,
			     "count branches rather than samples"),
		OPT_FLAG(0, "branch-history", &hist->graph.with_branch_notes,
			 "show the branches that led to each sample"),
		OPTION_WALL(session),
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
		OPT_FLAG(0, "stats", &report->stats, "count the records of each type, and stop"),
		OPT_FLAG('T', "threads", &report->threads,
			 "add each thread's counts (see record -s)"),
		OPT_CALLBACK(0, "pretty", &report->raw_counts, "normal|raw",
			     "give those a line for each thread, or for each count", option_pretty),
		OPT_FLAG(0, "tasks", &report->tasks, "list the threads as a tree, and stop"),
		OPT_FLAG(0, "mmaps", &report->mappings, "likewise, each with its mappings"),
		OPT_FLAG('D', "dump-raw-trace", &report->dump, "print every record, and stop"),
		OPTION_ITRACE(session),
		OPTION_UNWIND_STYLE,
		OPTIONS_SYMBOLS(session),
		OPTION_LUA_NAMES(session),
		OPTION_MODULES,
		OPTION_QUIET(session),
		OPTION_VERBOSE(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "report",
		.usage = "report [<options>] [<part of a symbol's name>]",
		.options = options,
	};

	options_supply_default(argv, "-g", USUAL_CALL_GRAPH);
	options_supply_default(argv, "--call-graph", USUAL_CALL_GRAPH);
	options_supply_default(argv, "--stdio-color", "--stdio-color=always");
	if (!options_parse(&line, argc, argv, status))
		return false;
	conflict =
		*argc > 1 ? error__new("unexpected argument '%s'", argv[1]) : find_conflict(report);
	*status = conflict ? options_usage_error(&line, conflict) : session_options__apply(session);
	return *status == 0;
}

static int run_report(int argc, char **argv)
{
	struct report report = {
		.hist_options.columns = { .default_sort = USUAL_SORT, .children = true },
		.hist_options.graph.threshold = GRAPH_DEFAULT_THRESHOLD,
		.hist_options.by_group = true,
		.skip_empty = true,
		.tui_by_default = true,
	};
	int status = error__report(configure(&report), EXIT_FAILED);

	if (!status && parse_report_options(&report, &argc, argv, &status)) {
		settle_options(&report, argc, argv);
		status = error__report(make_report(&report), EXIT_FAILED);
	}
	thread_counts__free(&report.thread_counts);
	hists__free(&report.hists);
	regex__free(&report.hist_options.absorbers);
	session__close(&report.session);
	session_options__free(&report.session_options);
	config__free(&report.config);
	return status;
}

const struct command command_report = { "report", "Show where a recording's samples fell",
					run_report };
