#include "analysis/hist/settings.h"
#include "capture/diagnose.h"
#include "cli/divide.h"
#include "cli/pager.h"
#include "cli/subcommand.h"
#include "cmd/mem/memory-recording.h"
#include "output/browser/c2c-browser.h"
#include "output/browser/terminal.h"
#include "output/text/c2c-text.h"

#define CALLERS_FIRST "--call-graph=caller"

extern const struct command command_record;

struct c2c_report {
	struct session_options reading;
	struct c2c_options options;
	struct c2c_style style;
	bool stdio;
	enum tristate color;
};

/* The kernel keeps physical addresses from ordinary users, and only two columns need them. */
static bool may_sample_physical_addresses(void)
{
	struct privileges privileges = privileges_of_self();
	struct error *refusal = privileges__check(&privileges, PARANOID_KERNEL);

	error__free(refusal);
	return !refusal;
}

static int c2c_record(char **argv, int verbose)
{
	struct memory_recording recording = { .command = "c2c", .verbose = verbose, .cpu = true };
	autovec str_vec rest = { 0 };
	const struct option options[] = {
		OPTIONS_MEMORY_RECORDING(&recording, 'l', 'u', 'k'),
		OPT_COUNT('v', "verbose", &recording.verbose, "show the events chosen"),
		OPT_END,
	};
	const struct command_line line = {
		"c2c record", "c2c record [<options>] [--] [<options of record>] <command>",
		options, true
	};
	int status;

	if (options_parse_own(&line, &command_record, argv, &rest, &status)) {
		recording.physical_address = may_sample_physical_addresses();
		status = memory_recording__run(&recording, &command_record, rest.items);
	}
	str_vec__free(&recording.tags);
	return status;
}

static struct error *print_text(const struct c2c_report *report, struct c2c *c2c)
{
	struct screen screen;

	screen__open(&screen, report->color);
	c2c_text__print_totals(&screen.out.text, c2c);
	if (!report->options.only_totals)
		c2c_text__print_tables(&screen.out, c2c, report->style);
	return screen__close(&screen);
}

static bool needs_text(const struct c2c_report *report)
{
	const struct graph_options *graph = &report->options.graph;

	return report->stdio || report->options.only_totals ||
	       (graph->given && (graph->style == GRAPH_FLAT || graph->style == GRAPH_FOLDED));
}

static struct error *make_report(const struct c2c_report *report)
{
	__cleanup(session__close) struct session session = { 0 };
	__cleanup(c2c__free) struct c2c c2c = { 0 };
	bool browses = !needs_text(report) && terminal__is_usable();
	struct error *error;

	if (browses)
		terminal__hold_messages();
	error = session__open(&session, &report->reading, report->reading.input) ?:
			c2c__collect(&c2c, &session, &report->options);
	if (!browses)
		return error ?: print_text(report, &c2c);
	error = error ?: c2c_browser__run(&c2c, report->style);
	terminal__close();
	return error;
}

static bool parse_report_options(struct c2c_report *report, int argc, char **argv, int *status)
{
	struct session_options *reading = &report->reading;
	struct c2c_options *view = &report->options;
	const struct option options[] = {
		OPTIONS_INPUT(reading),
		OPT_FLAG(0, "stdio", &report->stdio, "print text, also on a terminal"),
		OPT_FLAG(0, "stats", &view->only_totals, "print only the totals"),
		OPT_CALLBACK('d', "display", &view->snoops, "tot|lcl|rmt|peer",
			     "the loads that count against a line", option_snoop_kind),
		OPT_CALLBACK('c', "coalesce", &view->keys, "pid|tid|iaddr|dso,...",
			     "what sets the rows of an offset apart (default: iaddr)",
			     option_sharer_keys),
		OPT_COUNT('N', "node-info", &report->style.node_detail,
			  "show each node's share; twice, its CPUs"),
		OPT_CALLBACK('g', "call-graph", &view->graph, "style,threshold,order,...",
			     "as for report", option_call_graph),
		OPT_FLAG(0, "double-cl", &view->double_lines,
			 "take each pair of lines as one, as a prefetcher does"),
		OPT_FLAG(0, "show-all", &view->show_all,
			 "also list lines with little or no contention"),
		OPT_FLAG(0, "full-symbols", &report->style.full_symbols, "do not cut long names"),
		OPT_FLAG(0, "source", &view->with_source,
			 "show source lines (the default; see --no-source)"),
		OPT_CALLBACK(0, "stdio-color", &report->color, "always|never|auto",
			     "colour the percentages", option_color),
		OPT_STRING(0, "time", &reading->time, "span",
			   "use only these samples, as for report"),
		OPTIONS_SYMBOLS(reading),
		OPTION_VERBOSE(reading),
		OPT_END,
	};
	const struct command_line line = { "c2c report", "c2c report [<options>]", options, false };

	options_supply_default(argv, "-g", CALLERS_FIRST);
	options_supply_default(argv, "--call-graph", CALLERS_FIRST);
	if (!options_parse(&line, &argc, argv, status))
		return false;
	report->style.node_detail = MIN(report->style.node_detail, NODE_CPUS);
	*status =
		argc ? options_usage_error(&line, error__new("unexpected argument '%s'", argv[0])) :
		       session_options__apply(reading);
	return *status == 0;
}

static struct error *configure(struct c2c_report *report)
{
	__cleanup(config__free) struct config config = { 0 };

	TRY(config__load(&config));
	return graph_options__configure(&report->options.graph, &config);
}

static int c2c_report(int argc, char **argv, int verbose)
{
	struct c2c_report report = {
		.reading.verbose = verbose,
		.options = { .keys = SHARER_CODE,
			     .with_source = true,
			     .graph.threshold = GRAPH_DEFAULT_THRESHOLD },
	};
	int status = error__report(configure(&report), EXIT_FAILED);

	if (!status && parse_report_options(&report, argc, argv, &status))
		status = error__report(make_report(&report), EXIT_FAILED);
	session_options__free(&report.reading);
	return status;
}

static int run_c2c(int argc, char **argv)
{
	static const struct subcommand_names names = { "c2c", "record report" };
	int verbose = 0, status;
	const struct option options[] = { OPT_COUNT('v', "verbose", &verbose, "say more"),
					  OPT_END };
	const struct command_line line = { "c2c", "c2c [<options>] {record|report} [<its options>]",
					   options, true };
	struct error *error;
	size_t chosen = 0;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = subcommand__find(&names, argv[0], &chosen);
	if (error)
		return options_usage_error(&line, error);
	return chosen ? c2c_report(argc, argv, verbose) : c2c_record(argv, verbose);
}

const struct command command_c2c = { "c2c", "Find cache lines that CPUs contend for", run_c2c };
