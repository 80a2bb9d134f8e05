#include "cli/subcommand.h"

#include "base/suggest.h"
#include "base/text.h"
#include "cli/lacking.h"
#include "cli/options.h"

#define SHORTEST_ABBREVIATION 3

static bool abbreviates(const char *typed, const char *name)
{
	return strlen(typed) >= SHORTEST_ABBREVIATION && str_starts_with(name, typed);
}

struct error *subcommand__find(const struct subcommand_names *names, const char *typed,
			       size_t *index)
{
	__cleanup(str_vec__free) str_vec lacking = { 0 };
	struct suggestion nearest = { .typed = typed };
	STRBUF(choice);
	__cleanup(str_vec__free) str_vec known = text_pieces(names->known, " ");

	lacking__list(names->command, LACKS_SUBCOMMAND, &lacking);
	for (size_t i = 0; i < known.len; i++)
		strbuf__addf(&choice, "%s%s",
			     !i		       ? "give " :
			     i + 1 < known.len ? ", " :
						 " or ",
			     known.items[i]);
	if (!typed)
		return error__remedy(error__new("no subcommand is given"), "%s",
				     strbuf__str(&choice));
	for (*index = 0; *index < known.len; ++*index) {
		if (abbreviates(typed, known.items[*index]))
			return NULL;
		suggestion__offer(&nearest, known.items[*index]);
	}
	vec_for_each(name, &lacking) {
		if (abbreviates(typed, *name))
			return lacking__refuse(names->command, LACKS_SUBCOMMAND, *name);
	}
	return suggestion__error(&nearest, "subcommand", strbuf__str(&choice));
}

bool word_asks_for_help(const char *word)
{
	return word && str_is_among(word, "-h --help --list-opts " OPTIONS_DESCRIBE);
}

void words__add_option(str_vec *words, const char *name, const char *value)
{
	if (name && value)
		vec_push(words, xasprintf("--%s=%s", name, value));
}

void words__add_flag(str_vec *words, const char *name, int times)
{
	for (int i = 0; i < times; i++)
		vec_push(words, xasprintf("--%s", name));
}

int command__run_with(const struct command *command, const str_vec *words, char **rest)
{
	autofree char *name = xstrdup(command->name);
	/* Parsing rearranges the list, so the command gets a copy of it. */
	autovec str_vec argv = { 0 };

	vec_push(&argv, name);
	vec_append(&argv, words->items, words->len);
	for (; *rest; rest++)
		vec_push(&argv, *rest);
	vec_push(&argv, NULL);
	return command->run((int)argv.len - 1, argv.items);
}
