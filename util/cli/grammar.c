#include "cli/grammar.h"

#include <ctype.h>

#include "base/text.h"

#define KEYWORD_LETTERS "abcdefghijklmnopqrstuvwxyz-"
#define OPTIONS_OF "<options of "

static bool is_keyword(const char *word)
{
	return islower((u8)word[0]) && !word[strspn(word, KEYWORD_LETTERS)];
}

/* A form is such as "kvm [<options>] {record|report} [<its options>]". */
static void parse_usage(struct grammar *grammar, char *form)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	const char *other = strstr(form, OPTIONS_OF);
	bool in_placeholder = false;

	if (other && !grammar->passes_options_to) {
		other += strlen(OPTIONS_OF);
		grammar->passes_options_to = xstrndup(other, strcspn(other, ">"));
	}
	grammar->takes_program |= strstr(form, "<command") != NULL;
	for (char *c = form; *c; c++) {
		in_placeholder = *c == '<' || (in_placeholder && *c != '>');
		if (in_placeholder)
			*c = '_';
	}
	text_split(form + strcspn(form, " "), " []{}()|", &words);
	vec_for_each(word, &words) {
		if (is_keyword(*word) && !str_vec__contains(&grammar->keywords, *word))
			vec_push(&grammar->keywords, xstrdup(*word));
	}
}

void grammar__take(void *target, const struct command_line *line)
{
	autofree char *forms = xstrdup(line->usage);
	struct grammar *grammar = target;

	for (char *rest = forms; rest;)
		parse_usage(grammar, strsep(&rest, "\n"));
	for (const struct option *option = line->options; option->help; option++)
		vec_push(&grammar->options, *option);
	grammar->stop_at_operand = line->stop_at_operand;
}

/* A command's table of options exists only while it runs. */
bool grammar__ask(struct grammar *grammar, const struct command *command, const char *subcommand)
{
	char *argv[] = { (char *)command->name, (char *)subcommand, NULL, NULL };
	struct options_listener outer =
		options_listen((struct options_listener){ grammar__take, grammar });
	int argc = subcommand ? 3 : 2, status;

	argv[argc - 1] = OPTIONS_DESCRIBE;
	status = command->run(argc, argv);
	options_listen(outer);
	return status == 0;
}

void grammar__inherit(struct grammar *grammar, const struct command *command)
{
	__cleanup(grammar__free) struct grammar inherited = { 0 };

	grammar__ask(&inherited, command, NULL);
	vec_for_each(option, &inherited.options) {
		const char *name = option->long_name;
		const struct option *own =
			name ? grammar__long_option(grammar, name, strlen(name)) :
			       grammar__short_option(grammar, option->short_name);

		if (!own || (name && !str_equal(own->long_name, name)))
			vec_push(&grammar->options, *option);
	}
}

const struct option *grammar__short_option(const struct grammar *grammar, char letter)
{
	vec_for_each(option, &grammar->options) {
		if (option->short_name == letter)
			return option;
	}
	return NULL;
}

const struct option *grammar__long_option(const struct grammar *grammar, const char *name,
					  size_t length)
{
	const struct option *found = NULL;
	size_t prefixed = 0;

	vec_for_each(option, &grammar->options) {
		if (!option->long_name || strncmp(option->long_name, name, length) != 0)
			continue;
		if (!option->long_name[length])
			return option;
		found = option;
		prefixed++;
	}
	return prefixed == 1 ? found : NULL;
}

const struct option *grammar__option_with_value(const struct grammar *grammar, const char *word,
						const char **value)
{
	const struct option *option;

	*value = NULL;
	if (word[1] == '-') {
		const char *equals = strchrnul(word, '=');

		option = grammar__long_option(grammar, word + 2, (size_t)(equals - word - 2));
		if (*equals)
			*value = equals + 1;
		return option && option->argument_name ? option : NULL;
	}
	for (const char *letter = word + 1; *letter; letter++) {
		option = grammar__short_option(grammar, *letter);
		if (option && option->argument_name) {
			*value = letter[1] ? letter + 1 : NULL;
			return option;
		}
	}
	return NULL;
}

const struct option *grammar__awaited_option(const struct grammar *grammar, const char *word)
{
	const char *value;
	const struct option *option = grammar__option_with_value(grammar, word, &value);

	return option && !value && !option__has_optional_argument(option) ? option : NULL;
}

void grammar__free(struct grammar *grammar)
{
	vec_free(&grammar->options);
	str_vec__free(&grammar->keywords);
	free(grammar->passes_options_to);
}
