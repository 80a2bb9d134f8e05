#include "cmd/compare/suite-file.h"

#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"

enum key {
	KEY_OLD,
	KEY_NEW,
	KEY_COMMAND,
	KEY_PREPARE,
	KEY_THRESHOLD,
	NR_KEYS
};

static const char *const key_names[NR_KEYS] = { "old", "new", "command", "prepare", "threshold" };

/* perfconfig takes quotes, backslashes and comments out of a value, and a shell would not have. */
static struct error *refuse_ambiguity(const struct config_entry *entry, const char *text)
{
	const char *equals = memchr(text + entry->start, '=', entry->end - entry->start);
	const char *end = text + entry->end, *after = end + strspn(end, " \t");
	const char *value = equals ? text_skip_space(equals + 1) : end;
	bool is_quoted = *value == '"' && end[-1] == '"';
	/* After a command, only a # that stands apart and outside the shell's quotes is surely a
	 * comment. */
	char lost = *after == ';' || (*end == '#' && !is_quoted) ? *after : '\0';
	bool is_in_apostrophes = false;

	if (!equals || !*text_skip_space(entry->value))
		return error__new("it has no command");
	for (const char *at = value + is_quoted; at < end - is_quoted; at++) {
		is_in_apostrophes ^= *at == '\'';
		if (*at == '"' || (*at == '\\' && !strchr("\"\\\n", *++at)))
			lost = *at == '"' ? '"' : '\\';
	}
	if (!lost && !is_quoted && is_in_apostrophes && *after == '#')
		lost = '#';
	if (!lost)
		return NULL;
	return error__remedy(
		error__new("the %c would not reach the shell", lost),
		"put the whole command in double quotes, and inside them write \\\" and \\\\");
}

static struct error *take_entry(const struct config_entry *entry, const char *name,
				const char *text, const char *values[NR_KEYS],
				struct benchmark *benchmark)
{
	struct suggestion nearest = { .typed = name };

	for (enum key key = 0; key < NR_KEYS; key++) {
		suggestion__offer(&nearest, key_names[key]);
		if (!str_equal(name, key_names[key]))
			continue;
		if (values[key])
			return error__new("'%s' is given twice", name);
		values[key] = entry->value;
		return error__context(key == KEY_THRESHOLD ? option_threshold(&benchmark->threshold,
									      entry->value) :
							     refuse_ambiguity(entry, text),
				      "%s", name);
	}
	return suggestion__error(&nearest, "key",
				 "the keys are old, new, command, prepare and threshold");
}

static struct error *take_commands(struct benchmark *benchmark, const char *const values[NR_KEYS],
				   bool has_trees)
{
	if (values[KEY_COMMAND] && (values[KEY_OLD] || values[KEY_NEW]))
		return error__new("it has 'command' as well as 'old' or 'new'");
	if (values[KEY_COMMAND] && !has_trees)
		return error__remedy(error__new("one command would be compared with itself"),
				     "give --git, or 'old' and 'new'");
	for (enum side side = OLD; side < NR_SIDES; side++) {
		benchmark->commands[side] =
			values[KEY_COMMAND] ?: values[side == OLD ? KEY_OLD : KEY_NEW];
		benchmark->prepare[side] = values[KEY_PREPARE];
		if (!benchmark->commands[side])
			return error__new("it lacks '%s'",
					  has_trees && !values[KEY_OLD] && !values[KEY_NEW] ?
						  "command" :
						  side_name(side));
	}
	return NULL;
}

static struct error *check_name(const struct suite *suite, const char *name)
{
	/* It names a folder of kept runs. */
	if (*name == '.' || strchr(name, '/'))
		return error__new("a name cannot start with '.' or hold a '/'");
	vec_for_each(earlier, &suite->benchmarks) {
		if (strcasecmp(earlier->name, name) == 0)
			return error__new("there is an earlier one of that name");
	}
	return NULL;
}

struct error *suite__parse(struct suite *suite, const char *text, const char *path, bool has_trees)
{
	const struct config *config = &suite->config;
	size_t next = 0;

	TRY(config__parse(&suite->config, text, path));
	if (config->entries.len && config->entries.items->section == NO_ID)
		return error__new("%s: '%s' comes before any [name]", config->entries.items->origin,
				  config->entries.items->name);
	if (!config->sections.len || config->sections.len > MOST_BENCHMARKS)
		return error__new(
			"%s has %zu benchmarks; a suite has from 1 to %d, each under its [name]",
			path, config->sections.len, MOST_BENCHMARKS);
	for (u32 index = 0; index < config->sections.len; index++) {
		const struct config_section *section = &config->sections.items[index];
		struct benchmark benchmark = { .name = section->name };
		const char *values[NR_KEYS] = { 0 };

		for (; next < config->entries.len && config->entries.items[next].section == index;
		     next++) {
			const struct config_entry *entry = &config->entries.items[next];

			TRY(error__context(take_entry(entry,
						      entry->name + strlen(section->name) + 1, text,
						      values, &benchmark),
					   "%s", entry->origin));
		}
		TRY(error__context(check_name(suite, section->name) ?:
					   take_commands(&benchmark, values, has_trees),
				   "%s: [%s]", section->origin, section->name));
		vec_push(&suite->benchmarks, benchmark);
	}
	return NULL;
}

void suite__free(struct suite *suite)
{
	vec_free(&suite->benchmarks);
	config__free(&suite->config);
}
