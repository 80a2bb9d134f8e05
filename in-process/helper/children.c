#include "in-process/helper/children.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/preloading.h"
#include "in-process/helper/channel.h"

#define VARIABLE "LD_PRELOAD"
#define PYTHON "python"
#define LONGEST_PATH 64
/* A longer list is not put on the stack, and so stays as it is. */
#define MOST_VARIABLES 4096

static char own_path[LONGEST_PATH];
static enum heirs heirs;
static struct stat own_program;

static struct {
	__typeof__(execve) *execve;
	__typeof__(execvpe) *execvpe;
	__typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
	__typeof__(system) *system;
	__typeof__(popen) *popen;
} next;

/* What follows our own entry at the start of the list; or NULL if that is not there. */
static const char *after_own_entry(const char *list)
{
	size_t length = strlen(own_path);

	if (!list || !length || strncmp(list, own_path, length) != 0)
		return NULL;
	return list[length] == ':' || !list[length] ? list + length : NULL;
}

static void find_next(void)
{
	if (next.posix_spawnp)
		return;
	next.execve = dlsym(RTLD_NEXT, "execve");
	next.execvpe = dlsym(RTLD_NEXT, "execvpe");
	next.system = dlsym(RTLD_NEXT, "system");
	next.popen = dlsym(RTLD_NEXT, "popen");
	next.posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
	next.posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

void children__choose(const char *helper_path, enum heirs chosen)
{
	const char *others;

	find_next();
	snprintf(own_path, sizeof(own_path), "%s", helper_path);
	heirs = chosen;
	if (heirs != HEIRS_PYTHONS)
		return;
	stat("/proc/self/exe", &own_program);
	others = after_own_entry(getenv(VARIABLE));
	if (others && *others)
		setenv(VARIABLE, others + 1, true);
	else if (others)
		unsetenv(VARIABLE);
}

/* All from here on may run in the child of a vfork, and so allocates nothing. */

static bool is_own_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_dev == own_program.st_dev &&
	       status.st_ino == own_program.st_ino;
}

static bool is_python(const char *path)
{
	const char *slash = strrchr(path, '/');
	char line[FIRST_LINE_SIZE];

	if (strncmp(slash ? slash + 1 : path, PYTHON, strlen(PYTHON)) == 0)
		return true;
	return script__read_first_line(path, line) && strstr(line, PYTHON);
}

/* The loader would complain of a helper that has gone with the recorder. */
static bool can_be_inherited(void)
{
	return heirs != HEIRS_NONE && channel__is_open() && eaccess(own_path, R_OK) == 0;
}

static bool is_heir(const char *path)
{
	if (!can_be_inherited())
		return false;
	return is_own_program(path) ||
	       ((heirs == HEIRS_ALL || is_python(path)) && program__bears_helper(path));
}

static bool is_heir_on_path(const char *name)
{
	char path[PATH_MAX];

	return program__find(name, path) && is_heir(path);
}

