#include "output/text/diff-tables.h"

#include <fnmatch.h>

#include "analysis/hist/cautions.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/pager.h"
#include "model/profile/builder.h"
#include "output/text/dump.h"

struct diff_file {
	struct session_options options;
	struct session session;
	struct hists hists;
};

struct diff {
	const struct diff_request *request;
	struct hist_options hist; /* the request's, adapted to the recordings */
	struct diff_file *files;
	size_t count;
	char *spans;
	struct screen screen;
};

/* Its colons then do not separate files. */
static bool starts_with_time_of_day(const char *time)
{
	const char *start = time + strspn(time, ", \t");

	return !fnmatch("@(?([0-2])[0-9]:[0-5][0-9]?([!0-9]*)|[0-9][0-9][0-9][0-9]-*)", start,
			FNM_EXTMATCH);
}

/* One span is for every file. Of several, each is for its own, and an empty one takes it all. */
static struct error *share_out_spans(struct diff *diff)
{
	const char *time = diff->request->session.time;
	const char *separator =
		time && (strchr(time, ';') || starts_with_time_of_day(time)) ? ";" : ":";
	char *rest;

	if (!time || !strstr(time, separator))
		return NULL;
	rest = diff->spans = xstrdup(time);
	for (size_t i = 0; i < diff->count; i++) {
		const char *span = strsep(&rest, separator);

		diff->files[i].options.time = span && *text_skip_space(span) ? span : NULL;
	}
	return rest ? error__new("--time: '%s' has more spans than there are files", time) : NULL;
}

static struct error *open_files(struct diff *diff, const char *const *paths)
{
	bool all_have_waits = true, all_have_vm_states = true;

	for (size_t i = 0; i < diff->count; i++)
		diff->files[i].options = diff->request->session;
	TRY(share_out_spans(diff));
	for (size_t i = 0; i < diff->count; i++) {
		struct diff_file *file = &diff->files[i];

		TRY(session__open(&file->session, &file->options, paths[i]));
		all_have_waits &= file->session.selection.waits != NULL;
		all_have_vm_states &= session__has_vm_states(&file->session);
	}
	diff->hist = diff->request->hist;
	diff->hist.columns.has_vm_states = all_have_vm_states;
	if (all_have_waits && str_equal(diff->hist.columns.default_sort, USUAL_DIFF_SORT))
		diff->hist.columns.default_sort = "state," USUAL_DIFF_SORT;
	for (size_t i = 0; i < diff->count; i++)
		TRY(hists__init(&diff->files[i].hists, &diff->files[i].session, &diff->hist));
	return NULL;
}

static void dump_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	dump__sample(&tool->out->text, session, event);
	profile_builder__add(container_of(tool, struct profile_builder, tool), session, event);
}

static struct error *collect_and_dump(struct hists *hists, struct output *out)
{
	struct profile_builder builder;

	hists__plan(hists, &hists->own_plan);
	profile_builder__init(&builder, &hists->own_plan);
	builder.tool = (struct tool){ .sample = dump_sample,
				      .record = dump__take_event,
				      .out = out,
				      .frames = hists->own_plan.frames,
				      .hide_progress = true };
	TRY(profile_builder__run(&builder, hists->session, &hists->own_profile));
	hists__view(hists, &hists->own_profile);
	return NULL;
}

static bool has_samples(const struct diff_file *file, const struct hist_table *table)
{
	return session__event_totals(&file->session, table->leader).samples != 0;
}

static void warn_of_missing_event(const struct diff_file *file, const struct hist_table *table)
{
	log_warning("%s has no event '%s' to compare with", file->session.reader.name,
		    evsel__name(table->leader));
}

/* Returns whether another side has the baseline's event. */
static bool find_sides(const struct diff *diff, const struct hist_table *table,
		       struct compared_side *sides)
{
	const struct hists *baseline = &diff->files[0].hists;
	bool found = false;

	sides[0] = (struct compared_side){ baseline, table };
	for (size_t i = 1; i < diff->count; i++) {
		const struct diff_file *file = &diff->files[i];

		sides[i].hists = &file->hists;
		sides[i].table = hists__matching_table(&file->hists, baseline, table);
		found |= sides[i].table != NULL;
		if (!sides[i].table && has_samples(diff->files, table))
			warn_of_missing_event(file, table);
	}
	return found;
}

/* A side that lost frees has nothing live, which would pass for a gain. */
static bool has_nothing_to_tell(const struct diff *diff, const struct compared_side *sides)
{
	enum heap_event event = sides[0].table->leader->heap_event;
	bool any_samples = false;

	for (size_t i = 0; event && i < diff->count; i++) {
		if (heap_event__is_state(event) &&
		    diff->files[i].session.dispatcher.heap.totals.has_lost_frees)
			return true;
		any_samples |= sides[i].table && has_samples(&diff->files[i], sides[i].table);
	}
	return event && !any_samples;
}

static void print_table(struct diff *diff, const struct compared_side *sides)
{
	const struct diff_request *request = diff->request;
	struct comparison comparison;

	comparison__init(&comparison, sides, diff->count);
	if (request->style.show_displacement)
		comparison__rank(&comparison);
	if (request->paired_only)
		comparison__keep_paired(&comparison);
	comparison__order(&comparison, &request->style.computation, request->order);
	diff_text__print(&diff->screen.out, &comparison, &request->style);
	comparison__free(&comparison);
}

static struct error *print_tables(struct diff *diff)
{
	autofree struct compared_side *sides = xcalloc(diff->count, sizeof(*sides));
	const struct hists *baseline = &diff->files[0].hists;
	size_t printed = 0;

	vec_for_each(table, &baseline->tables) {
		if (!find_sides(diff, table, sides) || has_nothing_to_tell(diff, sides))
			continue;
		if (printed++ && !diff->request->style.quiet)
			strbuf__add_char(&diff->screen.out.text, '\n');
		print_table(diff, sides);
	}
	for (const struct diff_file *other = diff->files + 1; other < diff->files + diff->count;
	     other++) {
		vec_for_each(table, &other->hists.tables) {
			if (has_samples(other, table) &&
			    !hists__matching_table(baseline, &other->hists, table))
				warn_of_missing_event(diff->files, table);
		}
	}
	return printed ? NULL :
			 error__remedy(error__new("the recordings have no event in common"),
				       "record them with the same -e");
}

static struct error *compare(struct diff *diff, const char *const *paths)
{
	struct error *error = NULL;
	bool dump = diff->request->dump;

	TRY(open_files(diff, paths));
	for (size_t i = 0; !dump && i < diff->count; i++) {
		TRY(hists__collect(&diff->files[i].hists));
		hists__warn_of_blanks(&diff->files[i].hists);
	}
	screen__open(&diff->screen, TRISTATE_UNSET);
	for (size_t i = 0; dump && !error && i < diff->count; i++)
		error = collect_and_dump(&diff->files[i].hists, &diff->screen.out);
	error = error ?: print_tables(diff);
	return error__first(error, screen__close(&diff->screen));
}

struct error *diff_tables__print(const struct diff_request *request, const char *const *paths,
				 size_t nr_paths)
{
	struct diff diff = { .request = request,
			     .files = xcalloc(nr_paths, sizeof(struct diff_file)),
			     .count = nr_paths };
	struct error *error = compare(&diff, paths);

	for (size_t i = 0; i < nr_paths; i++) {
		hists__free(&diff.files[i].hists);
		session__close(&diff.files[i].session);
	}
	free(diff.files);
	free(diff.spans);
	return error;
}
