/* The form of -j: a flat object for each counter. They are found wherever they are in the file. */
#include <ctype.h>
#include <jansson.h>

#include "analysis/regress/saved-stat-forms.h"
#include "base/text.h"

/* Upstream prints numbers with the locale's decimal comma, which is not JSON. */
static void copy_with_points(const char *start, const char *end, struct strbuf *out)
{
	bool quoted = false;

	for (const char *at = start; at < end; at++) {
		bool is_mark = !quoted && *at == ',' && isdigit((u8)at[-1]) && isdigit((u8)at[1]);

		strbuf__add_char(out, is_mark ? '.' : *at);
		if (*at == '\\' && at + 1 < end)
			strbuf__add_char(out, *++at);
		else if (*at == '"')
			quoted = !quoted;
	}
}

static const char *member_text(struct stat_parser *parser, const json_t *object, const char *key)
{
	const json_t *member = json_object_get(object, key);
	STRBUF(text);

	if (json_is_string(member))
		strbuf__add_str(&text, json_string_value(member));
	else if (json_is_integer(member))
		strbuf__addf(&text, "%lld", (s64)json_integer_value(member));
	else if (json_is_real(member))
		strbuf__addf(&text, "%.9f", json_real_value(member));
	else
		return NULL;
	return stat_parser__keep(parser, strbuf__str(&text), text.len);
}

/* Every number is padded to six decimals or more; a count is shown without them. */
static const char *member_number(struct stat_parser *parser, const json_t *object, const char *key)
{
	const char *text = member_text(parser, object, key);
	const char *mark = text ? strpbrk(text, ".,") : NULL;
	STRBUF(number);

	if (!mark || strpbrk(mark + 1, ".,"))
		return text;
	strbuf__add_str(&number, text);
	number.data[mark - text] = '.';
	while (str_ends_with(number.data, "0"))
		strbuf__set_len(&number, number.len - 1);
	return stat_parser__keep(parser, number.data, number.len - str_ends_with(number.data, "."));
}

static struct error *take_object(struct stat_parser *parser, const json_t *object)
{
	static const char *const scopes[] = { "cpu",   "core", "die",	 "socket", "cluster",
					      "cache", "node", "thread", "cgroup" };
	struct saved_counter counter = {
		.name = member_text(parser, object, "event"),
		.unit = member_text(parser, object, "unit"),
		.value = member_number(parser, object, "counter-value"),
		.time = member_number(parser, object, "interval"),
		.spread = member_number(parser, object, "variance"),
		.running = member_number(parser, object, "pcnt-running"),
	};

	if (!counter.name || !counter.value)
		return error__new("a counter lacks its event or its value");
	if (!counter.unit)
		counter.unit = "";
	counter.status = stat_status_at(counter.value);
	if (counter.status)
		counter.value = NULL;
	for (size_t i = 0; !counter.scope && i < ARRAY_SIZE(scopes); i++)
		counter.scope = member_text(parser, object, scopes[i]);
	stat_parser__note_plain(parser, counter.value);
	stat_parser__add(parser, counter);
	return NULL;
}

static struct error *parse_object(struct stat_parser *parser, const char *start, const char *end)
{
	struct error *error;
	json_error_t problem;
	json_t *object;
	STRBUF(text);

	if (!start || !end)
		return error__new("a counter's JSON is cut short");
	copy_with_points(start, end + 1, &text);
	object = json_loads(text.data, JSON_REJECT_DUPLICATES, &problem);
	if (!object)
		return error__new("a counter's JSON is damaged: %s", problem.text);
	error = take_object(parser, object);
	json_decref(object);
	return error;
}

struct error *stat_parser__json(struct stat_parser *parser, const char *text)
{
	const char *key;

	parser->line = 1;
	while ((key = strstr(text, STAT_JSON_KEY))) {
		const char *start = memrchr(text, '{', (size_t)(key - text));

		for (; text < key; text++) {
			parser->line += *text == '\n';
			parser->report += parser->stat->counters.len &&
					  (str_starts_with(text, "# started on ") ||
					   str_starts_with(text, "{\"started-on\""));
		}
		TRY(parse_object(parser, start, strchr(key, '}')));
		text++;
	}
	return NULL;
}
