#include "cmd/script/named.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/subcommand.h"

#define REPORT_SUFFIX "-report"
#define GECKO_FILE "gecko_profile.json"

static int report_flamegraph(const struct named_request *request, str_vec *words, int argc,
			     char **argv)
{
	const char *input = NULL, *output = NULL, *event = NULL, *format = NULL;
	const struct option options[] = {
		OPT_STRING('i', "input", &input, "file", "the recording to read, or -"),
		OPT_STRING('o', "output", &output, "file",
			   "where to write, or - (default: flamegraph.html)"),
		OPT_STRING('f', "format", &format, "html|svg", "what to write"),
		OPT_STRING('e', "event", &event, "event", "draw only this event"),
		OPT_FLAG(0, "allow-download", &(bool){ false },
			 "accepted; the page needs no download"),
		OPT_END,
	};
	const struct command_line line = { "script report flamegraph",
					   "script report flamegraph [<options>]", options, false };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(&line, error__new("unexpected argument '%s'", argv[0]));
	words__add_option(words, "input", input);
	words__add_option(words, "output", output);
	words__add_option(words, "format", format);
	words__add_option(words, "event", event);
	return command__run_with(request->flamegraph, words, argv);
}

static int report_gecko(const struct named_request *request, str_vec *words, int argc, char **argv)
{
	const char *input = NULL, *output = GECKO_FILE;
	const struct option options[] = {
		OPT_STRING('i', "input", &input, "file", "the recording to read, or -"),
		OPT_STRING(0, "save-only", &output, "file",
			   "where to write (default: " GECKO_FILE ")"),
		OPT_END,
	};
	const struct command_line line = { "script report gecko", "script report gecko [<options>]",
					   options, false };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(&line, error__new("unexpected argument '%s'", argv[0]));
	output = output ?: GECKO_FILE;
	words__add_option(words, "format", "firefox");
	words__add_option(words, "input", input);
	words__add_option(words, "output", output);
	status = command__run_with(request->export, words, argv);
	if (!status && !str_equal(output, "-"))
		log_status("[ perf gecko: wrote %s; open it at https://profiler.firefox.com ]",
			   output);
	return status;
}

static const struct own_script {
	const char *name, *description;
	int (*report)(const struct named_request *request, str_vec *words, int argc, char **argv);
} own_scripts[] = {
	{ "flamegraph", "a flame graph, as 'perf flamegraph' draws it", report_flamegraph },
	{ "gecko", "a profile for the Firefox Profiler, as 'perf export' writes it", report_gecko },
};

static const struct own_script *find_own(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_scripts); i++) {
		if (str_equal(name, own_scripts[i].name))
			return &own_scripts[i];
	}
	return NULL;
}

/* With a NULL @name, their folder. NULL if there is none. */
static char *installed_path(const char *name, const char *suffix)
{
	const char *root = env_value("PERF_EXEC_PATH");
	autofree char *path =
		root ? xasprintf("%s/scripts/python/bin/%s%s", root, name ?: "", suffix) : NULL;

	return path && !(name && strchr(name, '/')) && access(path, F_OK) == 0 ? steal(path) : NULL;
}

static bool is_known(const char *name)
{
	autofree char *installed = installed_path(name, REPORT_SUFFIX);

	return installed || find_own(name);
}

static int run_installed(const char *name, const char *suffix, const str_vec *words, char **rest)
{
	autofree char *path = installed_path(name, suffix);
	autovec str_vec argv = { 0 };

	if (!path)
		return error__report(error__new("the script '%s' has no %s%s", name, name, suffix),
				     EXIT_FAILED);
	/* A report script takes its own arguments from the front, and a record script its command
	 * from the end. */
	vec_push(&argv, path);
	for (; str_equal(suffix, REPORT_SUFFIX) && *rest; rest++)
		vec_push(&argv, *rest);
	vec_append(&argv, words->items, words->len);
	for (; *rest; rest++)
		vec_push(&argv, *rest);
	vec_push(&argv, NULL);
	execv(path, argv.items);
	return error__report(error__system(errno, "cannot run %s", path), EXIT_FAILED);
}

static int record(const struct named_request *request, char **name, bool to_pipe)
{
	__cleanup(str_vec__free) str_vec words = { 0 };

	words__add_option(&words, "output", to_pipe ? "-" : NULL);
	if (!find_own(*name))
		return run_installed(*name, "-record", &words, name + 1);
	vec_push(&words, xstrdup("-g"));
	return command__run_with(request->record, &words, name + 1);
}

static int report(const struct named_request *request, char **name, bool from_pipe)
{
	const struct own_script *own = find_own(*name);
	__cleanup(str_vec__free) str_vec words = { 0 };
	autovec str_vec argv = { 0 };

	vec_for_each(option, request->options)
		vec_push(&words, xstrdup(*option));
	if (!own) {
		words__add_option(&words, "input", from_pipe ? "-" : NULL);
		return run_installed(*name, REPORT_SUFFIX, &words,
				     from_pipe ? (char *[]){ NULL } : name + 1);
	}
	vec_push(&argv, *name);
	/* Upstream needs a "--" before a script's own options. */
	for (char **word = name + 1; !from_pipe && *word; word++) {
		if (!str_equal(*word, "--"))
			vec_push(&argv, *word);
	}
	vec_push(&argv, NULL);
	return own->report(request, &words, (int)argv.len - 1, argv.items);
}

