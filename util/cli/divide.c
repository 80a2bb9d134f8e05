#include "cli/divide.h"

#include "base/text.h"
#include "cli/grammar.h"
#include "cli/lacking.h"
#include "cli/subcommand.h"

static const struct option *first_option(const struct grammar *grammar, const char *word)
{
	return word[1] == '-' ? grammar__long_option(grammar, word + 2, strcspn(word + 2, "=")) :
				grammar__short_option(grammar, word[1]);
}

static bool is_ours(const struct grammar *ours, const struct grammar *theirs, const char *word)
{
	const struct option *option = first_option(ours, word);

	/* A shortened name is ours only if the other command has no use for it. */
	return option && (word[1] != '-' || !option->long_name[strcspn(word + 2, "=")] ||
			  !first_option(theirs, word));
}

/* Such a word must be refused, since the other command may take it to mean something else. */
static bool is_lacking(const struct command_line *line, const char *word)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	autofree char *typed = xstrndup(word + 2, strcspn(word + 2, "="));

	lacking__list(line->name, LACKS_OPTION, &names);
	vec_for_each(name, &names) {
		bool has_letter = (*name)[1] == ',';

		if (word[1] == '-' ? str_equal(typed, *name + (has_letter ? 2 : 0)) :
				     has_letter && **name == word[1])
			return true;
	}
	return false;
}

bool options_parse_own(const struct command_line *line, const struct command *other, char **argv,
		       str_vec *left, int *status)
{
	__cleanup(grammar__free) struct grammar ours = { 0 };
	__cleanup(grammar__free) struct grammar theirs = { 0 };
	autovec str_vec own = { 0 };
	int argc;

	grammar__take(&ours, line);
	grammar__ask(&theirs, other, NULL);
	vec_push(&own, *argv++);
	for (; *argv && !str_equal(*argv, "--"); argv++) {
		bool is_option = (*argv)[0] == '-' && (*argv)[1];
		bool mine =
			is_option && (word_asks_for_help(*argv) || is_ours(&ours, &theirs, *argv) ||
				      is_lacking(line, *argv));
		str_vec *list = mine ? &own : left;

		if (!is_option && theirs.stop_at_operand)
			break;
		vec_push(list, *argv);
		if (is_option && argv[1] && grammar__awaited_option(mine ? &ours : &theirs, *argv))
			vec_push(list, *++argv);
	}
	for (argv += *argv && str_equal(*argv, "--"); *argv; argv++)
		vec_push(left, *argv);
	vec_push(left, NULL);
	argc = (int)own.len;
	vec_push(&own, NULL);
	return options_parse(line, &argc, own.items, status);
}
