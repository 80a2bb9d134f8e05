#include "analysis/regress/check.h"

#include <sys/stat.h>

#include "analysis/regress/folders.h"
#include "analysis/regress/load.h"
#include "analysis/regress/stopping.h"
#include "base/output.h"

struct check {
	str_vec recordings[NR_SIDES];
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

/* A job that names one folder twice would pass for ever. */
static void warn_of_shared_recording(struct check *check)
{
	__cleanup(hashmap__free) struct hashmap old_files = { 0 };
	struct stat status;

	vec_for_each(path, &check->recordings[OLD]) {
		if (stat(*path, &status) == 0)
			hashmap__put(&old_files, status.st_ino, (u32)status.st_dev, 0);
	}
	vec_for_each(path, &check->recordings[NEW]) {
		if (stat(*path, &status) == 0 &&
		    hashmap__get(&old_files, status.st_ino, (u32)status.st_dev) != NO_ID) {
			vec_push(&check->runs.warnings, xasprintf("%s is on both sides", *path));
			return;
		}
	}
}

static struct error *load(struct check *check, const struct check_options *options,
			  const struct session_options *session, const char *const paths[NR_SIDES])
{
	const struct load_request request = {
		session, options->event, { &check->recordings[OLD], &check->recordings[NEW] }
	};

	for (enum side side = OLD; side < NR_SIDES; side++)
		TRY(find_recordings(paths[side], &check->recordings[side]));
	warn_of_shared_recording(check);
	TRY(runs__load(&check->runs, &request));
	runs__add_counters(&check->runs, request.paths);
	return NULL;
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
	if (options->text_copy)
		verdict__write_page(&verdict, false, options->text_copy);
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
