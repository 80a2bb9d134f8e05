#include "cli/options.h"

#include <limits.h>

#include "base/number.h"
#include "base/output.h"
#include "base/suggest.h"
#include "base/text-file.h"
#include "base/text.h"
#include "cli/lacking.h"

struct parser {
	const struct command_line *line;
	/* The command's options, then the lacking ones, which have their name as a target. */
	VEC(struct option) known;
	str_vec lacking;
	char **rest;		     /* the arguments not yet read */
	options_formatter *question; /* what was asked for in place of a run, or NULL */
};

static const struct {
	const char *option;
	options_formatter *answer;
} questions[] = {
	{ "--help", options_format_help },
	{ "--list-opts", options_format_names },
	{ OPTIONS_DESCRIBE, options_format_description },
};

static struct options_listener listener;

struct long_match {
	const struct option *option;
	bool negated;
};

static bool is_supported(const struct option *option)
{
	return option->help != NULL;
}

static bool needs_argument(const struct option *option)
{
	return option->argument_name && !option__has_optional_argument(option);
}

static bool is_negatable(const struct option *option)
{
	return option->type <= OPTION_STRING;
}

static void collect_options(struct parser *parser)
{
	for (const struct option *option = parser->line->options; option->help; option++)
		vec_push(&parser->known, *option);
	lacking__list(parser->line->name, LACKS_OPTION, &parser->lacking);
	vec_for_each(name, &parser->lacking) {
		struct option option = { .long_name = *name, .target = *name };

		if ((*name)[1] == ',') {
			option.short_name = **name;
			option.long_name = *name + 2;
		}
		vec_push(&parser->known, option);
	}
}

static char *spelling(const struct option *option)
{
	if (option->short_name && option->long_name)
		return xasprintf("-%c/--%s", option->short_name, option->long_name);
	if (option->long_name)
		return xasprintf("--%s", option->long_name);
	return xasprintf("-%c", option->short_name);
}

static struct error *store_number(const struct option *option, const char *argument)
{
	s64 smallest = option->type == OPTION_INT ? INT_MIN : 0;
	s64 largest = option->type == OPTION_INT ? INT_MAX : UINT32_MAX;
	s64 value;

	if (option->type == OPTION_U64 && parse_u64(argument, option->target))
		return NULL;
	if (!parse_s64(argument, &value))
		return error__new("'%s' is not a whole number", argument);
	if (value < smallest || value > largest)
		return error__new("%s is out of range", argument);
	if (option->type == OPTION_INT)
		*(int *)option->target = (int)value;
	else
		*(u32 *)option->target = (u32)value;
	return NULL;
}

static struct error *store(const struct option *option, const char *argument, bool negated)
{
	switch (option->type) {
	case OPTION_FLAG:
		*(bool *)option->target = !negated;
		return NULL;
	case OPTION_TRISTATE:
		*(enum tristate *)option->target = negated ? TRISTATE_NO : TRISTATE_YES;
		return NULL;
	case OPTION_COUNT:
		*(int *)option->target = negated ? 0 : *(int *)option->target + 1;
		return NULL;
	case OPTION_STRING:
		*(const char **)option->target = negated ? NULL : (argument ? argument : "");
		return NULL;
	case OPTION_CALLBACK:
		return option->callback(option->target, argument);
	default:
		return store_number(option, argument ? argument : "");
	}
}

/*
 * Of an option that is given twice the last counts, so that it can override a default. But these
 * choose the data, and whoever gives two of them expects both. The first may have stood before a
 * subcommand, so it is found in the target, which must not hold a default.
 */
static struct error *check_single_choice(const struct option *option, const char *argument)
{
	const char *earlier;

	if (option->type != OPTION_STRING || !option->long_name || !argument ||
	    !str_is_among(option->long_name,
			  "input missing event time cpu uid symbol symbol-filter"))
		return NULL;
	earlier = *(const char **)option->target;
	if (!earlier || str_equal(earlier, argument))
		return NULL;
	if (!str_equal(option->long_name, "input"))
		return error__new("it is given as both '%s' and '%s', and takes one value", earlier,
				  argument);
	return error__new("this command reads one recording, not both %s and %s", earlier,
			  argument);
}

/* @attached is the argument that came in the same word, if any. */
static struct error *apply(struct parser *parser, const struct option *option, const char *attached,
			   bool negated)
{
	autofree char *name = spelling(option);
	const char *argument = attached;

	if (!is_supported(option))
		return lacking__refuse(parser->line->name, LACKS_OPTION, option->target);
	if (attached && (negated || !option->argument_name))
		return error__new("option %s takes no value", name);
	if (!attached && !negated && needs_argument(option)) {
		argument = *parser->rest;
		if (!argument)
			return error__new("option %s needs a value", name);
		parser->rest++;
	}
	TRY(error__context(check_single_choice(option, argument), "%s", name));
	return error__context(store(option, argument, negated), "%s", name);
}

static struct error *parse_short(struct parser *parser, const char *word)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct option *found = NULL;

		vec_for_each(option, &parser->known) {
			if (!found && option->short_name == *letter)
				found = option;
		}
		if (!found && *letter == 'h') {
			parser->question = options_format_help;
			return NULL;
		}
		if (!found)
			return error__new("unknown option '-%c'%s%s", *letter,
					  word[2] ? " in " : "", word[2] ? word : "");
		if (found->argument_name && letter[1]) {
			bool skip_equals = letter[1] == '=' && !needs_argument(found);

			return apply(parser, found, letter + 1 + skip_equals, false);
		}
		TRY(apply(parser, found, NULL, false));
	}
	return NULL;
}

