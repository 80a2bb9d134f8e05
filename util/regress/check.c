#include "regress/check.h"

#include "base/output.h"
#include "regress/counters.h"
#include "regress/folders.h"
#include "regress/load.h"
#include "regress/stopping.h"
#include "regress/verdict-output.h"

struct check {
	str_vec recordings[NR_SIDES];
	struct load_request request;
	struct runs runs;
};

struct error *check_options__settle(struct check_options *options)
{
	if (!options->threshold)
		options->threshold = DEFAULT_THRESHOLD;
	if (options->json && options->markdown)
		return error__new("--json and --markdown cannot both be given");
	return NULL;
}

static struct error *load(struct check *check, const struct check_options *options,
			  const struct session_options *session, const char *const paths[NR_SIDES])
{
	check->request = (struct load_request){ .options = session, .event = options->event };
	for (enum side side = OLD; side < NR_SIDES; side++) {
		TRY(find_recordings(paths[side], &check->recordings[side]));
		check->request.paths[side] = &check->recordings[side];
	}
	return runs__load(&check->runs, &check->request);
}

static void check__free(struct check *check)
{
	runs__free(&check->runs);
	for (enum side side = OLD; side < NR_SIDES; side++)
		str_vec__free(&check->recordings[side]);
}

enum outcome check__run(const struct check_options *options, const struct session_options *session,
			const char *const paths[NR_SIDES])
{
	__cleanup(check__free) struct check check = { 0 };
	__cleanup(verdict__free) struct verdict verdict = { 0 };
	struct output out = { .fd = STDOUT_FILENO };

	if (error__report(load(&check, options, session, paths), OUTCOME_ERROR))
		return OUTCOME_ERROR;
	verdict__reach(&verdict, &check.runs, criteria_for(options->threshold));
	verdict__add_counters(&verdict, check.request.paths, &check.runs.warnings);
	if (options->json)
		verdict__write_json(&verdict, &out.text);
	else
		verdict__write_page(&verdict, options->markdown, &out.text);
	return error__report(output__finish(&out), OUTCOME_ERROR) ? OUTCOME_ERROR : verdict.outcome;
}

struct error *check__look(const struct check_options *options,
			  const struct session_options *session, const char *const paths[NR_SIDES],
			  unsigned int look, bool *is_clear)
{
	__cleanup(check__free) struct check check = { 0 };

	TRY(load(&check, options, session, paths));
	*is_clear = is_clear_at_look(&check.runs, options->threshold, look);
	return NULL;
}
