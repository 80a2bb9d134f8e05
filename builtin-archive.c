#include "base/log.h"
#include "base/output.h"
#include "binary/symbol/buildid-cache.h"
#include "cli/command.h"
#include "cmd/transfer/archive.h"

#define SUFFIX ".tar.bz2"
#define EXIT_ARCHIVE_FAILED 1

static struct error *pack(const struct session_options *options, const char *recording)
{
	autofree char *path = xasprintf("%s" SUFFIX, recording);
	struct output out = { .fd = STDOUT_FILENO };
	__cleanup(session__close) struct session session = { 0 };

	TRY(session__open(&session, options, recording));
	TRY(archive__pack(&session, path));
	strbuf__addf(&out.text,
		     "Now please run:\n\n$ tar xvf %s -C ~/.debug\n\nwherever you need to run "
		     "'perf report' on.\n",
		     path);
	return output__finish(&out);
}

static struct error *unpack(const char *path)
{
	autofree char *root = NULL;
	size_t added = 0;

	TRY(buildid_cache__require_root(&root));
	TRY(archive__unpack(path, root, &added));
	log_status("%zu files added to %s", added, root);
	return NULL;
}

static int run_archive(int argc, char **argv)
{
	__cleanup(session_options__free) struct session_options session = { .side = SIDE_BOTH,
									    .side_given = true };
	bool unpacks = false;
	const struct option options[] = {
		OPT_FLAG(0, "unpack", &unpacks, "add an archive's files to the build-id cache"),
		OPTION_FORCE(&session),
		OPT_COUNT('v', "verbose", &session.verbose, "list the files"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "archive",
		.usage = "archive [<options>] [<recording>]\narchive --unpack [<archive>]",
		.options = options,
	};
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc > 1)
		return options_usage_error(&line, error__new("give one file at a time"));
	return session_options__apply(&session) ?:
		       error__report(unpacks ? unpack(argc ? argv[0] : "perf.data" SUFFIX) :
					       pack(&session, argc ? argv[0] : "perf.data"),
				     EXIT_ARCHIVE_FAILED);
}

const struct command command_archive = {
	"archive", "Pack the files that another machine needs to read a recording", run_archive
};