/* Runs a step in a child, with one end of the pipe as its standard input or output. */
static int start_step(const struct named_request *request, const int *ends, int fd)
{
	int pid = fork();

	if (pid)
		return pid;
	dup2(ends[fd], fd);
	close(ends[0]);
	close(ends[1]);
	if (fd == STDOUT_FILENO)
		exit(record(request, request->words, true));
	/* Ctrl-C is to end the recording, and the report then begins. */
	signal(SIGINT, SIG_IGN);
	exit(report(request, request->words, true));
}

static int await_step(int pid)
{
	int status;

	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return error__report(error__system(errno, "cannot run a step of the script"),
				     EXIT_FAILED);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	return WTERMSIG(status) == SIGINT ? 0 : 128 + WTERMSIG(status);
}

static int record_and_report(const struct named_request *request)
{
	int ends[2], recorder, reporter = 0, status;
	struct pollfd first_bytes = { .events = POLLIN };

	if (pipe(ends))
		return error__report(error__system(errno, "cannot make a pipe"), EXIT_FAILED);
	signal(SIGCHLD, SIG_DFL);
	recorder = start_step(request, ends, STDOUT_FILENO);
	signal(SIGINT, SIG_IGN);
	close(steal_fd(&ends[1]));
	/* A recorder that fails at once has said why, and a report would only complain too. */
	first_bytes.fd = ends[0];
	if (TEMP_FAILURE_RETRY(poll(&first_bytes, 1, -1)) > 0 && first_bytes.revents & POLLIN)
		reporter = start_step(request, ends, STDIN_FILENO);
	close(ends[0]);
	status = await_step(recorder);
	return (reporter ? await_step(reporter) : 0) ?: status;
}

static bool is_step(const char *typed, const char *step)
{
	return strlen(typed) >= strlen("rec") && str_starts_with(step, typed);
}

bool named_script__is_meant(const char *operand)
{
	return is_step(operand, "record") || is_step(operand, "report") || is_known(operand);
}

int named_script__run(const struct named_request *request)
{
	char **words = request->words;
	bool records = is_step(words[0], "record");

	if (!records && !is_step(words[0], "report"))
		return record_and_report(request);
	if (!words[1] || !is_known(words[1]))
		return error__report(
			error__remedy(
				words[1] ? error__new("no script is called '%s'", words[1]) :
					   error__new("'%s' needs the name of a script", words[0]),
				"'perf script -l' lists them, and -s runs a file"),
			EXIT_USAGE);
	if (records && request->options->len)
		return error__report(
			error__remedy(error__new("%s is an option for reading",
						 request->options->items[0]),
				      "put the options of record after the script's name"),
			EXIT_USAGE);
	return records ? record(request, words + 1, false) : report(request, words + 1, false);
}

/* The rest of the line that starts with @label, to be freed. */
static char *labelled_line(const char *text, const char *label)
{
	const char *found = strstr(text, label), *rest = found ? found + strlen(label) : "";
	autofree char *line = xstrndup(rest, strcspn(rest, "\n"));

	return text_printable(text_trim(line));
}

static void add_row(struct strbuf *out, const char *name, const char *arguments,
		    const char *description)
{
	autofree char *shown = text_printable(name);
	autofree char *usage = xasprintf("%s %s", shown, arguments);

	strbuf__addf(out, "  %-36s %s\n", usage, description);
}

static void list_installed(struct strbuf *out, const char *folder, const char *file)
{
	autofree char *name = xstrndup(file, strlen(file) - strlen(REPORT_SUFFIX));
	autofree char *path = xasprintf("%s%s", folder, file);
	autofree char *arguments = NULL;
	autofree char *description = NULL;
	STRBUF(text);

	if (find_own(name))
		return;
	error__warn(file_read(path, &text));
	arguments = labelled_line(strbuf__str(&text), "# args:");
	description = labelled_line(strbuf__str(&text), "# description:");
	add_row(out, name, arguments, description);
}

void named_scripts__list(struct strbuf *out)
{
	autofree char *folder = installed_path(NULL, "");
	__cleanup(str_vec__free) str_vec files = { 0 };

	strbuf__add_str(out, "List of available trace scripts:\n");
	for (size_t i = 0; i < ARRAY_SIZE(own_scripts); i++)
		add_row(out, own_scripts[i].name, "", own_scripts[i].description);
	if (folder)
		directory_list(folder, &files);
	vec_for_each(file, &files) {
		if (str_ends_with(*file, REPORT_SUFFIX))
			list_installed(out, folder, *file);
	}
}
