#include "analysis/hist/settings.h"
#include "base/number.h"
#include "base/text.h"
#include "capture/signals.h"
#include "cli/command.h"
#include "cmd/top/heading.h"
#include "format/event/cgroup.h"
#include "format/event/parse.h"
#include "output/browser/terminal.h"
#include "output/text/table.h"

#define DEFAULT_DELAY_NS (2 * NSEC_PER_SEC)

struct top {
	struct top_options options;
	bool stdio, tui;
	bool prefers_tui;
	struct live live;
	enum tristate children;
};

/* Record's mode and size come first, and either part may be left out: "dwarf,4096,callee,2". */
static struct error *option_record_and_show_graphs(void *target, const char *argument)
{
	struct top_options *options = target;
	struct call_graph_request *request = &options->record.call_graph;
	autofree char *words = xstrdup(argument);
	char *rest = words;
	const char *mode = strsep(&rest, ",");
	struct error *not_a_mode = option_call_graph_mode(request, mode);
	autofree char *size = NULL;
	u64 number;

	if (not_a_mode) {
		struct graph_options unused = { 0 };
		struct error *not_a_style = option_call_graph(&unused, mode);

		error__free(not_a_style ? not_a_style : not_a_mode);
		if (not_a_style)
			return not_a_mode;
		TRY(option_call_graph_on(request, NULL));
		return option_call_graph(&options->hist.graph, argument);
	}
	size = rest ? xasprintf("%.*s", (int)strcspn(rest, ","), rest) : NULL;
	if (size && parse_size(size, &number)) {
		autofree char *both = xasprintf("%s,%s", mode, strsep(&rest, ","));

		TRY(option_call_graph_mode(request, both));
	}
	return rest ? option_call_graph(&options->hist.graph, rest) : NULL;
}

static struct error *option_percent_limit(void *target, const char *argument)
{
	struct top_options *options = target;

	TRY(option_percent(&options->percent_limit, argument));
	options->hist.graph.threshold = options->percent_limit;
	return NULL;
}

static struct error *configure(struct top *top)
{
	struct top_options *options = &top->options;
	__cleanup(config__free) struct config config = { 0 };

	TRY(record_options__load_config(&options->record));
	options->record.no_buildid = false;
	TRY(config__load(&config));
	TRY(config__apply(&config, "top.call-graph", option_default_call_graph,
			  &options->record.call_graph));
	TRY(config__get_bool(&config, "tui.top", &top->prefers_tui));
	TRY(config__get_bool(&config, "top.children", &options->hist.columns.children));
	TRY(config__apply(&config, "hist.percentage", option_percentage, &options->hist.relative));
	return graph_options__configure(&options->hist.graph, &config);
}

static struct error *settle_options(struct top *top, enum tristate no_inherit, const char *operand)
{
	struct top_options *options = &top->options;
	struct record_options *record = &options->record;
	struct hist_options *hist = &options->hist;
	enum sample_side side = options->session.side;

	if (operand)
		return error__remedy(error__new("unexpected argument '%s'", operand),
				     "top watches what is running; name a process with -p");
	if (hist->columns.hierarchy && options->count_filter)
		return error__new("--hierarchy cannot be used with -f");
	if (options->hide_kernel && options->hide_user)
		return error__new("-K and -U together would hide everything");
	if (top->tui && (top->stdio || options->iterations))
		return error__new("--tui cannot be used with --stdio or --iterations");
	if (top->tui && !terminal__is_usable())
		return error__new("--tui needs a terminal");
	top->tui |=
		top->prefers_tui && !top->stdio && !options->iterations && terminal__is_usable();
	record->output = "-";
	TRY(record_options__check(record));
	record->no_inherit = no_inherit == TRISTATE_YES;
	record->inherit = no_inherit == TRISTATE_NO;
	record->samples_of = side == SIDE_HOST	? SAMPLES_OF_HOST :
			     side == SIDE_GUEST ? SAMPLES_OF_GUEST :
						  SAMPLES_OF_BOTH;
	if (record->no_inherit && !record->target.children)
		record->target.children = TRISTATE_NO;
	target__settle(&record->target);
	record->target.all_cpus |= target__is_workload(&record->target);
	hist_options__take_children(hist, top->children);
	hist->cells.full_paths = hist->cells.show_addresses = options->session.verbose > 0;
	return NULL;
}

