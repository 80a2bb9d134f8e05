#include "cmd/record/command-programs.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/workload.h"
#include "cmd/record/command-words.h"

/* Those after them are some program's arguments. */
#define MOST_WORDS 64

static enum likelihood judge_word(const char *word, struct program_test test)
{
	autofree char *program = workload_find_program(word);

	if (program && test.is_program(program))
		return EVIDENT;
	if (str_equal(path_basename(word), "make") || str_ends_with(word, ".sh"))
		return POSSIBLE;
	return program && is_shell_script(program) ? POSSIBLE : UNLIKELY;
}

/* In any word, as after env or timeout. */
static enum likelihood judge_command(char *const *command, struct program_test test)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	enum likelihood best = UNLIKELY;

	command_words__add_typed(command, &words);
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
