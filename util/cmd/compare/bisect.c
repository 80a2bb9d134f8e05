#include "cmd/compare/bisect.h"

#include "base/log.h"
#include "base/text.h"
#include "cmd/compare/shell.h"

struct candidate {
	const char *commit; /* NULL for the working tree */
	const char *subject;
	const char *skipped_for; /* why it could not be judged, or NULL */
};

struct bisection {
	struct trees *trees;
	const struct experiment_plan *plan;
	struct strbuf log;
	VEC(struct candidate) candidates; /* oldest first */
	size_t first_suspect, slow;	  /* those before the one are fast, and the other is slow */
	const struct experiment *evidence; /* of the slow one */
	struct experiment *own_evidence;
};

/*
 * Where the revision is on another branch, the commit that they share is the first suspect. One
 * that does not descend from that lacks the revision's own changes, and so cannot be compared with
 * it.
 */
static struct error *list_candidates(struct bisection *bisection)
{
	const struct trees *trees = bisection->trees;
	autofree char *range = NULL;
	struct strbuf *log = &bisection->log;
	STRBUF(shared);
	STRBUF(descendants);
	STRBUF(changes);
	char *rest, *line;

	TRY(trees__ask_git(trees, &shared, "merge-base", trees->base, "HEAD", NULL));
	range = xasprintf("%s..HEAD", text_trim(shared.data));
	TRY(trees__ask_git(trees, &descendants, "rev-list", "--ancestry-path", range, "--", NULL));
	if (!str_equal(shared.data, trees->base))
		TRY(trees__ask_git(trees, log, "log", "--no-show-signature", "--format=%H %s", "-1",
				   shared.data, "--", NULL));
	TRY(trees__ask_git(trees, log, "log", "--no-show-signature", "--format=%H %s",
			   "--first-parent", "--reverse", range, "--", NULL));
	for (rest = log->data; rest && (line = text_next_line(&rest));) {
		const char *commit = strsep(&line, " ");

		if (*commit &&
		    (str_equal(commit, shared.data) || strstr(strbuf__str(&descendants), commit)))
			vec_push(&bisection->candidates, { commit, .subject = line ?: "" });
	}
	TRY(trees__ask_git(trees, &changes, "--no-optional-locks", "status", "--porcelain",
			   "--untracked-files=normal", NULL));
	if (changes.len || !bisection->candidates.len)
		vec_push(&bisection->candidates, { .subject = "changes that are not committed" });
	bisection->slow = bisection->candidates.len - 1;
	return NULL;
}

/* The untried suspect nearest to the middle, or NULL. */
static struct candidate *choose(const struct bisection *bisection)
{
	size_t first = bisection->first_suspect, end = bisection->slow, middle = (first + end) / 2;
	struct candidate *candidates = bisection->candidates.items;

	for (size_t distance = 0; distance < end - first; distance++) {
		if (middle + distance < end && !candidates[middle + distance].skipped_for)
			return &candidates[middle + distance];
		if (middle >= first + distance && !candidates[middle - distance].skipped_for)
			return &candidates[middle - distance];
	}
	return NULL;
}

static void drop_experiment(struct experiment *experiment)
{
	if (experiment)
		experiment__free(experiment);
	free(experiment);
}

static void try_candidate(struct bisection *bisection, struct candidate *candidate)
{
	struct error *error = trees__build(bisection->trees, NEW, candidate->commit);
	struct experiment *experiment = xcalloc(1, sizeof(*experiment));
	size_t index = (size_t)(candidate - bisection->candidates.items);
	enum outcome outcome = OUTCOME_ERROR;

	experiment->benchmark = bisection->evidence->benchmark;
	if (!error) {
		experiments__run(experiment, 1, bisection->plan);
		outcome = experiment__outcome(experiment);
	}
	if (outcome == OUTCOME_SLOWER) {
		drop_experiment(bisection->own_evidence);
		bisection->evidence = bisection->own_evidence = steal(experiment);
		bisection->slow = index;
	} else if (outcome == OUTCOME_NOT_SLOWER) {
		bisection->first_suspect = index + 1;
	} else {
		candidate->skipped_for = error			  ? "does not build" :
					 outcome == OUTCOME_ERROR ? "the benchmark fails" :
								    "cannot tell";
	}
	if (!bisection->plan->session.quiet && !stop_signal)
		log_status("%.12s: %s", candidate->commit,
			   candidate->skipped_for ?:
						    experiment_outcome__word(
							    outcome, experiment__is_of_heap(bisection->evidence)));
	error__free(error);
	drop_experiment(experiment);
}

static void write_json(const struct bisection *bisection, struct strbuf *out)
{
	struct json json = check__begin_json(out);

	verdict__add_json(&bisection->evidence->check.verdict, &json);
	json__open(&json, "suspects", '[');
	for (size_t i = bisection->first_suspect; i <= bisection->slow; i++) {
		const struct candidate *candidate = &bisection->candidates.items[i];

		json__open(&json, NULL, '{');
		json__string(&json, "commit", candidate->commit);
		json__string(&json, "subject", candidate->subject);
		json__string(&json, "skipped", candidate->skipped_for);
		json__close(&json, '}');
	}
	json__close(&json, ']');
	json__close(&json, '}');
	json__end_line(&json);
}

static void write_page(const struct bisection *bisection, struct strbuf *out)
{
	static const struct page_column columns[] = { { "Commit", true },
						      { "Verdict", false },
						      { "Subject", true } };
	struct page page = { .out = out, .markdown = bisection->plan->check.markdown };
	bool is_of_heap = experiment__is_of_heap(bisection->evidence);
	autofree char *heading = xasprintf(
		"The first %s%s", is_of_heap ? "commit that allocates more" : "slow commit",
		bisection->first_suspect == bisection->slow ? "" : " is one of these");

	page__begin_table(&page, columns, ARRAY_SIZE(columns));
	for (size_t i = bisection->first_suspect; i <= bisection->slow; i++) {
		const struct candidate *candidate = &bisection->candidates.items[i];
		autofree char *commit = xasprintf("%.12s", candidate->commit ?: "none");

		page__cell(&page, commit);
		page__cell(&page, candidate->skipped_for ?:
					  experiment_outcome__word(OUTCOME_SLOWER, is_of_heap));
		page__cell(&page, candidate->subject);
	}
	page__end_table(&page, heading);
	verdict__write_page(&bisection->evidence->check.verdict, page.markdown,
			    bisection->plan->session.verbose, page__begin_block(&page));
}

enum outcome bisect__run(const struct experiment *slow, struct trees *trees,
			 const struct experiment_plan *plan)
{
	struct bisection bisection = { trees, plan, .evidence = slow };
	enum outcome outcome = error__report(list_candidates(&bisection), OUTCOME_ERROR);
	struct candidate *next;
	STRBUF(text);

	while (outcome != OUTCOME_ERROR && !stop_signal && (next = choose(&bisection)))
		try_candidate(&bisection, next);
	if (outcome != OUTCOME_ERROR && !stop_signal) {
		(plan->check.json ? write_json : write_page)(&bisection, &text);
		outcome = check__print_text(&text, OUTCOME_SLOWER);
	}
	drop_experiment(bisection.own_evidence);
	vec_free(&bisection.candidates);
	strbuf__free(&bisection.log);
	return outcome;
}