static bool parse_top_options(struct top *top, int argc, char **argv, int *status)
{
	struct top_options *chosen = &top->options;
	struct record_options *record = &chosen->record;
	struct session_options *session = &chosen->session;
	struct column_request *columns = &chosen->hist.columns;
	struct target *target = &record->target;
	enum tristate no_inherit = TRISTATE_UNSET;
	bool no_bpf_event;
	const struct option options[] = {
		OPT_CALLBACK('p', "pid", &target->pids, "pid,...", "watch these processes",
			     option_id_list),
		OPTION_CHILDREN_TOO(target),
		OPT_CALLBACK('t', "tid", &target->tids, "tid,...", "watch these threads",
			     option_id_list),
		OPT_STRING('u', "uid", &target->user, "user", "watch this user's processes"),
		OPT_FLAG('a', "all-cpus", &target->all_cpus, "watch everything (the default)"),
		OPT_CALLBACK('C', "cpu", &target->chosen_cpus, "list",
			     "watch these CPUs, such as 0,2-3", option_cpu_list),
		OPT_CALLBACK('G', "cgroup", &record->evlist, "name,...",
			     "limit the preceding events to these cgroups", option_cgroups),
		OPT_FLAG(0, "all-cgroups", &record->sample.cgroup,
			 "note each sample's cgroup, for the sort key cgroup"),
		OPT_TRISTATE('i', "no-inherit", &no_inherit,
			     "leave out the processes and threads that they start"),

		OPT_CALLBACK('e', "event", &record->evlist, "event,...",
			     "what to sample, as for record", option_events),
		OPT_FLAG(0, "group", &record->one_group,
			 "show all events side by side, as a group"),
		OPT_CALLBACK('F', "freq", &record->frequency, "hertz|max",
			     "samples a second (default: 4000)", option_frequency),
		OPT_CALLBACK('c', "count", &record->period, "n", "take a sample every n events",
			     option_period),
		OPT_CALLBACK('g', NULL, &record->call_graph, NULL, "collect and show call graphs",
			     option_call_graph_on),
		OPT_CALLBACK(0, "call-graph", chosen, "mode[,size],style,...",
			     "likewise: fp, dwarf, auto or lbr as for record, and then what "
			     "report's -g takes",
			     option_record_and_show_graphs),
		OPTION_RUNTIMES(&record->runtimes),
		OPTION_MAX_STACK(session),
		OPT_CALLBACK('m', "mmap-pages", &record->ring_size, "pages|size",
			     "the buffer for each CPU", option_ring_size),
		OPT_INT('r', "realtime", &record->realtime_priority, "priority",
			"empty the buffers at this SCHED_FIFO priority"),
		OPT_FLAG(0, "no-bpf-event", &no_bpf_event, "no effect"),

		OPT_FLAG(0, "tui", &top->tui, "use the browser (the default on a terminal)"),
		OPT_FLAG(0, "stdio", &top->stdio, "print screens of text"),
		OPT_UINT(0, "iterations", &chosen->iterations, "n",
			 "print n screens of text, and exit"),
		OPT_CALLBACK('d', "delay", &chosen->delay_ns, "seconds",
			     "the time between refreshes (default: 2)", option_refresh_delay),
		OPT_FLAG('z', "zero", &chosen->zero,
			 "show only the latest interval, rather than let samples fade"),
		OPT_UINT('E', "entries", &chosen->entries, "n", "print this many rows of text"),
		OPT_STRING('s', "sort", &columns->sort, "key,...",
			   "merge and order rows by these keys (default: dso,symbol)"),
		OPT_STRING(0, "fields", &columns->fields, "key,...", "show these columns"),
		OPT_FLAG('n', "show-nr-samples", &columns->show_samples,
			 "add the number of samples"),
		OPT_FLAG(0, "show-total-period", &columns->show_period, "add the sum of periods"),
		OPT_TRISTATE(
			0, "children", &top->children,
			"with call graphs, also count callees (the default; see --no-children)"),
		OPTIONS_HISTS(&chosen->hist),
		OPT_UINT(0, "group-sort-idx", &chosen->hist.sort_event, "n",
			 "order a group's rows by its event n, from 0"),
		OPT_STRING('w', "column-widths", &columns->widths, "width,...",
			   "fix the columns' widths"),
		OPT_FLAG(0, "raw-trace", &chosen->hist.cells.raw_trace,
			 "show tracepoints' fields as stored"),

		OPT_FLAG('K', "hide_kernel_symbols", &chosen->hide_kernel,
			 "leave out samples in the kernel"),
		OPT_FLAG('U', "hide_user_symbols", &chosen->hide_user,
			 "leave out samples in user space"),
		OPT_CALLBACK(0, "comms", &session->filter.comms, "name,...",
			     "show only these commands", option_name_list),
		OPT_CALLBACK(0, "dsos", &session->filter.dsos, "name,...",
			     "show only these binaries", option_name_list),
		OPT_CALLBACK(0, "symbols", &session->filter.symbols, "name,...",
			     "show only these symbols", option_name_list),
		OPT_CALLBACK(0, "percentage", &chosen->hist.relative, "relative|absolute",
			     "take shares of what those show, or of all", option_percentage),
		OPT_CALLBACK(0, "percent-limit", chosen, "percent", "hide what has a smaller share",
			     option_percent_limit),
		OPT_UINT('f', "count-filter", &chosen->count_filter, "n",
			 "show only rows with more than n samples"),
		OPTIONS_SYMBOLS(session),
		OPTION_VERBOSE(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "top",
		.usage = "top [<options>] [-p <pid> | -t <tid> | -u <user> | -a | -C <cpus>]",
		.options = options,
	};
	struct error *error;

	if (!options_parse(&line, &argc, argv, status))
		return false;
	session->adds_up_kinds = true;
	error = settle_options(top, no_inherit, argv[0]);
	*status = error ? options_usage_error(&line, error) : session_options__apply(session);
	return *status == 0;
}

static struct error *watch(struct top *top, int *stop_signal)
{
	struct error *error;

	/* The next refresh would wipe them off the screen. */
	if (isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
		terminal__hold_messages();
	error = heading__describe_target(&top->options.target_text, &top->options.record.target) ?:
			live__start(&top->live, &top->options);
	if (!error)
		error = top->tui ? top__browse(&top->live) : top__print(&top->live, stop_signal);
	terminal__close();
	return error;
}

static int run_top(int argc, char **argv)
{
	struct top top = { .prefers_tui = true,
			   .options = {
				   .hist.columns = { .default_sort = "dso,symbol",
						     .children = true },
				   .hist.graph.threshold = GRAPH_DEFAULT_THRESHOLD,
				   .hist.by_group = true,
				   .delay_ns = DEFAULT_DELAY_NS,
			   } };
	int status = error__report(configure(&top), EXIT_FAILED);
	int stop_signal = 0;

	if (!status && parse_top_options(&top, argc, argv, &status))
		status = error__report(watch(&top, &stop_signal), EXIT_FAILED);
	live__free(&top.live);
	regex__free(&top.options.hist.absorbers);
	strbuf__free(&top.options.target_text);
	session_options__free(&top.options.session);
	record_options__free(&top.options.record);
	/* Ctrl-C is the ordinary way to leave. */
	if (!status && stop_signal && stop_signal != SIGINT)
		die_of_signal(stop_signal);
	return status;
}

const struct command command_top = { "top", "Show live where time is going", run_top };
