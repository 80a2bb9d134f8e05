#include "analysis/hist/settings.h"

#include <math.h>

#include "analysis/hist/hists.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"

#define BRANCH_SORT "comm,dso_from,symbol_from,symbol_to,cycles"
#define MEMORY_SORT                                                                 \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked," \
	"local_ins_lat,local_p_stage_cyc"

struct error *option_percent(void *percent, const char *argument)
{
	double value;

	if (!parse_percent(argument, &value) || value < 0 || value > 100)
		return error__new("'%s' is not a percentage", argument);
	*(double *)percent = value;
	return NULL;
}

struct error *option_time_quantum(void *quantum, const char *argument)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = { { "ns", 1 },   { "us", 1e3 },   { "ms", 1e6 }, { "s", 1e9 },
		      { "m", 60e9 }, { "h", 3600e9 }, { "", 1 } };
	autofree char *copy = xstrdup(argument);
	char *number = text_trim(copy);
	size_t unit = 0;
	double value = 0;

	while (*units[unit].name && !str_ends_with(number, units[unit].name))
		unit++;
	number[strlen(number) - strlen(units[unit].name)] = '\0';
	if (parse_double(number, &value))
		value = round(value * units[unit].nanoseconds);
	if (value < 1 || value > 1e18)
		return error__new(
			"'%s' is not a length of time such as 100ms, in h, m, s, ms, us or ns",
			argument);
	*(u64 *)quantum = (u64)value;
	return NULL;
}

static struct error *parse_print_limit(void *limit, const char *text)
{
	u64 value;

	if (!parse_u64(text, &value) || value > UINT32_MAX)
		return error__new("'%s' is not a number of branches", text);
	*(u32 *)limit = (u32)value;
	return NULL;
}

struct error *graph_options__configure(struct graph_options *options, const struct config *config)
{
	static const char *const words[] = { "call-graph.print-type", "call-graph.order",
					     "call-graph.sort-key" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		TRY(config__apply(config, words[i], option_call_graph, options));
	/* Unlike -g, a setting does not demand call stacks of every recording. */
	options->given = false;
	TRY(config__apply(config, "call-graph.threshold", option_percent, &options->threshold));
	return config__apply(config, "call-graph.print-limit", parse_print_limit,
			     &options->print_limit);
}

static bool records_branches(const struct evsel *evsel)
{
	return evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK) &&
	       !(evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

static struct error *lacks(const struct session *session, const char *flag, const char *what,
			   const char *record_flags)
{
	return error__remedy(error__new("%s: %s has no %s", flag, session->reader.name, what),
			     "record with %s", record_flags);
}

static struct error *choose_mode(struct hist_options *options, const struct session *session,
				 enum tristate branches)
{
	struct column_request *columns = &options->columns;
	u64 sample_type = evlist__sample_type(session->evlist);
	bool any_branches = false, only_tracepoints = true, any_tracepoint = false;

	evlist__for_each(evsel, session->evlist) {
		bool is_tracepoint = evsel->attr.type == PERF_TYPE_TRACEPOINT;

		any_branches |= records_branches(evsel);
		any_tracepoint |= is_tracepoint;
		only_tracepoints &= is_tracepoint || evsel__is_dummy(evsel);
	}
	if (options->graph.with_branches && !any_branches && options->graph.given)
		return lacks(session,
			     options->graph.with_branch_notes ? "--branch-history" : "-g branch",
			     "taken branches", "-b");
	options->graph.with_branches &=
		any_branches && columns->mode != HIST_MEMORY && !options->absorbers;
	if (columns->mode == HIST_MEMORY) {
		columns->default_sort = MEMORY_SORT;
		return sample_type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_ADDR) ?
			       NULL :
			       lacks(session, "--mem-mode", "data addresses", "-d");
	}
	if (tristate_or(branches,
			any_branches && !options->graph.with_branches && !options->absorbers)) {
		columns->mode = HIST_BRANCH;
		columns->default_sort = BRANCH_SORT;
		options->graph.with_branches = false;
		return sample_type & PERF_SAMPLE_BRANCH_STACK ?
			       NULL :
			       lacks(session, "-b", "branch stacks", "-b");
	}
	if (any_tracepoint && only_tracepoints)
		columns->default_sort = options->cells.raw_trace ? "trace_fields" : "trace";
	/* A wait without a stack says nothing but which thread it was. */
	if (session->selection.waits && columns->default_sort &&
	    str_equal(columns->default_sort, USUAL_SORT))
		columns->default_sort = session->selection.waits->attr.exclude_kernel ?
						"pid,state,dso,symbol" :
						"comm,state,dso,symbol";
	return NULL;
}

struct error *hist_options__adapt(struct hist_options *options, const struct session *session,
				  enum tristate branches)
{
	const struct evlist *evlist = session->evlist;
	u32 largest_group = 1;

	options->columns.evlist = evlist;
	options->columns.has_vm_states = session__has_vm_states(session);
	TRY(choose_mode(options, session, branches));
	options->columns.has_pipeline_stages =
		str_starts_with(features__string(session->features, FEATURE_ARCH), "ppc");
	evlist__for_each(evsel, evlist)
		largest_group = MAX(largest_group, evsel->nr_members);
	options->one_group &= largest_group == 1;
	if (options->one_group)
		largest_group = hists__count_events(evlist);
	if (options->sort_event && options->sort_event >= (options->by_group ? largest_group : 1))
		return error__remedy(error__new("--group-sort-idx: no table has an event number %u",
						options->sort_event),
				     "the first is 0; --group puts all events in one table");
	if (evlist__sample_type(evlist) & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))
		return NULL;
	if (options->absorbers)
		return lacks(session, "--ignore-callees", "call stacks", "-g");
	if (options->graph.given && options->graph.style != GRAPH_NONE &&
	    !options->graph.with_branches)
		return lacks(session, "-g", "call stacks", "-g");
	return options->parent_pattern ? lacks(session, "--parent", "call stacks", "-g") : NULL;
}

void hist_options__take_children(struct hist_options *options, enum tristate typed)
{
	options->columns.children = tristate_or(typed, options->columns.children);
	if (typed == TRISTATE_YES && options->columns.hierarchy)
		log_warning("--children has no effect with --hierarchy");
}
