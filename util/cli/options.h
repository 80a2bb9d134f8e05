/*
 * Declarative command lines, spelled as upstream's: --opt=value, --opt value, --no-opt, bundled
 * short flags and unique prefixes.
 */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"

#define EXIT_USAGE 129
#define EXIT_FAILED 255

enum option_type {
	OPTION_FLAG,	 /* bool */
	OPTION_TRISTATE, /* enum tristate */
	OPTION_COUNT,	 /* int, one more each time */
	OPTION_STRING,	 /* const char * */
	OPTION_INT,	 /* int */
	OPTION_UINT,	 /* u32 */
	OPTION_U64,
	OPTION_CALLBACK,
};

enum tristate {
	TRISTATE_UNSET,
	TRISTATE_NO,
	TRISTATE_YES
};

static inline bool tristate_or(enum tristate choice, bool fallback)
{
	return choice == TRISTATE_UNSET ? fallback : choice == TRISTATE_YES;
}

/* @argument is NULL where the option takes none, or an optional one was left out. */
typedef struct error *option_callback(void *target, const char *argument);

struct option {
	enum option_type type;
	char short_name;       /* or 0 */
	const char *long_name; /* or NULL */
	void *target;
	const char *argument_name; /* NULL for none; in [brackets] if optional */
	const char *help;
	option_callback *callback;
};

static inline bool option__has_optional_argument(const struct option *option)
{
	const char *name = option->argument_name;

	return name && name[0] == '[' && name[strlen(name) - 1] == ']';
}

/* Fails to compile unless @target points to a @type. */
#define OPTION_TARGET(type, target) (true ? (target) : (type *)NULL)

// clang-format off
#define OPT_FLAG(s, l, target, help) { OPTION_FLAG, s, l, OPTION_TARGET(bool, target), NULL, help, NULL }
#define OPT_TRISTATE(s, l, target, help) \
	{ OPTION_TRISTATE, s, l, OPTION_TARGET(enum tristate, target), NULL, help, NULL }
#define OPT_COUNT(s, l, target, help) { OPTION_COUNT, s, l, OPTION_TARGET(int, target), NULL, help, NULL }
#define OPT_STRING(s, l, target, name, help) \
	{ OPTION_STRING, s, l, OPTION_TARGET(const char *, target), name, help, NULL }
#define OPT_INT(s, l, target, name, help) { OPTION_INT, s, l, OPTION_TARGET(int, target), name, help, NULL }
#define OPT_UINT(s, l, target, name, help) { OPTION_UINT, s, l, OPTION_TARGET(u32, target), name, help, NULL }
#define OPT_U64(s, l, target, name, help) { OPTION_U64, s, l, OPTION_TARGET(u64, target), name, help, NULL }
#define OPT_CALLBACK(s, l, target, name, help, callback) \
	{ OPTION_CALLBACK, s, l, target, name, help, callback }
#define OPT_END { OPTION_FLAG, 0, NULL, NULL, NULL, NULL, NULL }
// clang-format on

struct command_line {
	const char *name;	      /* "record"; cli/lacking.h knows by it what to refuse */
	const char *usage;	      /* a line for each form, without the leading "perf " */
	const struct option *options; /* ends with OPT_END */
	bool stop_at_operand;	      /* what follows is a command with options of its own */
};

/*
 * Parses argv[1...]. Returns true with the operands moved to the front of @argv, NULL after them
 * and their number in @argc. Returns false with the command's exit status in @status after printing
 * the help or an error.
 */
bool options_parse(const struct command_line *line, int *argc, char **argv, int *status);
/* Before parsing: replaces the word @bare where nothing follows it, or only another option. */
void options_supply_default(char **argv, const char *bare, const char *with_value);
/* Reports a mistake that parsing alone cannot see, and returns EXIT_USAGE. */
int options_usage_error(const struct command_line *line, struct error *error);

/* The answers to what every command can be asked. @topic is the word after the question, if any. */
typedef void options_formatter(const struct command_line *line, const char *topic,
			       struct strbuf *out);
/* For -h: every option, or with @topic those that mention it. */
options_formatter options_format_help;
/* For --list-opts: the long names on one line. */
options_formatter options_format_names;
/*
 * For OPTIONS_DESCRIBE, lines of fields between tabs: "usage FORM", "stop-at-operand", and
 * "option flag|other LETTER NAME ARGUMENT HELP", in which what an option lacks is empty.
 */
options_formatter options_format_description;
#define OPTIONS_DESCRIBE "--describe-opts"

/* While there is one, it gets the answer to OPTIONS_DESCRIBE, and nothing is printed. */
struct options_listener {
	void (*take)(void *context, const struct command_line *line);
	void *context;
};

/* Returns the one before, to be put back. */
struct options_listener options_listen(struct options_listener next);

/* Callbacks for common arguments. Repeating the option adds to the list. */
struct error *option_name_list(void *names, const char *argument); /* str_vec */
struct error *option_id_list(void *numbers, const char *argument); /* int_vec */
struct error *option_path(void *paths, const char *argument);	   /* str_vec; commas are kept */
