#include "analysis/annotate/annotator.h"
#include "analysis/hist/settings.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/disassembly/objdump.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "format/event/kinds.h"
#include "output/browser/annotation-view.h"
#include "output/browser/terminal.h"
#include "output/text/annotation-compact.h"
#include "output/text/annotation-text.h"

#define MOST_NOTES 8

struct annotate {
	struct session_options session_options;
	struct hist_options hist_options;
	struct annotate_options options;
	const char *symbol, *event;
	double percent_limit;
	enum tristate color, group, children;
	bool stdio, compact, tui, summary, skip_missing, skip_empty;
	struct config config;

	struct session session;
	struct hists hists;
	struct sampled_functions functions;
	str_vec notes; /* held back, so that they do not land in the pager's screen */
	VEC(const struct dso *) lacking_code;
};

/* One note for each binary: all of its functions fail for the same reason. */
static void note_failure(struct annotate *annotate, const struct dso *dso,
			 const struct error *error)
{
	vec_for_each(known, &annotate->lacking_code) {
		if (*known == dso)
			return;
	}
	vec_push(&annotate->lacking_code, dso);
	if (!annotate->skip_missing)
		vec_push(&annotate->notes,
			 xasprintf("%s%s%s", error->message, error->remedy ? "; " : "",
				   error->remedy ? error->remedy : ""));
}

static void log_notes(const struct annotate *annotate, const char *skid)
{
	const str_vec *notes = &annotate->notes;
	size_t count = annotate->session_options.verbose ? notes->len : MIN(notes->len, MOST_NOTES);

	for (size_t i = 0; i < count; i++)
		log_warning("%s", notes->items[i]);
	if (count < notes->len)
		log_warning("%zu more like these; -v lists them all", notes->len - count);
	if (!annotate->symbol && annotate->functions.unnamed_samples)
		log_warning("%llu samples are in no known function, and are not shown",
			    annotate->functions.unnamed_samples);
	if (skid)
		log_status("perf: note: %s", skid);
}

/* It fails only if nothing could be shown. */
static struct error *print_functions(struct annotate *annotate)
{
	struct error *failure = NULL;
	__cleanup(annotator__free) struct annotator annotator = { .hists = &annotate->hists,
								  .options = &annotate->options };
	const char *skid = NULL;
	bool any_shown = false;
	struct screen screen;

	screen__open(&screen, annotate->color);
	vec_for_each(function, &annotate->functions.list) {
		struct annotation annotation;
		struct error *error = annotation__make(&annotation, &annotator, function);
		bool is_hopeless = error && error->code == OBJDUMP_MISSING;

		if (error) {
			note_failure(annotate, function->symbol->dso, error);
		} else {
			if (annotate->compact)
				annotation__print_compact(&screen.out, &annotation);
			else
				annotation__print(&screen.out, &annotation, annotate->summary);
			output__flush(&screen.out);
			vec_for_each(note, &annotation.notes) {
				if (!str_vec__contains(&annotate->notes, *note))
					vec_push(&annotate->notes, steal(*note));
			}
			skid = skid ?: annotation.skid_note;
			any_shown = true;
			annotation__free(&annotation);
		}
		failure = is_hopeless ? error__first(error, failure) : error__first(failure, error);
		if (is_hopeless || screen.out.error_code)
			break;
	}
	if (any_shown || (failure && annotate->skip_missing && failure->code != OBJDUMP_MISSING))
		error__free(steal(failure));
	TRY(error__first(failure, screen__close(&screen)));
	log_notes(annotate, skid);
	return NULL;
}

static bool is_chosen(const struct annotate *annotate, struct evsel *evsel)
{
	return !annotate->event || evsel__is_called(evsel, annotate->event);
}

static struct error *check_event(struct annotate *annotate)
{
	const struct session *session = &annotate->session;
	const struct evsel *wall = session->selection.wall_event;
	STRBUF(others);