struct launch {
	const char *program;
	char *const *arguments;
	bool searches;
	/* For posix_spawn(). */
	bool spawns;
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static int launch_as_it_is(const struct launch *launch, char *const *environment)
{
	if (launch->spawns)
		return (launch->searches ? next.posix_spawnp : next.posix_spawn)(
			launch->pid, launch->program, launch->actions, launch->attributes,
			launch->arguments, environment);
	return (launch->searches ? next.execvpe : next.execve)(launch->program, launch->arguments,
							       environment);
}

/* @list takes the place of the entry at @index, which may be the end; NULL removes it. */
static int launch_with(const struct launch *launch, char *const *environment, size_t count,
		       size_t index, const char *first, const char *list)
{
	size_t size = sizeof(VARIABLE "=:") + strlen(first) + strlen(list ?: "");
	char **changed = __builtin_alloca((count + 2) * sizeof(*changed));
	char *entry = __builtin_alloca(size);

	snprintf(entry, size, VARIABLE "=%s%s%s", first, *first && list ? ":" : "", list ?: "");
	for (size_t i = 0; i < count; i++)
		changed[i] = environment[i];
	changed[count] = changed[count + 1] = NULL;
	if (*first || list)
		changed[index] = entry;
	else
		memmove(changed + index, changed + index + 1, (count - index) * sizeof(*changed));
	return launch_as_it_is(launch, changed);
}

static int run(const struct launch *launch, char *const *environment)
{
	size_t count = 0, index = SIZE_MAX;
	const char *list = NULL, *others;
	int saved_errno = errno;
	bool inherits;

	find_next();
	for (; environment && environment[count]; count++) {
		if (strncmp(environment[count], VARIABLE "=", strlen(VARIABLE "=")) == 0) {
			index = count;
			list = environment[count] + strlen(VARIABLE "=");
		}
	}
	others = after_own_entry(list);
	inherits = *own_path && !(list && bytes_name_sanitizer(list, strlen(list))) &&
		   (launch->searches ? is_heir_on_path : is_heir)(launch->program);
	errno = saved_errno;
	if (inherits == (others != NULL) || count > MOST_VARIABLES)
		return launch_as_it_is(launch, environment);
	if (inherits)
		return launch_with(launch, environment, count, MIN(index, count), own_path, list);
	return launch_with(launch, environment, count, index, "", *others ? others + 1 : NULL);
}

INTERPOSED int execve(const char *path, char *const argv[], char *const envp[])
{
	return run(&(struct launch){ path, .arguments = argv }, envp);
}

INTERPOSED int execv(const char *path, char *const argv[])
{
	return run(&(struct launch){ path, .arguments = argv }, environ);
}

INTERPOSED int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return run(&(struct launch){ file, argv, .searches = true }, envp);
}

INTERPOSED int execvp(const char *file, char *const argv[])
{
	return run(&(struct launch){ file, argv, .searches = true }, environ);
}

INTERPOSED int posix_spawn(pid_t *pid, const char *path,
			   const posix_spawn_file_actions_t *file_actions,
			   const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return run(&(struct launch){ path, argv, false, true, pid, file_actions, attrp }, envp);
}

INTERPOSED int posix_spawnp(pid_t *pid, const char *file,
			    const posix_spawn_file_actions_t *file_actions,
			    const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return run(&(struct launch){ file, argv, true, true, pid, file_actions, attrp }, envp);
}

/* With @has_environment, that follows the end of the list. */
static int run_list(struct launch launch, const char *first, va_list rest, bool has_environment)
{
	size_t count = 0;
	const char **arguments;
	va_list counted;

	va_copy(counted, rest);
	for (const char *word = first; word; word = va_arg(counted, const char *))
		count++;
	va_end(counted);
	arguments = __builtin_alloca((count + 1) * sizeof(*arguments));
	arguments[0] = first;
	for (size_t i = 1; i <= count; i++)
		arguments[i] = va_arg(rest, const char *);
	launch.arguments = (char *const *)arguments;
	return run(&launch, has_environment ? va_arg(rest, char *const *) : environ);
}

#define EXEC_OF_A_LIST(name, program, searches_path, has_environment)                         \
	INTERPOSED int name(const char *program, const char *arg, ...)                        \
	{                                                                                     \
		va_list rest;                                                                 \
		int result;                                                                   \
                                                                                              \
		va_start(rest, arg);                                                          \
		result = run_list((struct launch){ program, .searches = searches_path }, arg, \
				  rest, has_environment);                                     \
		va_end(rest);                                                                 \
		return result;                                                                \
	}

EXEC_OF_A_LIST(execl, path, false, false)
EXEC_OF_A_LIST(execle, path, false, true)
EXEC_OF_A_LIST(execlp, file, true, false)

/* These two give a shell the environment as it is. The entry shrinks in place, for other threads.
 */
static void prepare_shell(void)
{
	char *list = getenv(VARIABLE);
	const char *others = after_own_entry(list);
	int saved_errno = errno;

	find_next();
	if (others && !can_be_inherited())
		memmove(list, others + (*others == ':'), strlen(others + (*others == ':')) + 1);
	errno = saved_errno;
}

INTERPOSED int system(const char *command)
{
	prepare_shell();
	return next.system(command);
}

INTERPOSED FILE *popen(const char *command, const char *modes)
{
	prepare_shell();
	return next.popen(command, modes);
}
