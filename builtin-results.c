#include "analysis/hist/settings.h"
#include "analysis/regress/folders.h"
#include "analysis/regress/saved-stat.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "output/text/report-json.h"

#define FORMAT_VERSION 1

struct results {
	struct session_options session_options;
	struct report_style style;
	enum decimal_marks decimal_mark;
	bool as_json;

	struct screen screen;
	struct json json;
};

static void print_heading(struct results *results, const char *what, const char *path)
{
	struct strbuf *text = &results->screen.out.text;

	strbuf__addf(text, "# %s: ", what);
	text_add_printable(text, path, strlen(path));
	strbuf__add_str(text, "\n#\n");
}

static struct error *print_profile(struct results *results, const char *path)
{
	struct hist_options options = {
		.columns = { .default_sort = "comm,dso,symbol", .show_samples = true },
		.graph.style = GRAPH_NONE,
	};
	__cleanup(session__close) struct session session = { 0 };
	__cleanup(hists__free) struct hists hists = { 0 };
	__cleanup(warning_log__close) struct warning_log warnings;
	__cleanup(notes__free) struct notes notes = { 0 };
	struct output *out = &results->screen.out;

	warning_log__open(&warnings);
	TRY(session__open(&session, &results->session_options, path));
	TRY(hists__init(&hists, &session, &options));
	TRY(hists__collect(&hists));
	if (results->as_json) {
		json__raw(&results->json, "report", "", 0);
		notes__add_session(&notes, &session, &warnings);
		report_json__print(out, &hists, &results->style, &notes);
	} else {
		print_heading(results,
			      session.totals.samples.good_samples ? "Profile" : "No samples", path);
		report_text__print(out, &hists, &results->style);
	}
	return NULL;
}

static struct error *print_counters(struct results *results, const char *path)
{
	__cleanup(saved_stat__free) struct saved_stat stat = { 0 };

	TRY(saved_stat__read(&stat, path, results->decimal_mark));
	if (results->as_json) {
		saved_stat__write_json(&stat, &results->json);
	} else {
		print_heading(results, "Counters", path);
		saved_stat__write_text(&stat, &results->screen.out.text);
		strbuf__add_char(&results->screen.out.text, '\n');
	}
	return NULL;
}

/* A file that cannot be read costs only its own part. Returns whether there was none. */
static bool print_part(struct results *results, const char *path, const char *key,
		       struct error *(*print)(struct results *results, const char *path))
{
	struct error *error = path ? print(results, path) : NULL;

	if (results->as_json && (error || !path))
		json__string(&results->json, key, NULL);
	return !error__report(error, EXIT_FAILED);
}

static bool print_run(struct results *results, const struct run_files *run)
{
	struct json *json = &results->json;
	bool is_whole;

	if (results->as_json) {
		json__open(json, NULL, '{');
		json__string(json, "folder", run->folder);
		json__string(json, "counters_file", run->counters);
		json__string(json, "recording", run->recording);
	}
	is_whole = print_part(results, run->counters, "counters", print_counters);
	is_whole &= print_part(results, run->recording, "report", print_profile);
	if (results->as_json)
		json__close(json, '}');
	return is_whole;
}

static int print_results(struct results *results, const char *folder)
{
	__cleanup(run_files_list__free) run_files_list runs = { 0 };
	struct json *json = &results->json;
	bool is_whole = true;

	if (error__report(find_runs(folder, &runs), EXIT_FAILED))
		return EXIT_FAILED;
	screen__open(&results->screen, TRISTATE_UNSET);
	json->out = &results->screen.out.text;
	if (results->as_json) {
		json__open(json, NULL, '{');
		json__u64(json, "version", FORMAT_VERSION);
		json__open(json, "runs", '[');
	}
	vec_for_each(run, &runs)
		is_whole &= print_run(results, run);
	if (results->as_json) {
		json__close(json, ']');
		json__close(json, '}');
		json__end_line(json);
	}
	return error__report(screen__close(&results->screen), EXIT_FAILED) || !is_whole ?
		       EXIT_FAILED :
		       0;
}

static int run_results(int argc, char **argv)
{
	struct results results = { .decimal_mark = MARKS_BOTH };
	struct session_options *session = &results.session_options;
	const struct option options[] = {
		OPT_FLAG(0, "json", &results.as_json, "print JSON"),
		OPT_CALLBACK(0, "decimal-mark", &results.decimal_mark, ".|,",
			     "the decimal mark of counters that do not show it",
			     option_decimal_mark),
		OPT_CALLBACK(0, "percent-limit", &results.style.percent_limit, "percent",
			     "hide rows below this share", option_percent),
		OPTIONS_SYMBOLS(session),
		OPTION_FORCE(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "results",
		.usage = "results [<options>] <folder>",
		.options = options,
	};
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc != 1)
		return options_usage_error(&line, error__new("name one folder of results"));
	status = session_options__apply(session);
	return status ? status : print_results(&results, argv[0]);
}

const struct command command_results = { "results",
					 "Show the profiles and counters saved in a folder",
					 run_results };
