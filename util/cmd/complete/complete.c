/* Walks a half-typed line. None of its words reaches a command, so nothing runs by mistake. */
#include "cmd/complete/complete.h"

#include "base/output.h"
#include "base/text.h"
#include "cli/grammar.h"
#include "cli/manual.h"
#include "cmd/complete/offer.h"

enum place {
	BEFORE_COMMAND,
	IN_HELP,
	IN_COMMAND,
	IN_PROGRAM,
	IN_UNKNOWN_COMMAND,
};

struct walk {
	const struct command *const *commands;
	const struct command *command;
	struct grammar grammar;
	enum place place;
	bool options_ended, has_operand;
	const struct option *awaited; /* the option whose value is the next word */
	size_t program_start;
};

static bool is_option(const struct walk *walk, const char *word)
{
	return word[0] == '-' && !walk->options_ended;
}

static void enter(struct walk *walk, const char *subcommand)
{
	struct grammar inner = { 0 };
	bool answered = walk->command && grammar__ask(&inner, walk->command, subcommand);
	const struct command *other =
		inner.passes_options_to ? command_find(walk->commands, inner.passes_options_to) :
					  NULL;

	if (other)
		grammar__inherit(&inner, other);
	grammar__free(&walk->grammar);
	walk->grammar = inner;
	walk->place = answered ? IN_COMMAND : IN_UNKNOWN_COMMAND;
	walk->options_ended = false;
}

static void pass_operand(struct walk *walk, const char *word, size_t index)
{
	bool is_first = !walk->has_operand;

	if (walk->place == BEFORE_COMMAND && str_equal(word, "help")) {
		walk->place = IN_HELP;
		return;
	}
	if (walk->place == BEFORE_COMMAND) {
		walk->command = command_find(walk->commands, word);
		enter(walk, NULL);
		return;
	}
	walk->has_operand = true;
	if (is_first && !walk->options_ended && str_vec__contains(&walk->grammar.keywords, word)) {
		enter(walk, word);
	} else if (walk->grammar.takes_program &&
		   (walk->grammar.stop_at_operand || walk->options_ended)) {
		walk->place = IN_PROGRAM;
		walk->program_start = index;
	}
}

static void pass_word(struct walk *walk, const char *word, size_t index)
{
	if (walk->awaited)
		walk->awaited = NULL;
	else if (!is_option(walk, word) || !word[1])
		pass_operand(walk, word, index);
	else if (str_equal(word, "--"))
		walk->options_ended = true;
	else
		walk->awaited = grammar__awaited_option(&walk->grammar, word);
}

static void offer_option(struct offer *offer, const struct option *option)
{
	autofree char *name = option->long_name ? xasprintf("--%s", option->long_name) :
						  xasprintf("-%c", option->short_name);

	offer__add(offer, name, option->help);
	/* Every flag has an opposite, which would double the list if it were shown unasked. */
	if (str_starts_with(offer->stem, "--no-") && option->type <= OPTION_TRISTATE &&
	    option->long_name && !str_starts_with(name, "--no-")) {
		autofree char *opposite = xasprintf("--no-%s", option->long_name);

		offer__add(offer, opposite, NULL);
	}
}

static void offer_options(struct offer *offer, const struct grammar *grammar)
{
	const char *value;
	const struct option *valued = grammar__option_with_value(grammar, offer->stem, &value);

	if (valued && value) {
		offer->stem = value;
		offer__add_values(offer, valued);
		return;
	}
	vec_for_each(option, &grammar->options)
		offer_option(offer, option);
}

static void offer_commands(struct offer *offer, const struct walk *walk)
{
	__cleanup(str_vec__free) str_vec topics = { 0 };

	for (const struct command *const *command = walk->commands; *command; command++)
		offer__add(offer, (*command)->name, (*command)->summary);
	if (walk->place == IN_HELP)
		manual_list(&topics);
	else
		offer__add(offer, "help", "Show a manual page");
	vec_for_each(topic, &topics) {
		if (!command_find(walk->commands, *topic))
			offer__add(offer, *topic, NULL);
	}
}

static void offer_operands(struct offer *offer, struct walk *walk, size_t index)
{
	const struct grammar *grammar = &walk->grammar;

	if (!walk->has_operand && !walk->options_ended)
		offer__add_all(offer, &grammar->keywords);
	if (offer->lines.len)
		return;
	if (grammar->takes_program && (grammar->stop_at_operand || walk->options_ended)) {
		offer->kind = OFFER_PROGRAM;
		walk->program_start = index;
	} else {
		offer->kind = OFFER_FILES;
	}
}

static void offer_last_word(struct offer *offer, struct walk *walk, size_t index)
{
	if (walk->place == IN_PROGRAM)
		offer->kind = OFFER_PROGRAM;
	else if (walk->awaited)
		offer__add_values(offer, walk->awaited);
	else if (is_option(walk, offer->stem))
		offer_options(offer, &walk->grammar);
	else if (walk->place == BEFORE_COMMAND || walk->place == IN_HELP)
		offer_commands(offer, walk);
	else
		offer_operands(offer, walk, index);
}

struct error *complete_words(const struct command_line *global,
			     const struct command *const *commands, char **words)
{
	static const char *const kind_names[] = {
		[OFFER_WORDS] = "words", [OFFER_FILES] = "files",     [OFFER_FOLDERS] = "folders",
		[OFFER_USERS] = "users", [OFFER_PROGRAM] = "program",
	};
	struct walk walk = { .commands = commands };
	struct output out = { .fd = STDOUT_FILENO };
	struct offer offer = { 0 };
	const char *typed;
	size_t last = 0;

	grammar__take(&walk.grammar, global);
	for (; words[last] && words[last + 1]; last++) {
		if (walk.place != IN_PROGRAM)
			pass_word(&walk, words[last], last);
	}
	offer.stem = typed = words[last] ? words[last] : "";
	offer_last_word(&offer, &walk, last);

	strbuf__addf(&out.text, "%s\t", kind_names[offer.kind]);
	if (offer.kind == OFFER_PROGRAM)
		strbuf__addf(&out.text, "%zu", walk.program_start + 1);
	else
		strbuf__add(&out.text, typed, (size_t)(offer.stem - typed));
	strbuf__addf(&out.text, "\n%s", strbuf__str(&offer.lines));
	strbuf__free(&offer.lines);
	grammar__free(&walk.grammar);
	return output__finish(&out);
}
