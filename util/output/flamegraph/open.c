#include "output/flamegraph/open.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "base/text.h"

/* It outlives us and the terminal, and must not keep a pipe of ours open. */
static int start_detached(const char *const *command)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t pid;
	int code;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	code = posix_spawnp(&pid, command[0], &actions, &attributes, (char *const *)command,
			    environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

struct error *open_in_browser(const char *path)
{
	autofree char *whole = realpath(path, NULL);
	const char *browser = env_value("BROWSER");
	/* Recording waits takes root, and browsers refuse to run as root. */
	const char *user = geteuid() ? NULL : env_value("SUDO_USER");
	const char *command[] = { "sudo", "-u", user, "--", browser ?: "xdg-open", whole, NULL };
	const char *const *start = user ? command : command + 4;
	int code;

	if (!whole)
		return error__system(errno, "cannot open %s", path);
	if (!browser && !env_value("DISPLAY") && !env_value("WAYLAND_DISPLAY"))
		return error__remedy(error__new("--open: there is no display to show %s on", path),
				     "copy it to a machine with one, or set $BROWSER");
	code = start_detached(start);
	if (!code)
		return NULL;
	return error__remedy(error__system(code, "--open: cannot run %s", *start),
			     "open %s yourself, or set $BROWSER to a browser's program", whole);
}
