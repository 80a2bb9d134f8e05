#include "cmd/record/node-options.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/languages.h"
#include "capture/workload.h"
#include "cmd/record/command-words.h"

#define VARIABLE "NODE_OPTIONS"
/*
 * Before 12.10 node refuses to start with these. The quotes save late 10 and 11, which know none,
 * take the first word for an operand, and ignore the rest.
 */
#define OUR_OPTIONS "\"--perf-basic-prof\" \"--interpreted-frames-native-stack\""

#define MAP_FLAG "--perf-basic-prof"
#define JITDUMP_FLAG "--perf-prof"
/* What these run keeps the variable, and may have no /tmp to write to. */
#define SANDBOXES "bwrap chroot firejail minijail0 nsjail proot"
/* The command's processes get the ids after ours. */
#define PIDS_CHECKED 64

/* V8 takes '_' for '-'. */
static bool mentions(const char *text, const char *flag)
{
	autofree char *dashed = xstrdup(text);

	for (char *underscore = dashed; (underscore = strchr(underscore, '_'));)
		*underscore = '-';
	return strstr(dashed, flag) != NULL;
}

/* A word may be a whole line for a shell. */
static bool any_mentions(char *const *words, const char *flag)
{
	while (*words && !mentions(*words, flag))
		words++;
	return *words != NULL;
}

/* A packaged Electron program complains of every option. */
static bool is_electron(const char *program)
{
	autofree char *path = strchr(program, '/') ? realpath(program, NULL) : NULL;
	autofree char *folder = path ? path_dirname(path) : NULL;
	autofree char *snapshot = folder ? xasprintf("%s/v8_context_snapshot.bin", folder) : NULL;

	return snapshot && access(snapshot, F_OK) == 0;
}

static u64 defined_number(const char *header, const char *definition)
{
	const char *found = strstr(header, definition);

	return found ? strtoull(found + strlen(definition), NULL, 10) : 0;
}

/* Running it would take too long. Its makers and the version managers put its headers beside it. */
static bool is_too_old(const char *program)
{
	autofree char *path = realpath(program, NULL);
	autofree char *folder = path ? path_dirname(path) : NULL;
	autofree char *header =
		folder ? file_read_value("%s/../include/node/node_version.h", folder) : NULL;
	u64 major = header ? defined_number(header, "#define NODE_MAJOR_VERSION ") : 0;

	return major &&
	       (major < 12 ||
		(major == 12 && defined_number(header, "#define NODE_MINOR_VERSION ") < 10));
}

static bool is_node(const char *program)
{
	return language__of_binary(path_basename(program)) == LANGUAGE_NODE;
}

/* Any node that the words name by its path, or else the one that a shell would find. */
static bool would_run_old_node(char *const *words)
{
	autofree char *on_path = NULL;
	bool names_one = false;

	for (; *words; words++) {
		if (!strchr(*words, '/') || !is_node(*words) || access(*words, X_OK))
			continue;
		if (is_too_old(*words))
			return true;
		names_one = true;
	}
	on_path = names_one ? NULL : workload_find_program("node");
	return on_path && is_too_old(on_path);
}

/* The first that is one of these programs, or NULL. */
static const char *find_program_among(char *const *words, const char *names)
{
	while (*words && !str_is_among(path_basename(*words), names))
		words++;
	return *words;
}

/* V8 aborts if it cannot create its map, as when another user has left one for the same pid. */
static bool may_create_maps(void)
{
	for (int pid = getpid() + 1; pid <= getpid() + PIDS_CHECKED; pid++) {
		autofree char *path = xasprintf("/tmp/perf-%d.map", pid);
		struct stat status;

		if (lstat(path, &status) == 0 && (status.st_uid != geteuid() || access(path, W_OK)))
			return false;
	}
	return access("/tmp", W_OK) == 0;
}

static const char *find_obstacle(char *const *words, const char *users)
{
	/* Some versions abort if they may make no code, or refuse a snapshot under other flags. */
	static const char *const conflicts[] = { "--jitless", "--lite-mode", "--snapshot-blob",
						 "--build-snapshot" };

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++) {
		if (mentions(users, conflicts[i]) || any_mentions(words, conflicts[i]))
			return conflicts[i];
	}
	if (would_run_old_node(words))
		return "a version before 12.10";
	if (!may_create_maps())
		return "/tmp, where it may be unable to write";
	return find_program_among(words, SANDBOXES);
}

char *node_options__for(char *const *command)
{
	const char *users = env_value(VARIABLE) ?: "";
	__cleanup(str_vec__free) str_vec words = { 0 };
	const char *obstacle;

	if (mentions(users, "perf-basic-prof") || mentions(users, JITDUMP_FLAG) ||
	    any_mentions(command, JITDUMP_FLAG))
		return NULL;
	command_words__gather(command, &words);
	vec_push(&words, NULL);
	obstacle = is_electron(command[0]) ? "Electron" : find_obstacle(words.items, users);
	if (!obstacle)
		return xasprintf(VARIABLE "=%s%s" OUR_OPTIONS, users, *users ? " " : "");
	log_message(is_node(command[0]) || find_program_among(words.items, "node nodejs npm") ?
			    LOG_WARNING :
			    LOG_DEBUG,
		    "node is not asked for its functions' names, because of %s", obstacle);
	return NULL;
}

static void note_wishes(const char *text, struct wanted_v8_files *wanted)
{
	static const char *const log_flags[] = { MAP_FLAG, JITDUMP_FLAG, "--prof", "--log",
						 "--ll-prof" };

	wanted->map |= mentions(text, MAP_FLAG);
	for (size_t i = 0; i < ARRAY_SIZE(log_flags); i++)
		wanted->log |= mentions(text, log_flags[i]);
}

/* Returns false if the process is gone. */
static bool read_words(int pid, const char *file, struct strbuf *words)
{
	autofree char *path = xasprintf("/proc/%d/%s", pid, file);

	error__free(file_read(path, words));
	return words->len > 0;
}

#define for_each_word(word, words)                                                  \
	for (const char *word = (words)->data; word < (words)->data + (words)->len; \
	     word += strlen(word) + 1)

/* Options after the script are the script's. A word that follows an option may be its value. */
static void note_arguments(const struct strbuf *arguments, struct wanted_v8_files *wanted)
{
	bool may_be_value = true;

	for_each_word(word, arguments)
	{
		if (*word != '-' && !may_be_value)
			break;
		if (*word == '-')
			note_wishes(word, wanted);
		may_be_value = *word == '-' && !strchr(word, '=');
	}
}

static void note_environment(const struct strbuf *environment, struct wanted_v8_files *wanted)
{
	const char *options = "", *ours;
	autofree char *others = NULL;

	for_each_word(word, environment) options = str_after(word, VARIABLE "=") ?: options;
	ours = strstr(options, OUR_OPTIONS);
	others = !ours ? xstrdup(MAP_FLAG) :
			 xasprintf("%.*s%s", (int)(ours - options), options,
				   ours + strlen(OUR_OPTIONS));
	note_wishes(others, wanted);
}

struct wanted_v8_files node_options__wanted_by(int pid, char *const *command)
{
	struct wanted_v8_files wanted = { 0 };
	STRBUF(environment);
	STRBUF(arguments);

	if (read_words(pid, "cmdline", &arguments) && read_words(pid, "environ", &environment)) {
		note_arguments(&arguments, &wanted);
		note_environment(&environment, &wanted);
		return wanted;
	}
	for (; *command; command++)
		note_wishes(*command, &wanted);
	return wanted;
}
