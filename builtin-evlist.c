#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "format/data/tracepoint-text.h"
#include "model/session/session.h"

struct listing_style {
	bool frequency, groups, trace_fields;
	bool attributes;
};

struct event_line {
	struct strbuf *out;
	bool has_details;
};

static void add_detail(void *context, const char *name, const char *value)
{
	struct event_line *line = context;

	strbuf__addf(line->out, "%c %s: %s", line->has_details ? ',' : ':', name, value);
	line->has_details = true;
}

static void print_event(struct strbuf *out, struct evsel *evsel, const struct listing_style *style)
{
	struct event_line line = { .out = out };

	strbuf__add_str(out, evsel__name(evsel));
	if (style->attributes) {
		attr__describe(&evsel->attr, add_detail, &line);
	} else if (style->frequency) {
		strbuf__addf(out, ": sample_%s=%llu", evsel->attr.freq ? "freq" : "period",
			     evsel->attr.sample_period);
		line.has_details = true;
	}
	if (style->trace_fields && evsel->format) {
		STRBUF(fields);

		tracepoint__list_fields(&fields, evsel);
		if (fields.len)
			add_detail(&line, "trace_fields", fields.data);
		else
			strbuf__addf(out, "%c (no trace field)", line.has_details ? ',' : ':');
	} else if (style->trace_fields) {
		strbuf__addf(out, "%c (%s)", line.has_details ? ',' : ':',
			     evsel->attr.type == PERF_TYPE_TRACEPOINT ? "format not recorded" :
									"not a tracepoint");
	}
	strbuf__add_char(out, '\n');
}

static void print_group(struct strbuf *out, const struct evlist *evlist, struct evsel *leader)
{
	if (leader->nr_members <= 1) {
		strbuf__addf(out, "%s\n", evsel__name(leader));
		return;
	}
	if (leader->group_name && !str_equal(leader->group_name, "{anon_group}"))
		text_add_printable(out, leader->group_name, strlen(leader->group_name));
	for (u32 i = 0; i < leader->nr_members; i++)
		strbuf__addf(out, "%c%s", i ? ',' : '{',
			     evsel__name(evlist__at(evlist, leader->index + i)));
	strbuf__add_str(out, "}\n");
}

static struct error *list_events(const struct evlist *evlist, const struct listing_style *style)
{
	struct output out = { .fd = STDOUT_FILENO };
	bool has_tracepoints = false;

	evlist__for_each(evsel, evlist) {
		if (!style->groups)
			print_event(&out.text, evsel, style);
		else if (evsel__is_leader(evsel))
			print_group(&out.text, evlist, evsel);
		has_tracepoints |= evsel->attr.type == PERF_TYPE_TRACEPOINT;
	}
	if (has_tracepoints && !style->trace_fields)
		strbuf__add_str(&out.text, "# Tip: use 'perf evlist --trace-fields' to show fields "
					   "for tracepoint events\n");
	return output__finish(&out);
}

static int run_evlist(int argc, char **argv)
{
	__cleanup(session_options__free) struct session_options reading = { .takes_runtimes =
										    true };
	struct listing_style style = { 0 };
	const struct option options[] = {
		OPTIONS_INPUT(&reading),
		OPT_FLAG('F', "freq", &style.frequency, "show how often each event was sampled"),
		OPT_FLAG('v', "verbose", &style.attributes, "show every attribute that is set"),
		OPT_FLAG('g', "group", &style.groups, "show the events of a group on one line"),
		OPT_FLAG(0, "trace-fields", &style.trace_fields, "show the fields of tracepoints"),
		OPT_END,
	};
	const struct command_line line = { .name = "evlist",
					   .usage = "evlist [<options>]",
					   .options = options };
	__cleanup(session__close) struct session session = { 0 };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(
			&line, error__new("unexpected argument '%s'; a recording is named with -i",
					  argv[0]));
	if (style.groups && (style.frequency || style.attributes || style.trace_fields))
		return options_usage_error(
			&line, error__new("--group excludes -F, -v and --trace-fields"));
	return error__report(session__open(&session, &reading, reading.input) ?:
				     list_events(session.evlist, &style),
			     EXIT_FAILED);
}

const struct command command_evlist = { "evlist", "List the events in a recording", run_evlist };
