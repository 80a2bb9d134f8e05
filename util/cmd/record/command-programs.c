#include "cmd/record/command-programs.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "capture/workload.h"

/* Those after them are some program's arguments. */
#define MOST_WORDS 64
#define AROUND_WORDS " \t\n;&|()`'\""
#define SHELLS "sh bash dash ksh zsh"

void script_interpreter_words(const char *path, str_vec *words)
{
	autoclose int fd = file_open_regular(path, NULL);
	char start[256] = "";

	if (fd < 0 || read(fd, start, sizeof(start) - 1) < 0)
		return;
	start[strcspn(start, "\n")] = '\0';
	if (str_starts_with(start, "#!"))
		text_split(start, "/ \t", words);
}

static bool is_shell_script(const char *path)
{
	__cleanup(str_vec__free) str_vec words = { 0 };

	script_interpreter_words(path, &words);
	vec_for_each(word, &words) {
		if (str_is_among(*word, SHELLS))
			return true;
	}
	return false;
}

static enum likelihood judge_word(const char *word, struct program_test test)
{
	autofree char *program = workload_find_program(word);

	if (program && test.is_program(program))
		return EVIDENT;
	if (str_equal(path_basename(word), "make") || str_ends_with(word, ".sh"))
		return POSSIBLE;
	return program && is_shell_script(program) ? POSSIBLE : UNLIKELY;
}

/* In any word, as after env or timeout, or within the text that a shell is given. */
static enum likelihood judge_command(char *const *command, struct program_test test)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	enum likelihood best = UNLIKELY;

	for (; command && *command && words.len < MOST_WORDS; command++)
		text_split(*command, AROUND_WORDS, &words);
	for (size_t i = 0; i < MIN(words.len, MOST_WORDS) && best != EVIDENT; i++) {
		enum likelihood found = judge_word(words.items[i], test);

		best = MAX(best, found);
	}
	return best;
}

static bool any_passes(const int_vec *tasks, struct program_test test)
{
	vec_for_each(task, tasks) {
		if (test.is_process(*task))
			return true;
	}
	return false;
}

enum likelihood target__runs(const struct target *target, char *const *command,
			     struct program_test test)
{
	if (target__is_workload(target))
		return judge_command(command, test);
	if (any_passes(&target->pids, test) || any_passes(&target->tids, test))
		return EVIDENT;
	return target__is_cpu_wide(target) || target->user || target->children == TRISTATE_YES ?
		       POSSIBLE :
		       UNLIKELY;
}
