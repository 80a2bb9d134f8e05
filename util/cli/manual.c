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

struct manual_page {
	char *topic;
	char *path;
};

typedef VEC(struct manual_page) page_list;

static void page_list__free(page_list *pages)
{
	vec_for_each(page, pages) {
		free(page->topic);
		free(page->path);
	}
	vec_free(pages);
}

static bool is_ours(const char *path)
{
	char line[sizeof(FIRST_LINE)];
	gzFile file = gzopen(path, "re");
	bool ours = file && gzgets(file, line, sizeof(line)) && str_equal(line, FIRST_LINE);

	if (file)
		gzclose(file);
	return ours;
}

static void add_folder(page_list *pages, const char *folder)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	directory_list(folder, &names);
	vec_for_each(name, &names) {
		const char *topic =
			str_starts_with(*name, "perf.") ? *name : str_after(*name, "perf-");
		char *path = topic ? xasprintf("%s/%s", folder, *name) : NULL;

		if (path && is_ours(path))
			vec_push(pages, (struct manual_page){ xstrndup(topic, strcspn(topic, ".")),
							      path });
		else
			free(path);
	}
}

static void find_pages(page_list *pages)
{
	autofree char *program = realpath("/proc/self/exe", NULL);
	autofree char *home = program ? path_dirname(program) : NULL;

	for (size_t root = 0; home && !pages->len && root < ARRAY_SIZE(roots); root++) {
		for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
			autofree char *folder =
				xasprintf("%s/%s/%s", home, roots[root], sections[i]);

			add_folder(pages, folder);
		}
	}
}

void manual_list(str_vec *topics)
{
	__cleanup(page_list__free) page_list pages = { 0 };

	find_pages(&pages);
	vec_for_each(page, &pages)
		vec_push(topics, xstrdup(page->topic));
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
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	/* A signal means that the reader left, not that there was nothing to read. */
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return error__new("man could not show %s", path);
	return NULL;
}

bool manual_show(const char *topic, struct error **error)
{
	__cleanup(page_list__free) page_list pages = { 0 };

	*error = NULL;
	find_pages(&pages);
	vec_for_each(page, &pages) {
		if (str_equal(page->topic, topic)) {
			*error = run_man(page->path);
			return !*error;
		}
	}
	if (!pages.len)
		*error = error__remedy(
			error__new("'%s' is not a command, and this perf has no manual pages",
				   topic),
			"make builds them where lowdown is installed; 'perf help' lists the "
			"commands");
	return false;
}
