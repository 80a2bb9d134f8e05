#include "cmd/record/command-words.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "capture/workload.h"

#define AROUND_WORDS " \t\n;&|()`'\""
#define SHELLS "sh bash dash ksh zsh"
#define PACKAGE_MANAGERS "npm npx pnpm yarn"
#define LONGEST_FIRST_LINE 255
/* These keep the start of a recording quick. */
#define LONGEST_SCRIPT (64 << 10)
#define MOST_FILES 64

/* Of a regular file; of anything else, nothing. */
static void read_start(const char *path, size_t most, struct strbuf *text)
{
	autoclose int fd = file_open_regular(path, NULL);
	char *room = strbuf__reserve(text, most);
	ssize_t size = fd < 0 ? 0 : read(fd, room, most);

	strbuf__set_len(text, (size_t)MAX(size, 0));
}

void script__add_interpreter(const char *path, const char *separators, str_vec *words)
{
	STRBUF(start);

	read_start(path, LONGEST_FIRST_LINE, &start);
	start.data[strcspn(start.data, "\n")] = '\0';
	if (str_starts_with(start.data, "#!"))
		text_split(start.data + 2, separators, words);
}

bool is_shell_script(const char *path)
{
	__cleanup(str_vec__free) str_vec words = { 0 };

	script__add_interpreter(path, "/ \t", &words);
	vec_for_each(word, &words) {
		if (str_is_among(*word, SHELLS))
			return true;
	}
	return false;
}

static void add_lines_with(const char *part, const char *path, str_vec *words)
{
	bool is_continued = false;
	STRBUF(text);

	read_start(path, LONGEST_SCRIPT, &text);
	for (char *rest = text.data, *line; (line = text_next_line(&rest));) {
		if (!is_continued && (*line == '#' || !strstr(line, part)))
			continue;
		is_continued = str_ends_with(line, "\\");
		text_split(line, AROUND_WORDS, words);
	}
}

static void add_script(const char *path, str_vec *words)
{
	add_lines_with("", path, words);
}

void script__add_successors(const char *path, str_vec *words)
{
	__cleanup(str_vec__free) str_vec found = { 0 };
	bool is_after_exec = false;

	if (is_shell_script(path))
		add_lines_with("exec", path, &found);
	vec_for_each(word, &found) {
		const char *by_default = strstr(*word, ":-");

		/* As in ${PYTHON:-python3}. */
		if (is_after_exec)
			text_split(by_default ? by_default + 2 : *word, "}", words);
		is_after_exec |= str_equal(*word, "exec");
	}
}

/* A word may name the command's input, such as trace_pipe, which reading would use up. */
static void follow(const char *word, str_vec *words)
{
	autofree char *program = workload_find_program(word);

	if (str_equal(path_basename(word), "make"))
		add_script("Makefile", words);
	else if (str_is_among(path_basename(word), PACKAGE_MANAGERS))
		add_script("package.json", words);
	else if (str_ends_with(word, ".sh") || (program && is_shell_script(program)))
		add_script(program ?: word, words);
	else if (program)
		script__add_interpreter(program, AROUND_WORDS, words);
}

/* A script has too many words to look for each on the PATH. */
static bool may_lead_on(const char *word)
{
	return strchr(word, '/') || str_ends_with(word, ".sh") ||
	       str_is_among(word, "make " PACKAGE_MANAGERS);
}

void command_words__add_typed(char *const *command, str_vec *words)
{
	for (; command && *command; command++)
		text_split(*command, AROUND_WORDS, words);
}

void command_words__gather(char *const *command, str_vec *words)
{
	__cleanup(str_vec__free) str_vec followed = { 0 };
	size_t typed;

	command_words__add_typed(command, words);
	typed = words->len;
	for (size_t i = 0; i < words->len && followed.len < MOST_FILES; i++) {
		const char *word = words->items[i];

		if ((i < typed || may_lead_on(word)) && !str_vec__contains(&followed, word)) {
			vec_push(&followed, xstrdup(word));
			follow(word, words);
		}
	}
}
