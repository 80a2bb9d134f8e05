#include "output/text/diff-tables.h"

#include "analysis/hist/cautions.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/pager.h"
#include "output/text/dump.h"

struct profile {
	struct tool dumper;
	struct output *out;
	struct session_options options;
	struct session session;
	struct hists hists;
};

struct diff {
	const struct diff_request *request;
	struct hist_options hist; /* the request's, adapted to the recordings */
	struct profile *profiles;
	size_t count;
	char *spans;
	struct screen screen;
};

/* One span is for every file. Of several, each is for its own, and an empty one takes it all. */
static struct error *share_out_spans(struct diff *diff)
{
	const char *time = diff->request->session.time;
	char *rest;

	if (!time || !strchr(time, ':'))
		return NULL;
	rest = diff->spans = xstrdup(time);
	for (size_t i = 0; i < diff->count; i++) {
		const char *span = strsep(&rest, ":");

		diff->profiles[i].options.time = span && *text_skip_space(span) ? span : NULL;
	}
	return rest ? error__new("--time: '%s' has more spans than there are files", time) : NULL;
}

static struct error *open_profiles(struct diff *diff, const char *const *paths)
{
	bool all_have_waits = true, all_have_vm_states = true;

	for (size_t i = 0; i < diff->count; i++)
		diff->profiles[i].options = diff->request->session;
	TRY(share_out_spans(diff));
	for (size_t i = 0; i < diff->count; i++) {
		struct profile *profile = &diff->profiles[i];

		TRY(session__open(&profile->session, &profile->options, paths[i]));
		all_have_waits &= profile->session.waits != NULL;
		all_have_vm_states &= profile->session.sysprof != NULL;
	}
	diff->hist = diff->request->hist;
	diff->hist.columns.has_vm_states = all_have_vm_states;
	if (all_have_waits && str_equal(diff->hist.columns.default_sort, USUAL_DIFF_SORT))
		diff->hist.columns.default_sort = "state," USUAL_DIFF_SORT;
	for (size_t i = 0; i < diff->count; i++)
		TRY(hists__init(&diff->profiles[i].hists, &diff->profiles[i].session, &diff->hist));
	return NULL;
}

static void dump_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct profile *profile = container_of(tool, struct profile, dumper);

	dump__sample(&profile->out->text, session, event);
	hists__add(&profile->hists, event);
	output__relieve(profile->out);
}

static void dump_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct profile *profile = container_of(tool, struct profile, dumper);

	dump__record(&profile->out->text, session, event, false);
	output__relieve(profile->out);
}

static struct error *collect_and_dump(struct profile *profile, struct output *out)
{
	profile->dumper = (struct tool){ .sample = dump_sample,
					 .record = dump_record,
					 .hide_progress = true };
	profile->out = out;
	TRY(session__run(&profile->session, &profile->dumper));
	hists__finish(&profile->hists);
	return NULL;
}

static bool has_samples(const struct profile *profile, const struct hist_table *table)
{
	return session__event_totals(&profile->session, table->leader).samples != 0;
}

static void warn_of_missing_event(const struct profile *profile, const struct hist_table *table)
{
	log_warning("%s has no event '%s' to compare with", profile->session.reader.name,
		    evsel__name(table->leader));
}

/* Returns whether another side has the baseline's event. */
static bool find_sides(const struct diff *diff, const struct hist_table *table,
		       struct compared_side *sides)
{
	const struct hists *baseline = &diff->profiles[0].hists;
	bool found = false;

	sides[0] = (struct compared_side){ baseline, table };
	for (size_t i = 1; i < diff->count; i++) {
		const struct profile *profile = &diff->profiles[i];

		sides[i].hists = &profile->hists;
		sides[i].table = hists__matching_table(&profile->hists, baseline, table);
		found |= sides[i].table != NULL;
		if (!sides[i].table && has_samples(diff->profiles, table))
			warn_of_missing_event(profile, table);
	}
	return found;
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
	const struct hists *baseline = &diff->profiles[0].hists;
	size_t printed = 0;

	vec_for_each(table, &baseline->tables) {
		if (!find_sides(diff, table, sides))
			continue;
		if (printed++ && !diff->request->style.quiet)
			strbuf__add_char(&diff->screen.out.text, '\n');
		print_table(diff, sides);
	}
	for (const struct profile *other = diff->profiles + 1; other < diff->profiles + diff->count;
	     other++) {
		vec_for_each(table, &other->hists.tables) {
			if (has_samples(other, table) &&
			    !hists__matching_table(baseline, &other->hists, table))
				warn_of_missing_event(diff->profiles, table);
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

	TRY(open_profiles(diff, paths));
	for (size_t i = 0; !dump && i < diff->count; i++) {
		TRY(hists__collect(&diff->profiles[i].hists));
		hists__warn_of_blanks(&diff->profiles[i].hists);
	}
	screen__open(&diff->screen, TRISTATE_UNSET);
	for (size_t i = 0; dump && !error && i < diff->count; i++)
		error = collect_and_dump(&diff->profiles[i], &diff->screen.out);
	if (!error)
		error = print_tables(diff);
	return error__first(error, screen__close(&diff->screen));
}

struct error *diff_tables__print(const struct diff_request *request, const char *const *paths,
				 size_t nr_paths)
{
	struct diff diff = { .request = request,
			     .profiles = xcalloc(nr_paths, sizeof(struct profile)),
			     .count = nr_paths };
	struct error *error = compare(&diff, paths);

	for (size_t i = 0; i < nr_paths; i++) {
		hists__free(&diff.profiles[i].hists);
		session__close(&diff.profiles[i].session);
	}
	free(diff.profiles);
	free(diff.spans);
	return error;
}
