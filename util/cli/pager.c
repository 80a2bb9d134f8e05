#include "cli/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/text.h"

static const char *choose_pager(void)
{
	const char *pager = getenv("PERF_PAGER");

	if (!pager)
		pager = getenv("PAGER");
	if (!pager && access("/usr/bin/less", X_OK) == 0)
		pager = "/usr/bin/less";
	return pager && *pager && !str_equal(pager, "cat") ? pager : NULL;
}

static void start_pager(struct screen *screen, const char *pager)
{
	char *const argv[] = { "sh", "-c", (char *)pager, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return;
	/* Leave if it fits one screen, pass colours, do not wrap, and leave the text showing. */
	setenv("LESS", "FRSX", 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	if (posix_spawn(&screen->pager_pid, "/bin/sh", &actions, NULL, argv, environ) == 0) {
		screen->out.fd = steal_fd(&ends[1]);
		/* The pager has the terminal now; dying before it does would leave the two fighting
		 * over it. */
		signal(SIGPIPE, SIG_IGN);
		signal(SIGINT, SIG_IGN);
	}
	posix_spawn_file_actions_destroy(&actions);
	close_descriptor(&ends[0]);
	close_descriptor(&ends[1]);
}

void screen__open(struct screen *screen, enum tristate color)
{
	bool is_terminal = isatty(STDOUT_FILENO);
	const char *pager = is_terminal ? choose_pager() : NULL;
	const char *terminal = getenv("TERM");

	*screen = (struct screen){ .out.fd = STDOUT_FILENO };
	screen->out.color =
		tristate_or(color, is_terminal && terminal && !str_equal(terminal, "dumb") &&
					   !env_value("NO_COLOR"));
	if (pager)
		start_pager(screen, pager);
}

struct error *screen__close(struct screen *screen)
{
	struct error *error = output__finish(&screen->out);
	int status = 0;

	if (screen->out.fd == STDOUT_FILENO)
		return error;
	close(screen->out.fd);
	TEMP_FAILURE_RETRY(waitpid(screen->pager_pid, &status, 0));
	if (WIFEXITED(status) && WEXITSTATUS(status) >= 126)
		return error__first(error, error__remedy(error__new("the pager could not be run"),
							 "set PAGER, or use 'perf --no-pager'"));
	return error;
}

struct error *option_color(void *color, const char *argument)
{
	enum tristate *choice = color;

	if (!argument || str_equal(argument, "always"))
		*choice = TRISTATE_YES;
	else if (str_equal(argument, "never"))
		*choice = TRISTATE_NO;
	else if (str_equal(argument, "auto"))
		*choice = TRISTATE_UNSET;
	else
		return error__new("'%s' is not always, never or auto", argument);
	return NULL;
}
