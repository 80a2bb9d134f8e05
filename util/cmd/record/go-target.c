#include "cmd/record/go-target.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/go/locate.h"
#include "binary/symbol/elf-file.h"
#include "capture/workload.h"

/* Those after them are some program's arguments. */
#define MOST_WORDS 64
#define AROUND_WORDS " \t\n;&|()`'\""
#define SHELLS "sh bash dash ksh zsh"

static bool is_go_program(const char *path)
{
	autoelf struct elf_file *file = elf_file__open(path);
	autofree struct go_table *table = NULL;

	if (file)
		error__free(go_table__locate(file->elf, &table));
	return table != NULL;
}

static bool is_shell_script(const char *path)
{
	autoclose int fd = file_open_regular(path, NULL);
	__cleanup(str_vec__free) str_vec words = { 0 };
	char start[128] = "";

	if (fd < 0 || read(fd, start, sizeof(start) - 1) < 0)
		return false;
	start[strcspn(start, "\n")] = '\0';
	if (str_starts_with(start, "#!"))
		text_split(start, "/ \t", &words);
	vec_for_each(word, &words) {
		if (str_is_among(*word, SHELLS))
			return true;
	}
	return false;
}

/* What a script or a Makefile starts cannot be seen. */
static bool may_name_go(const char *word)
{
	autofree char *program = workload_find_program(word);

	return str_equal(path_basename(word), "make") || str_ends_with(word, ".sh") ||
	       (program && (is_shell_script(program) || is_go_program(program)));
}

/* In any word, as after env or timeout, or within the text that a shell is given. */
static bool command_may_run_go(char *const *command)
{
	__cleanup(str_vec__free) str_vec words = { 0 };

	for (; command && *command && words.len < MOST_WORDS; command++)
		text_split(*command, AROUND_WORDS, &words);
	for (size_t i = 0; i < MIN(words.len, MOST_WORDS); i++) {
		if (may_name_go(words.items[i]))
			return true;
	}
	return false;
}

static bool any_is_go(const int_vec *tasks)
{
	vec_for_each(task, tasks) {
		autofree char *program = xasprintf("/proc/%d/exe", *task);

		if (is_go_program(program))
			return true;
	}
	return false;
}

bool target__may_run_go(const struct target *target, char *const *command)
{
	if (target__is_workload(target))
		return command_may_run_go(command);
	return target__is_cpu_wide(target) || target->user || target->children == TRISTATE_YES ||
	       any_is_go(&target->pids) || any_is_go(&target->tids);
}