	if (!annotate->event)
		return NULL;
	evlist__for_each(evsel, session->evlist) {
		if (!evsel__is_shown(evsel) || (wall && evsel != wall))
			continue;
		if (is_chosen(annotate, evsel))
			return NULL;
		strbuf__addf(&others, "%s'%s'", others.len ? ", " : "", evsel__name(evsel));
	}
	return error__new("%s has no event '%s', only %s", session->reader.name, annotate->event,
			  strbuf__str(&others));
}

static struct error *choose_functions(struct annotate *annotate)
{
	struct sampled_functions *functions = &annotate->functions;

	vec_for_each(table, &annotate->hists.tables) {
		if (is_chosen(annotate, table->leader))
			sampled_functions__add(functions, &annotate->hists, table);
	}
	if (annotate->symbol)
		return sampled_functions__keep_named(functions, annotate->symbol);
	if (!functions->list.len)
		return error__new(
			"%s has no samples in known functions%s", annotate->session.reader.name,
			annotate->session.totals.samples.good_samples > functions->unnamed_samples ?
				" that pass the filters" :
				"");
	sampled_functions__keep_above(functions, annotate->percent_limit);
	return functions->list.len ?
		       NULL :
		       error__new("no function has %g%% of the samples", annotate->percent_limit);
}

static struct error *show(struct annotate *annotate)
{
	struct session *session = &annotate->session;
	struct hist_options *hist = &annotate->hist_options;
	bool in_browser = !annotate->stdio && !annotate->compact && !annotate->summary &&
			  terminal__is_usable();
	autofree char *of_any_kind =
		annotate->event ? event_name_without_kind(annotate->event) : NULL;

	if (annotate->tui && !in_browser)
		return error__remedy(error__new("--tui needs a terminal"), "use --stdio");
	*hist = (struct hist_options){ .columns.sort = "dso",
				       .graph.style = GRAPH_NONE,
				       .by_group = tristate_or(annotate->group, !annotate->event),
				       .one_group = annotate->group == TRISTATE_YES,
				       .keep_addresses = true,
				       .skips_empty_members = annotate->skip_empty,
				       .counts_calls = annotate->children };
	annotate->session_options.adds_up_kinds = !hist->one_group && !of_any_kind;
	TRY(session__open(session, &annotate->session_options, annotate->session_options.input));
	TRY(check_event(annotate));
	TRY(hist_options__adapt(hist, session, TRISTATE_NO));
	TRY(hists__init(&annotate->hists, session, hist));
	TRY(hists__collect(&annotate->hists));
	TRY(choose_functions(annotate));
	if (in_browser)
		return annotation_view__browse(&annotate->hists, &annotate->options,
					       &annotate->functions);
	return print_functions(annotate);
}

static struct error *find_conflict(struct annotate *annotate, int argc, char **argv)
{
	if (argc > (annotate->symbol ? 0 : 1))
		return error__new("unexpected argument '%s': only one function can be named",
				  argv[argc - 1]);
	if (annotate->tui && (annotate->stdio || annotate->compact || annotate->summary))
		return error__new("--tui cannot be used with --stdio, --stdio2 or -l");
	if (annotate->compact && (annotate->summary || annotate->options.jump_arrows))
		return error__new("--stdio2 cannot be used with -l or --jump-arrows");
	if (annotate->event && annotate->group == TRISTATE_YES)
		return error__new("-e cannot be used with --group");
	if (annotate->options.prefix_strip && !annotate->options.prefix)
		return error__new("--prefix-strip needs --prefix");
	return NULL;
}

