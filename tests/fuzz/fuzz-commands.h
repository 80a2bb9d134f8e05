/* For targets that run whole commands. Start them beside a folder named "empty". */
#pragma once

#include "base/text.h"
#include "cli/command.h"
#include "tests/fuzz/fuzz.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
};

/* Runs one of the @count lines with the input as its --input. */
static inline int fuzz_commands(const char *const *lines, size_t count, const u8 *bytes,
				size_t size)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	autovec str_vec argv = { 0 };

	if (!size)
		return 0;
	text_split(lines[bytes[size - 1] % count], " ", &words);
	vec_push(&words, xasprintf("--input=%s", fuzz_input_file(bytes, size - 1)));
	/* Commands rearrange their arguments. */
	vec_for_each(word, &words)
		vec_push(&argv, *word);
	vec_push(&argv, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (str_equal(commands[i]->name, words.items[0]))
			commands[i]->run((int)words.len, argv.items);
	}
	return 0;
}
