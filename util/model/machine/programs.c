#include "model/machine/programs.h"

#include "base/file.h"
#include "base/text.h"
#include "format/abi/record.h"

#define MOST_FILES_IN_A_TITLE 3

static void add_quoted(struct strbuf *out, const char *word)
{
	bool is_plain = *word && !strpbrk(word, " '\"\\$`&|;<>()*?[]{}#~!");

	strbuf__add_str(out, is_plain ? "" : "'");
	for (; *word; word++) {
		if (*word == '\'')
			strbuf__add_str(out, "'\\''");
		else
			strbuf__add_char(out, *word);
	}
	strbuf__add_str(out, is_plain ? "" : "'");
}

static const char *keep_printable(struct program_table *table, const struct strbuf *text)
{
	autofree char *printable = text_printable(strbuf__str(text));

	return intern__bytes(&table->texts, intern__add_str(&table->texts, printable));
}

void programs__describe(struct program_table *table, program_id id, const char *comm,
			const char *lines)
{
	__cleanup(intern__free) struct intern_table names = { 0 };
	autofree char *copy = xstrdup(lines);
	char *rest = copy, *line;
	STRBUF(arguments);
	STRBUF(title);

	/* A script is both the command and its interpreter's input. */
	intern__add_str(&names, comm);
	while ((line = strsep(&rest, "\n")) && *line) {
		strbuf__add_str(&arguments, arguments.len ? " " : "");
		add_quoted(&arguments, line + 1);
		if (*line == ARGUMENT_IS_INPUT_FILE)
			intern__add_str(&names, path_basename(line + 1));
	}
	for (u32 i = 0; i < MIN(intern__count(&names), MOST_FILES_IN_A_TITLE + 1); i++)
		strbuf__addf(&title, "%s%s", i ? " " : "", (const char *)intern__bytes(&names, i));
	if (intern__count(&names) > MOST_FILES_IN_A_TITLE + 1)
		strbuf__addf(&title, " +%zu", intern__count(&names) - MOST_FILES_IN_A_TITLE - 1);
	hashmap__put(&table->described_by_id, id, 0, (u32)table->described.len);
	vec_push(&table->described,
		 { keep_printable(table, &arguments), keep_printable(table, &title) });
}

struct program programs__find(const struct program_table *table, program_id id)
{
	u32 index = hashmap__get(&table->described_by_id, id, 0);

	return index == NO_ID ? (struct program){ 0 } : table->described.items[index];
}

void programs__free(struct program_table *table)
{
	vec_free(&table->described);
	hashmap__free(&table->described_by_id);
	intern__free(&table->texts);
}
