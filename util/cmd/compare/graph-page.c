#include "cmd/compare/graph-page.h"

#include "base/text.h"
#include "output/flamegraph/flamegraph.h"

/*
 * A page is passed on, and arguments and variables can be passwords. So a command is known by its
 * first word, and only if that is a plain path.
 */
static char *name_program(const char *command, const char *fallback)
{
	const char *word = text_skip_space(command);
	size_t length = strcspn(word, " \t\n;|&<>");

	if (!length || strcspn(word, "=\"'`$\\(#") < length)
		return xstrdup(fallback);
	return xasprintf("%.*s", (int)length, word);
}

struct error *experiment__write_graph_page(const struct experiment *experiment,
					   const struct session_options *session, const char *title,
					   const struct warning_log *warnings, struct output *out)
{
	autofree char *old_program = name_program(experiment->benchmark->commands[OLD], "old");
	autofree char *new_program = name_program(experiment->benchmark->commands[NEW], "new");
	autofree char *programs = xasprintf("%s → %s", old_program, new_program);
	struct flame_request request = { .session = session,
					 .recordings = &experiment->check.recordings[NEW],
					 .old_recordings = &experiment->check.recordings[OLD],
					 .title = title ?: programs,
					 .warnings = warnings };
	struct error *error;
	STRBUF(verdict);

	verdict__write_page(&experiment->check.verdict, false, session->verbose, &verdict);
	request.verdict = verdict.data;
	if (experiment->check.runs.heap_event)
		request.event = experiment->check.runs.event;
	/* The verdict has warned of these runs already. */
	log_set_verbosity(!session->verbose, session->verbose);
	error = flamegraph__write(&request, out);
	log_set_verbosity(session->quiet, session->verbose);
	return error;
}
