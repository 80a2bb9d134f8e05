#include "cli/config.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text-file.h"
#include "base/text.h"

struct config_parser {
	const char *first;
	char *rest;
	const char *value_end;
	u32 line;
	struct strbuf section;
};

static bool starts_comment(char c)
{
	return c == '#' || c == ';';
}

static char unescape(char c)
{
	return c == 'n' ? '\n' : c == 't' ? '\t' : c == 'b' ? '\b' : c;
}

static struct error *parse_value(struct config_parser *parser, const char *text,
				 struct strbuf *value)
{
	bool quoted = false;
	size_t kept = 0; /* the length without trailing, unquoted blanks */

	while (text && *text && (quoted || !starts_comment(*text))) {
		char c = *text++;

		if (c == '\\' && !*text) {
			text = text_next_line(&parser->rest);
			parser->line++;
			continue;
		}
		if (c == '"')
			quoted = !quoted;
		else if (c == '\\')
			strbuf__add_char(value, unescape(*text++));
		else
			strbuf__add_char(value, c);
		if (quoted || !is_blank(c)) {
			kept = value->len;
			parser->value_end = text;
		}
	}
	strbuf__set_len(value, kept);
	return quoted ? error__new("a quote is not closed") : NULL;
}

/* Reads "[section]" or "[section "subsection"]", and moves @text past it. */
static struct error *parse_section(struct config_parser *parser, const char **text)
{
	const char *name = text_skip_space(*text + 1);
	const char *end = strchr(name, ']');
	size_t length = strspn(name, CONFIG_NAME_CHARACTERS);
	const char *more = text_skip_space(name + length);

	if (!end || !length || (more != end && *more != '"'))
		return error__new(
			"expected a section such as [name], of letters, digits, '-', '_' and '.'");
	strbuf__clear(&parser->section);
	strbuf__add(&parser->section, name, length);
	if (more != end)
		strbuf__addf(&parser->section, ".%.*s", (int)strcspn(more + 1, "\"]"), more + 1);
	*text = text_skip_space(end + 1);
	return NULL;
}

static struct error *parse_line(struct config_parser *parser, const char *text, const char *path,
				struct config *config)
{
	struct config_entry entry;
	const char *after_name;
	STRBUF(value);
	size_t length;

	if (*text == '[') {
		TRY(parse_section(parser, &text));
		vec_push(&config->sections,
			 { xstrdup(parser->section.data), xasprintf("%s:%u", path, parser->line) });
	}
	if (!*text || starts_comment(*text))
		return NULL;
	length = strspn(text, CONFIG_NAME_CHARACTERS);
	after_name = text_skip_space(text + length);
	parser->value_end = *after_name == '=' ? after_name + 1 : text + length;
	if (length && *after_name == '=')
		TRY(parse_value(parser, text_skip_space(after_name + 1), &value));
	else if (length && (!*after_name || starts_comment(*after_name)))
		strbuf__add_str(&value, "true");
	else
		return error__new("expected 'name = value', not '%s'", text);
	if (!parser->section.len && !memchr(text, '.', length))
		return error__new("'%.*s' comes before any [section]", (int)length, text);

	entry.name = xasprintf("%s%s%.*s", strbuf__str(&parser->section),
			       parser->section.len ? "." : "", (int)length, text);
	for (char *c = entry.name; *c; c++)
		*c = (char)tolower((u8)*c);
	entry.start = (u32)(text - parser->first);
	entry.end = (u32)(parser->value_end - parser->first);
	entry.section = parser->section.len ? (u32)config->sections.len - 1 : NO_ID;
	entry.value = strbuf__detach(&value);
	entry.origin = xasprintf("%s:%u", path, parser->line);
	vec_push(&config->entries, entry);
	return NULL;
}

struct error *config__parse(struct config *config, const char *text, const char *path)
{
	autofree char *copy = xstrdup(text);
	struct config_parser parser = { .first = copy, .rest = copy };
	struct error *error = NULL;
	const char *line;

	while (!error && (line = text_next_line(&parser.rest))) {
		parser.line++;
		error = parse_line(&parser, line, path, config);
		error = error__context(error, "%s:%u", path, parser.line);
	}
	strbuf__free(&parser.section);
	return error;
}

struct error *config__load_file(struct config *config, const char *path)
{
	STRBUF(text);
	struct error *error = text_read_file(path, &text);

	if (error && (error->code == ENOENT || error->code == ENOTDIR)) {
		error__free(error);
		return NULL;
	}
	return error ? error : config__parse(config, strbuf__str(&text), path);
}

char *config_user_path(void)
{
	const char *home = env_value("HOME");

	return home ? xasprintf("%s/.perfconfig", home) : NULL;
}

struct error *config__load(struct config *config)
{
	const char *only = env_value("PERF_CONFIG");
	autofree char *user_path = config_user_path();
	struct stat status;

	if (only)
		return config__load_file(config, only);
	if (!getenv("PERF_CONFIG_NOSYSTEM"))
		TRY(config__load_file(config, CONFIG_SYSTEM_PATH));
	if (!user_path || getenv("PERF_CONFIG_NOGLOBAL") || stat(user_path, &status))
		return NULL;
	/* Settings can name programs to run, so another user's are not taken. */
	if (status.st_uid && status.st_uid != geteuid()) {
		log_warning("ignoring %s, which belongs to another user", user_path);
		return NULL;
	}
	return config__load_file(config, user_path);
}

void config__free(struct config *config)
{
	vec_for_each(entry, &config->entries) {
		free(entry->name);
		free(entry->value);
		free(entry->origin);
	}
	vec_free(&config->entries);
	vec_for_each(section, &config->sections) {
		free(section->name);
		free(section->origin);
	}
	vec_free(&config->sections);
}

const struct config_entry *config__find(const struct config *config, const char *name)
{
	for (size_t i = config->entries.len; i--;) {
		if (strcasecmp(config->entries.items[i].name, name) == 0)
			return &config->entries.items[i];
	}
	return NULL;
}

const char *config__get(const struct config *config, const char *name)
{
	const struct config_entry *entry = config__find(config, name);

	return entry ? entry->value : NULL;
}

struct error *config__apply(const struct config *config, const char *name,
			    struct error *(*parse)(void *target, const char *value), void *target)
{
	const struct config_entry *entry = config__find(config, name);

	return entry ? error__context(parse(target, entry->value), "%s: %s", entry->origin, name) :
		       NULL;
}

static struct error *parse_bool(void *target, const char *value)
{
	static const char *const words[] = {
		"false", "true", "no", "yes", "off", "on", "0", "1", ""
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(value, words[i]) == 0) {
			*(bool *)target = i % 2;
			return NULL;
		}
	}
	return error__new("'%s' is neither true nor false", value);
}

struct error *config__get_bool(const struct config *config, const char *name, bool *value)
{
	return config__apply(config, name, parse_bool, value);
}
