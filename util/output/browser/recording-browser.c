#include "output/browser/recording-browser.h"

#include <errno.h>

#include "analysis/hist/cautions.h"
#include "analysis/hist/settings.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/recording-magic.h"
#include "base/text.h"
#include "model/profile/builder.h"
#include "output/browser/browser.h"
#include "output/browser/terminal.h"
#include "output/browser/time-picker.h"
#include "output/text/header-text.h"

#define FIRST_PROGRESS_NS (NSEC_PER_SEC / 2)
#define NEXT_PROGRESS_NS (NSEC_PER_SEC / 10)

/* One pass over a recording. Most views come from its profile without another. */
struct recording_pass {
	struct profile_builder builder;
	char *path; /* NULL for the default */
	char *time; /* that the user has selected, in place of --time; or NULL */
	struct session_options session_options;
	struct session session;
	struct hist_options adapted; /* to the recording */
	struct profile_plan plan;
	struct profile profile;
	u64 next_progress_ns;
};

struct derived_view {
	struct hist_options options;
	struct hists hists;
};

struct recording_source {
	const struct session_options *session_options;
	const struct hist_options *options;
	enum tristate branches;
	struct recording_pass *reading;
	struct derived_view *view;
	char *next_path; /* that the user has just chosen, or NULL */
	char *next_time; /* likewise; "" for none */
	struct browser_source *source;
};

static void recording_pass__free(struct recording_pass *reading)
{
	if (!reading)
		return;
	profile__free(&reading->profile);
	session__close(&reading->session);
	free(reading->path);
	free(reading->time);
	free(reading);
}

static void view__free(struct derived_view **view)
{
	if (*view)
		hists__free(&(*view)->hists);
	free(*view);
}

static void show_progress(struct tool *tool, struct session *session)
{
	struct recording_pass *reading = container_of(tool, struct recording_pass, builder.tool);
	const struct reader *reader = &session->reader;
	STRBUF(text);

	if (monotonic_ns() < reading->next_progress_ns)
		return;
	strbuf__addf(&text, "Reading: %llu samples", session->totals.records[PERF_RECORD_SAMPLE]);
	if (reader->bytes_total)
		strbuf__addf(&text, ", %.0f%%",
			     percent_of(MIN(reader__bytes_read(reader), reader->bytes_total),
					reader->bytes_total));
	terminal__show_progress(text.data);
	reading->next_progress_ns = monotonic_ns() + NEXT_PROGRESS_NS;
}

static struct error *read_recording(const struct recording_source *recording,
				    const struct browser_query *query,
				    struct recording_pass *reading)
{
	__cleanup(hists__free) struct hists first = { 0 };
	struct hist_options asked;

	reading->session_options = *recording->session_options;
	reading->session_options.time = reading->time ?: reading->session_options.time;
	TRY(session__open(&reading->session, &reading->session_options, reading->path));
	reading->adapted = *recording->options;
	TRY(hist_options__adapt(&reading->adapted, &reading->session, recording->branches));
	asked = reading->adapted;
	hist_options__take_query(&asked, query);
	TRY(hists__init(&first, &reading->session, &asked));
	hists__plan(&first, &reading->plan);
	profile_builder__init(&reading->builder, &reading->plan);
	reading->builder.tool.show_progress = show_progress;
	reading->next_progress_ns = monotonic_ns() + FIRST_PROGRESS_NS;
	return profile_builder__run(&reading->builder, &reading->session, &reading->profile);
}

/* Shows the reading from now on, or fails: with the code ENODATA if it has to be read again. */
static struct error *make_view(struct recording_source *recording, struct recording_pass *reading,
			       const struct browser_query *query)
{
	__cleanup(view__free) struct derived_view *view = xcalloc(1, sizeof(*view));
	const struct sort_key *missing;

	view->options = reading->adapted;
	hist_options__take_query(&view->options, query);
	TRY(hists__init(&view->hists, &reading->session, &view->options));
	missing = hists__missing_key(&view->hists, &reading->plan);
	if (missing) {
		struct error *error = error__new(
			"the key '%s' was not noted when the samples were read", missing->name);

		error->code = ENODATA;
		return error;
	}
	hists__view(&view->hists, &reading->profile);
	view__free(&recording->view);
	recording->view = steal(view);
	return NULL;
}

static struct error *open_recording(struct recording_source *recording, const char *path,
				    const char *time, const struct browser_query *query,
				    bool has_warned)
{
	const struct session_options *options = recording->session_options;
	struct recording_pass *reading = xcalloc(1, sizeof(*reading));
	struct error *error;

	reading->path = path ? xstrdup(path) : NULL;
	reading->time = time && *time ? xstrdup(time) : NULL;
	log_set_verbosity(options->quiet || has_warned, options->verbose);
	error = read_recording(recording, query, reading);
	log_set_verbosity(options->quiet, options->verbose);
	error = error ?: make_view(recording, reading, query);
	recording_pass__free(error ? reading : recording->reading);
	if (error)
		return error;
	recording->reading = reading;
	recording->source->time_range = reading->time;
	hists__warn_of_blanks(&recording->view->hists);
	return NULL;
}