/* Writes "--NAME", or with @negated its opposite: --no-NAME, or --X for an option called no-X. */
static bool long_spelling(const struct option *option, bool negated, struct strbuf *out)
{
	const char *positive;

	if (!option->long_name)
		return false;
	positive = str_after(option->long_name, "no-");
	strbuf__clear(out);
	strbuf__add_str(out, negated && !positive ? "--no-" : "--");
	strbuf__add_str(out, negated && positive ? positive : option->long_name);
	return true;
}

static struct error *find_long(const struct parser *parser, const char *typed,
			       struct long_match *match)
{
	struct suggestion nearest = { .typed = typed };
	STRBUF(candidates);
	STRBUF(name);
	size_t prefixed = 0;

	for (int negated = 0; negated <= 1; negated++) {
		vec_for_each(option, &parser->known) {
			if (!long_spelling(option, negated, &name))
				continue;
			/* Upstream negates any option, so that spelling is known, if only to be
			 * refused. */
			if (negated && !is_negatable(option)) {
				if (!str_equal(name.data, typed))
					continue;
				return error__new(
					"option --%s has no opposite: %s is not supported",
					option->long_name, typed);
			}
			if (str_starts_with(name.data, typed)) {
				*match = (struct long_match){ option, negated };
				if (str_equal(name.data, typed))
					return NULL;
				strbuf__addf(&candidates, "%s%s", prefixed++ ? ", " : "",
					     name.data);
			}
			if (is_supported(option))
				suggestion__offer(&nearest, name.data);
		}
	}
	if (prefixed > 1)
		return error__new("option '%s' is ambiguous: it could be %s", typed,
				  candidates.data);
	if (prefixed)
		return NULL;
	return nearest.best[0] ? suggestion__error(&nearest, "option", "") :
				 error__new("unknown option '%s'", typed);
}

static struct error *parse_long(struct parser *parser, const char *word)
{
	const char *equals = strchrnul(word, '=');
	autofree char *typed = xstrndup(word, (size_t)(equals - word));
	struct long_match match = { 0 };

	/* Upstream also spells the opposite of --no-X as --no-no-X. */
	if (str_starts_with(typed, "--no-no-")) {
		autofree char *doubled = typed;

		typed = xasprintf("--%s", doubled + strlen("--no-no-"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		if (str_equal(typed, questions[i].option)) {
			parser->question = questions[i].answer;
			return NULL;
		}
	}
	TRY(find_long(parser, typed, &match));
	return apply(parser, match.option, *equals ? equals + 1 : NULL, match.negated);
}

static struct error *parse_words(struct parser *parser, int *argc, char **argv)
{
	bool options_ended = false;

	*argc = 0;
	while (*parser->rest && !parser->question) {
		char *word = *parser->rest++;

		if (options_ended || word[0] != '-' || !word[1]) {
			argv[(*argc)++] = word;
			options_ended |= parser->line->stop_at_operand;
		} else if (str_equal(word, "--")) {
			options_ended = true;
		} else {
			TRY(word[1] == '-' ? parse_long(parser, word) : parse_short(parser, word));
		}
	}
	argv[*argc] = NULL;
	return NULL;
}

bool options_parse(const struct command_line *line, int *argc, char **argv, int *status)
{
	struct parser parser = { .line = line, .rest = argv + 1 };
	struct error *error;

	collect_options(&parser);
	error = parse_words(&parser, argc, argv);
	vec_free(&parser.known);
	str_vec__free(&parser.lacking);
	if (error) {
		*status = options_usage_error(line, error);
		return false;
	}
	if (parser.question == options_format_description && listener.take) {
		listener.take(listener.context, line);
		*status = 0;
	} else if (parser.question) {
		struct output out = { .fd = STDOUT_FILENO };

		parser.question(line, *parser.rest, &out.text);
		*status = error__report(output__finish(&out), EXIT_FAILED);
	}
	return !parser.question;
}

struct options_listener options_listen(struct options_listener next)
{
	struct options_listener before = listener;

	listener = next;
	return before;
}

int options_usage_error(const struct command_line *line, struct error *error)
{
	if (!error->remedy)
		error = error__remedy(error, "see 'perf %s -h'", *line->name ? line->name : "help");
	return error__report(error, EXIT_USAGE);
}

struct error *option_name_list(void *names, const char *argument)
{
	return text_parse_name_list(argument, names);
}

struct error *option_id_list(void *numbers, const char *argument)
{
	return parse_int_list(argument, INT_MAX, numbers);
}

void options_supply_default(char **argv, const char *bare, const char *with_value)
{
	for (; *argv && !str_equal(*argv, "--"); argv++) {
		if (str_equal(*argv, bare) && (!argv[1] || argv[1][0] == '-'))
			*argv = (char *)with_value;
	}
}

struct error *option_path(void *paths, const char *argument)
{
	vec_push((str_vec *)paths, xstrdup(argument));
	return NULL;
}
