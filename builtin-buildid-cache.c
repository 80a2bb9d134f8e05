#include "base/log.h"
#include "base/output.h"
#include "base/text.h"
#include "binary/symbol/cache-space.h"
#include "binary/symbol/cache-upkeep.h"
#include "cli/command.h"
#include "model/session/session.h"

struct request {
	struct session_options session;
	str_vec add, remove, purge, update;
	const char *missing;
	bool list, purge_all;
	struct pruning pruning;
	char *root;
	struct output out;
};

typedef struct error *file_action(const char *root, const char *path);

static void print_entry(struct output *out, const struct build_id *id, const char *path)
{
	strbuf__addf(&out->text, "%s ", build_id__text(id).hex);
	text_add_printable(&out->text, path, strlen(path));
	strbuf__add_char(&out->text, '\n');
}

static struct error *list_entries(struct request *request)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };

	TRY(buildid_cache__list(request->root, &entries));
	vec_for_each(entry, &entries) {
		if (buildid_cache__has_any(request->root, &entry->id))
			print_entry(&request->out, &entry->id, entry->path);
	}
	return NULL;
}

static struct error *list_missing(struct request *request)
{
	__cleanup(session__close) struct session session;
	struct build_id_record entry;
	struct cursor entries;

	TRY(session__open(&session, &request->session, request->missing));
	entries = features__cursor(session.features, FEATURE_BUILD_ID);
	if (!cursor__left(&entries))
		return error__remedy(error__new("%s lists no build ids", request->missing),
				     "'perf inject -b' adds them");
	while (cursor__left(&entries) && record__decode_build_id(&entries, &entry)) {
		if (!buildid_cache__has_any(request->root, &entry.build_id))
			print_entry(&request->out, &entry.build_id, entry.path);
	}
	return NULL;
}

static bool wants_pruning(const struct request *request)
{
	return request->pruning.limits.has_age || request->pruning.limits.has_size;
}

static struct error *prune(struct request *request)
{
	struct pruning *pruning = &request->pruning;
	struct error *error = cache_space__prune(request->root, pruning);
	autofree char *removed = cache_usage__text(pruning->removed);
	autofree char *left = cache_usage__text(pruning->left);

	vec_for_each(entry, &pruning->entries)
		print_entry(&request->out, &entry->id, entry->path);
	cache_entries__free(&pruning->entries);
	output__flush(&request->out);
	log_status("[ perf buildid-cache: %s %s, leaving %s ]",
		   pruning->dry_run ? "would remove" : "removed", removed, left);
	return error;
}

static int for_each_file(const struct request *request, const str_vec *paths, file_action *action)
{
	int status = 0;

	vec_for_each(path, paths)
		status |= error__report(action(request->root, *path), EXIT_FAILED);
	return status;
}

static int serve(struct request *request)
{
	int status = error__report(buildid_cache__require_root(&request->root), EXIT_FAILED);

	if (status)
		return status;
	buildid_cache__make_private(request->root);
	status |= for_each_file(request, &request->add, cache_upkeep__add);
	status |= for_each_file(request, &request->remove, cache_upkeep__remove);
	status |= for_each_file(request, &request->purge, cache_upkeep__purge);
	if (request->purge_all)
		status |= error__report(cache_upkeep__purge(request->root, NULL), EXIT_FAILED);
	status |= for_each_file(request, &request->update, cache_upkeep__update);
	if (wants_pruning(request))
		status |= error__report(prune(request), EXIT_FAILED);
	if (request->add.len || request->update.len)
		cache_space__note_if_large(request->root);
	if (request->list)
		status |= error__report(list_entries(request), EXIT_FAILED);
	if (request->missing)
		status |= error__report(list_missing(request), EXIT_FAILED);
	return status | error__report(output__finish(&request->out), EXIT_FAILED);
}

static struct error *check_request(const struct request *request, int argc, char **argv)
{
	bool changes_files = request->add.len || request->remove.len || request->purge.len ||
			     request->update.len || request->purge_all;

	if (argc)
		return error__new("'%s' belongs to no option; separate %s with commas", argv[0],
				  wants_pruning(request) ? "an age and a size" : "files");
	if (request->pruning.dry_run && (changes_files || !wants_pruning(request)))
		return error__new("--dry-run goes with --prune alone");
	if (changes_files || wants_pruning(request) || request->missing || request->list)
		return NULL;
	return error__new("say what to do, as with --list or --add");
}

static int run_buildid_cache(int argc, char **argv)
{
	struct request request = { .out.fd = STDOUT_FILENO };
	const struct option options[] = {
		OPT_CALLBACK('a', "add", &request.add, "file,...",
			     "copy binaries or debug files into the cache", option_name_list),
		OPT_CALLBACK('u', "update", &request.update, "file,...",
			     "likewise, and replace the copies that it has", option_name_list),
		OPT_CALLBACK('r', "remove", &request.remove, "file,...",
			     "remove the copies of these very builds", option_name_list),
		OPT_CALLBACK('p', "purge", &request.purge, "file,...",
			     "remove every build that had these paths", option_name_list),
		OPT_FLAG('P', "purge-all", &request.purge_all, "remove everything"),
		OPT_CALLBACK(0, "prune", &request.pruning.limits, "age|size,...",
			     "remove what no recording has used for such as 30d, or the longest "
			     "unused until such as 2G are left",
			     option_cache_limits),
		OPT_FLAG('n', "dry-run", &request.pruning.dry_run,
			 "only list what --prune would remove"),
		OPT_FLAG('l', "list", &request.list, "list the cached files"),
		OPT_STRING('M', "missing", &request.missing, "recording",
			   "list the recording's build ids that the cache lacks"),
		OPTION_FORCE(&request.session),
		OPT_COUNT('v', "verbose", &request.session.verbose,
			  "list what is added or removed"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "buildid-cache",
		.usage = "buildid-cache <options>",
		.options = options,
	};
	int status;

	if (options_parse(&line, &argc, argv, &status)) {
		struct error *mistake = check_request(&request, argc, argv);

		status = mistake ? options_usage_error(&line, mistake) :
				   session_options__apply(&request.session);
		if (!status)
			status = serve(&request);
	}
	str_vec__free(&request.add);
	str_vec__free(&request.remove);
	str_vec__free(&request.purge);
	str_vec__free(&request.update);
	session_options__free(&request.session);
	free(request.root);
	return status;
}

const struct command command_buildid_cache = {
	"buildid-cache", "Manage the copies of binaries that keep recordings readable",
	run_buildid_cache
};