static const char *path_of(const struct recording_source *recording)
{
	return recording->reading->path ? recording->reading->path : "perf.data";
}

/* @missing says which key the profile lacks, and is taken; NULL if a range of time is wanted. */
static struct error *check_rereading(const struct recording_source *recording,
				     struct error *missing)
{
	const char *path = path_of(recording);
	const struct stat *then = &recording->reading->session.reader.status;
	struct error *need = missing ?: error__new("a range of time takes another reading");
	struct stat now;

	if (str_equal(path, "-") || !(S_ISREG(then->st_mode) || S_ISDIR(then->st_mode)))
		return error__remedy(need,
				     "A pipe cannot be read again. %s from the start, or save the "
				     "recording to a file.",
				     missing ? "Name the key with -s" : "Give --time");
	if (stat(path, &now) || now.st_ino != then->st_ino || now.st_size != then->st_size ||
	    memcmp(&now.st_mtim, &then->st_mtim, sizeof(now.st_mtim)) != 0)
		return error__remedy(need, "%s has changed since, so it is not read again.", path);
	error__free(need);
	return NULL;
}

static struct error *read_again(struct recording_source *recording,
				const struct browser_query *query, struct error *missing)
{
	TRY(check_rereading(recording, missing));
	return open_recording(recording, path_of(recording), recording->reading->time, query, true);
}

static struct error *load(void *owner, const struct browser_query *query, struct hists **hists)
{
	struct recording_source *recording = owner;
	autofree char *path = steal(recording->next_path);
	autofree char *time = steal(recording->next_time);

	if (path || !recording->reading) {
		TRY(open_recording(recording, path ?: recording->session_options->input, NULL,
				   query, false));
	} else if (time) {
		TRY(check_rereading(recording, NULL));
		TRY(open_recording(recording, path_of(recording), time, query, true));
	} else {
		struct error *error = make_view(recording, recording->reading, query);

		TRY(error && error->code == ENODATA ? read_again(recording, query, error) : error);
	}
	*hists = &recording->view->hists;
	return NULL;
}

/* NULL if none is chosen. */
static char *choose_file(void)
{
	__cleanup(str_vec__free) str_vec all = { 0 };
	autovec str_vec names = { 0 };
	int chosen;

	directory_list(".", &all);
	vec_for_each(name, &all) {
		if (file_is_recording(*name) && !str_equal(*name, "-"))
			vec_push(&names, *name);
	}
	if (!names.len) {
		terminal__show_text("Recordings", "There are none in this folder.");
		return NULL;
	}
	chosen = terminal__choose("Recordings", (const char *const *)names.items, names.len, 0);
	return chosen < 0 ? NULL : xstrdup(names.items[chosen]);
}

static struct error *choose_time(struct recording_source *recording)
{
	const struct session_options *options = recording->session_options;
	struct error *error;

	TRY(check_rereading(recording, NULL));
	log_set_verbosity(true, options->verbose);
	error = time_picker__run(options, path_of(recording), &recording->next_time);
	log_set_verbosity(options->quiet, options->verbose);
	return error;
}

static bool take_key(void *owner, int key)
{
	struct recording_source *recording = owner;
	const struct reader *reader = &recording->reading->session.reader;
	STRBUF(header);

	if (key == 'i') {
		header_text__print(&header, reader, true);
		terminal__show_text(reader->name, strbuf__str(&header));
	} else if (key == 's') {
		recording->next_path = choose_file();
	} else if (key == 'T') {
		terminal__explain("Cannot select a time", choose_time(recording));
	} else if (key == KEY_ESCAPE) {
		recording->next_time = xstrdup("");
	}
	return recording->next_path || recording->next_time;
}

struct error *recording_browser__run(const struct session_options *session_options,
				     const struct hist_options *options, enum tristate branches,
				     const struct report_style *style)
{
	struct recording_source recording = { session_options, options, .branches = branches };
	struct browser_source source = {
		.owner = &recording,
		.load = load,
		.percent_limit = style->percent_limit,
		.show_empty = style->show_empty,
		.key = take_key,
		.key_help = "T i s     select a time; describe the recording; switch to another\n",
	};
	struct error *error;

	recording.source = &source;
	error = browser__run(&source);
	view__free(&recording.view);
	recording_pass__free(recording.reading);
	return error;
}
