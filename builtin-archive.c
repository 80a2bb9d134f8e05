#include <glob.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output.h"
#include "base/process.h"
#include "binary/symbol/buildid-cache.h"
#include "cli/command.h"
#include "cmd/transfer/archive.h"
#include "format/data/piece-folder.h"

#define USUAL_ARCHIVE "perf.data" BZIP2_SUFFIX
#define ALL_PREFIX "perf.all"
#define EXIT_ARCHIVE_FAILED 1

/* Without a last slash, and with a name of its own even if it was typed as ".". To be freed. */
static char *plain_path(const char *typed)
{
	char *path = xstrdup(typed), *real;

	while (strlen(path) > 1 && str_ends_with(path, "/"))
		path[strlen(path) - 1] = '\0';
	if (!str_is_among(path_basename(path), ". ..") || !(real = realpath(path, NULL)))
		return path;
	free(path);
	return real;
}

/* That of a folder goes in the current one, since few can write beside the agent's. */
static char *archive_name(const struct archive_request *request, bool is_folder)
{
	const char *suffix = request->is_zstd ? ZSTD_SUFFIX : BZIP2_SUFFIX;
	time_t now = time(NULL);
	struct tm local;
	char date[32];

	if (!request->with_recording)
		return xasprintf("%s%s",
				 is_folder ? path_basename(request->recording) : request->recording,
				 suffix);
	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	return xasprintf(ALL_PREFIX "-%s-%s%s", host_system()->nodename, date, suffix);
}

static struct error *pack(struct archive_request *request, const char *typed, enum tristate zstd)
{
	autofree char *recording = plain_path(typed);
	bool is_folder = path_is_piece_folder(recording);
	struct output out = { .fd = STDOUT_FILENO };
	autofree char *path = NULL;

	if (request->with_recording && str_equal(recording, "-"))
		return error__new("--all cannot pack standard input");
	request->recording = recording;
	request->is_zstd = tristate_or(zstd, is_folder);
	path = archive_name(request, is_folder);
	TRY(archive__pack(request, path));
	strbuf__addf(&out.text, "Now please run:\n\n$ ");
	strbuf__addf(&out.text,
		     request->with_recording ? "perf archive --unpack %s" :
					       "tar xvf %s -C ~/.debug",
		     path);
	strbuf__addf(&out.text, "\n\nwherever you need to run 'perf report' on.\n");
	return output__finish(&out);
}

/* The usual name, or else the only one that is like it. */
static struct error *find_archive(char **path)
{
	__cleanup(globfree) glob_t found = { 0 };

	if (access(USUAL_ARCHIVE, F_OK) == 0 ||
	    glob("perf*{" BZIP2_SUFFIX "," ZSTD_SUFFIX "}", GLOB_BRACE, NULL, &found)) {
		*path = xstrdup(USUAL_ARCHIVE);
		return NULL;
	}
	*path = xstrdup(found.gl_pathv[0]);
	if (found.gl_pathc == 1)
		return NULL;
	return error__remedy(error__new("there are %zu archives here", found.gl_pathc),
			     "name one, such as %s", *path);
}

static struct error *unpack(const char *given, bool is_all)
{
	autofree char *path = given ? xstrdup(given) : NULL;
	autofree char *root = NULL;
	size_t added = 0;

	if (!path)
		TRY(find_archive(&path));
	TRY(buildid_cache__require_root(&root));
	TRY(archive__unpack(path, root, is_all || str_starts_with(path_basename(path), ALL_PREFIX),
			    &added));
	log_status("%zu files added to %s", added, root);
	return NULL;
}

static int run_archive(int argc, char **argv)
{
	__cleanup(session_options__free) struct session_options session = { .side = SIDE_BOTH,
									    .side_given = true };
	struct archive_request request = { .session = &session };
	enum tristate zstd = TRISTATE_UNSET;
	bool unpacks = false;
	const struct option options[] = {
		OPT_FLAG(0, "unpack", &unpacks, "add an archive's files to the build-id cache"),
		OPT_FLAG(0, "all", &request.with_recording, "pack, or unpack, the recording too"),
		OPT_STRING(0, "exclude-buildids", &request.excluded_file, "file",
			   "leave out the build ids that this lists"),
		OPT_TRISTATE(0, "zstd", &zstd,
			     "compress with zstd, which is much faster (the default for a folder)"),
		OPTION_FORCE(&session),
		OPT_COUNT('v', "verbose", &session.verbose, "list the files"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "archive",
		.usage =
			"archive [<options>] [<recording or folder>]\narchive --unpack [<archive>]",
		.options = options,
	};
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc > 1)
		return options_usage_error(&line, error__new("give one file at a time"));
	if (unpacks && request.excluded_file)
		return options_usage_error(&line, error__new("--exclude-buildids is for packing"));
	return session_options__apply(&session) ?:
		       error__report(unpacks ? unpack(argv[0], request.with_recording) :
					       pack(&request, argv[0] ?: "perf.data", zstd),
				     EXIT_ARCHIVE_FAILED);
}

const struct command command_archive = {
	"archive", "Pack the files that another machine needs to read a recording", run_archive
};