static bool parse_annotate_options(struct annotate *annotate, int argc, char **argv, int *status)
{
	struct session_options *session = &annotate->session_options;
	struct annotate_options *shown = &annotate->options;
	struct error *conflict;
	const struct option options[] = {
		OPTIONS_INPUT(session),
		OPT_STRING('s', "symbol", &annotate->symbol, "name", "the function to show"),
		OPT_STRING('e', "event", &annotate->event, "event", "show only this event"),
		OPTION_WALL(session),
		OPT_TRISTATE(0, "children", &annotate->children,
			     "count on each call what happens below it (the default for waits)"),
		OPT_FLAG(0, "stdio", &annotate->stdio, "print text, even on a terminal"),
		OPT_FLAG(0, "stdio2", &annotate->compact,
			 "print text that is laid out like the browser"),
		OPT_FLAG(0, "tui", &annotate->tui,
			 "open the browser, as is the default on a terminal"),
		OPT_FLAG('l', "print-line", &annotate->summary,
			 "print text that starts with the source lines, hottest first"),
		OPT_FLAG(0, "jump-arrows", &shown->jump_arrows, "draw jumps in the text too"),
		OPT_FLAG(0, "source", &shown->source, "show the source (the default)"),
		OPT_FLAG(0, "asm-raw", &shown->raw_bytes, "show each instruction's bytes"),
		OPT_FLAG('P', "full-paths", &shown->full_paths, "show files with their folders"),
		OPT_FLAG('n', "show-nr-samples", &shown->show_samples,
			 "show numbers of samples rather than percentages"),
		OPT_FLAG(0, "show-total-period", &shown->show_period,
			 "show sums of periods rather than percentages"),
		OPT_CALLBACK(0, "percent-type", &shown->percent, "local|global-period|hits",
			     "of the function or of all; by period or by samples",
			     option_percent_type),
		OPT_CALLBACK(0, "percent-limit", &annotate->percent_limit, "percent",
			     "leave out functions below this share", option_percent),
		OPT_TRISTATE(0, "group", &annotate->group,
			     "show the events of a group, or all events, side by side"),
		OPT_FLAG(0, "skip-empty", &annotate->skip_empty,
			 "leave out a group's events without samples"),
		OPT_FLAG(0, "skip-missing", &annotate->skip_missing,
			 "say nothing of functions whose code is not at hand"),
		OPT_CALLBACK(0, "stdio-color", &annotate->color, "always|never|auto",
			     "colour the text", option_color),
		OPT_STRING(0, "objdump", &shown->objdump, "program", "the objdump to run"),
		OPT_STRING('M', "disassembler-style", &shown->style, "style",
			   "for objdump's -M, such as intel"),
		OPT_STRING(0, "prefix", &shown->prefix, "folder",
			   "look for sources below this folder"),
		OPT_UINT(0, "prefix-strip", &shown->prefix_strip, "n",
			 "first drop n folders from their paths"),
		OPTIONS_FILTERS(session, 'c', 'd', 'C'),
		OPTION_ITRACE(session),
		OPTIONS_SYMBOLS(session),
		OPTION_MODULES,
		OPTION_QUIET(session),
		OPTION_VERBOSE(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "annotate",
		.usage = "annotate [<options>] [<function>]",
		.options = options,
	};

	options_supply_default(argv, "--stdio-color", "--stdio-color=always");
	if (!options_parse(&line, &argc, argv, status))
		return false;
	conflict = find_conflict(annotate, argc, argv);
	if (argc)
		annotate->symbol = argv[0];
	shown->full_paths |= session->symbols.full_source_paths;
	shown->hide_inlines = session->inline_frames == TRISTATE_NO;
	*status = conflict ? options_usage_error(&line, conflict) : session_options__apply(session);
	return *status == 0;
}

static int run_annotate(int argc, char **argv)
{
	struct annotate annotate = { 0 };
	int status = error__report(
		config__load(&annotate.config) ?:
			annotate_options__configure(&annotate.options, &annotate.config),
		EXIT_FAILED);

	if (!status && parse_annotate_options(&annotate, argc, argv, &status))
		status = error__report(show(&annotate), EXIT_FAILED);
	vec_free(&annotate.lacking_code);
	str_vec__free(&annotate.notes);
	sampled_functions__free(&annotate.functions);
	hists__free(&annotate.hists);
	session__close(&annotate.session);
	session_options__free(&annotate.session_options);
	config__free(&annotate.config);
	return status;
}

const struct command command_annotate = {
	"annotate", "Show a function's source and instructions with their samples", run_annotate
};
