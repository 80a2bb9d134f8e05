#include "cli/manual.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"

/* packaging/make-page starts each page with this. */
#define FIRST_LINE ".\\\" perf-fast " PERF_VERSION "\n"

/* From the binary's folder: in a checkout, in a build folder of its own, and installed. */
static const char *const roots[] = { "build/man", "man", "../share/man" };
static const char *const sections[] = { "man1", "man7" };

static bool is_ours(const char *path)
{
	char line[sizeof(FIRST_LINE)];
	gzFile file = gzopen(path, "re");
	bool ours = file && gzgets(file, line, sizeof(line)) && str_equal(line, FIRST_LINE);

	if (file)
		gzclose(file);
	return ours;
}

static void add_folder(str_vec *topics, str_vec *paths, const char *folder)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	directory_list(folder, &names);
	vec_for_each(name, &names) {
		const char *topic =
			str_starts_with(*name, "perf.") ? *name : str_after(*name, "perf-");
		autofree char *path = xasprintf("%s/%s", folder, *name);

		if (topic && is_ours(path)) {
			vec_push(topics, xstrndup(topic, strcspn(topic, ".")));
			vec_push(paths, steal(path));
		}
	}
}

static void find_pages(str_vec *topics, str_vec *paths)
{
	autofree char *program = realpath("/proc/self/exe", NULL);
	autofree char *home = program ? path_dirname(program) : NULL;

	for (size_t root = 0; home && !paths->len && root < ARRAY_SIZE(roots); root++) {
		for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
			autofree char *folder =
				xasprintf("%s/%s/%s", home, roots[root], sections[i]);

			add_folder(topics, paths, folder);
		}
	}
}

void manual_list(str_vec *topics)
{
	__cleanup(str_vec__free) str_vec paths = { 0 };

	find_pages(topics, &paths);
}

static struct error *run_man(char *path)
{
	char *const argv[] = { "man", "-l", path, NULL };
	const char *pager = getenv("PERF_PAGER");
	int code, status = 0;
	pid_t pid;

	if (pager)
		setenv("MANPAGER", *pager ? pager : "cat", 1);
	code = posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ);
	if (code)
		return error__remedy(error__system(code, "cannot run man"), "install man-db");
	/* Ctrl-C is for the pager, which has the terminal now. */
	signal(SIGINT, SIG_IGN);
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	/* A signal means that the reader left, not that there was nothing to read. */
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return error__new("man could not show %s", path);
	return NULL;
}

bool manual_show(const char *topic, struct error **error)
{
	__cleanup(str_vec__free) str_vec topics = { 0 };
	__cleanup(str_vec__free) str_vec paths = { 0 };

	*error = NULL;
	find_pages(&topics, &paths);
	for (size_t i = 0; i < topics.len; i++) {
		if (str_equal(topics.items[i], topic)) {
			*error = run_man(paths.items[i]);
			return !*error;
		}
	}
	if (!topics.len)
		*error = error__remedy(
			error__new("'%s' is not a command, and this perf has no manual pages",
				   topic),
			"make builds them where lowdown is installed; 'perf help' lists the "
			"commands");
	return false;
}
