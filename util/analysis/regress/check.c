#include "analysis/regress/check.h"

#include <sys/stat.h>

#include "analysis/regress/folders.h"
#include "analysis/regress/load.h"
#include "base/output.h"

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

struct error *check__make(struct check *check, const struct check_options *options,
			  const struct session_options *session, const char *const paths[NR_SIDES])
{
	const struct load_request request = {
		session, options->event, { &check->recordings[OLD], &check->recordings[NEW] }
	};
	struct criteria criteria = criteria_for(options->threshold, options->nr_others + 1);

	for (enum side side = OLD; side < NR_SIDES; side++)
		TRY(find_recordings(paths[side], &check->recordings[side]));
	warn_of_shared_recording(check);
	TRY(runs__load(&check->runs, &request));
	runs__add_counters(&check->runs, request.paths);
	criteria.memory_threshold = options->memory_threshold;
	verdict__reach(&check->verdict, &check->runs, criteria);
	if (options->memory_threshold && !check->verdict.memory)
		return error__remedy(
			error__new("--memory-threshold: these runs do not tell their peak memory"),
			"use two or more runs a side from perf compare");
	return NULL;
}

void check__free(struct check *check)
{
	verdict__free(&check->verdict);
	runs__free(&check->runs);
	for (enum side side = OLD; side < NR_SIDES; side++)
		str_vec__free(&check->recordings[side]);
	memset(check, 0, sizeof(*check));
}

struct json check__begin_json(struct strbuf *out)
{
	struct json json = { .out = out };

	json__open(&json, NULL, '{');
	json__u64(&json, "version", VERDICT_JSON_VERSION);
	return json;
}

enum outcome check__print_text(const struct strbuf *text, enum outcome outcome)
{
	struct output out = { .fd = STDOUT_FILENO };

	output__add(&out, text);
	return error__report(output__finish(&out), OUTCOME_ERROR) ? OUTCOME_ERROR : outcome;
}

enum outcome check__print(const struct check *check, const struct check_options *options,
			  bool in_full)
{
	STRBUF(text);

	if (options->json) {
		struct json json = check__begin_json(&text);

		verdict__add_json(&check->verdict, &json);
		json__close(&json, '}');
		json__end_line(&json);
	} else {
		verdict__write_page(&check->verdict, options->markdown, in_full, &text);
	}
	return check__print_text(&text, check->verdict.outcome);
}

enum outcome check__run(const struct check_options *options, const struct session_options *session,
			const char *const paths[NR_SIDES])
{
	__cleanup(check__free) struct check check = { 0 };

	if (error__report(check__make(&check, options, session, paths), OUTCOME_ERROR))
		return OUTCOME_ERROR;
	return check__print(&check, options, session->verbose);
}
