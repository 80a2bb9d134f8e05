/* Runs a recording through the commands that read one. Start it beside a folder named "empty". */
#include "base/command.h"
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
};

static const char *const command_lines[] = {
	"report --symfs empty",
	"report --symfs empty --header -I -n --no-children -g fractal,0,callee --samples-of both",
	"report --symfs empty -s pid,cpu,parent,dso,sym -g folded --group --no-branch-stack",
	"report --symfs empty --hierarchy --time 1.000003,",
	"report --symfs empty --mem-mode --json",
	"report --symfs empty -D",
	"script --symfs empty --header --show-mmap-events --show-task-events --show-lost-events",
	"script --symfs empty --json",
	"script --symfs empty -F +brstack,+addr,+uregs,+data_src,+weight",
	"evlist -v",
	"buildid-list",
	"data repair -o /dev/null",
};

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	autovec str_vec argv = { 0 };

	if (!size)
		return 0;
	text_split(command_lines[bytes[size - 1] % ARRAY_SIZE(command_lines)], " ", &words);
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
