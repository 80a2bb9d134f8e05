#include "cmd/probe/spec.h"

#include <ctype.h>

#include "base/number.h"
#include "base/text.h"

#define MOST_ARGUMENTS 128 /* the kernel's limit */
#define LONGEST_ARGUMENT_NAME 32

size_t identifier_length(const char *text)
{
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return length;
}

static struct error *check_name(const char *kind, const char *name, size_t longest)
{
	if (!*name || isdigit((u8)*name) || name[identifier_length(name)])
		return error__remedy(error__new("'%s' cannot name %s", name, kind),
				     "use letters, digits and '_', and no digit first");
	if (strlen(name) > longest)
		return error__new("the name of %s can have at most %zu characters", kind, longest);
	return NULL;
}

/* Whether the punctuation at @at belongs to a C++ name such as "operator<<=". */
static bool is_in_operator(const char *text, const char *at)
{
	while (at > text && strchr("+-*/%^&|~!=<>", at[-1]))
		at--;
	return at - text >= 8 && strncmp(at - 8, "operator", 8) == 0 &&
	       (at - text == 8 || !identifier_length(at - 9));
}

/* The first of @wanted that is not escaped, nor part of a C++ name; or the end of the text. */
static char *find_separator(char *text, const char *wanted)
{
	int depth = 0;
	char *at;

	for (at = text; *at; at++) {
		if ((*at == '\\' && at[1]) || str_starts_with(at, "::"))
			at++;
		else if (strchr("<>=+", *at) && is_in_operator(text, at) && !isdigit((u8)at[1]))
			continue;
		else if (strchr("(<[", *at))
			depth++;
		else if (strchr(")>]", *at) && depth)
			depth--;
		else if (!depth && strchr(wanted, *at))
			break;
	}
	return at;
}

/* Other backslashes stay, for the glob. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (*from == '\\' && from[1] && strchr("=@+:;% ", from[1]))
			from++;
		*to++ = *from;
	}
	*to = '\0';
	return text;
}

static struct error *parse_names(struct probe_spec *spec, char *names)
{
	char *colon = strchr(names, ':');

	spec->event = colon ? colon + 1 : names;
	if (colon) {
		*colon = '\0';
		spec->group = names;
		TRY(check_name("a group", spec->group, LONGEST_EVENT_NAME));
	}
	return check_name("an event", spec->event, LONGEST_EVENT_NAME);
}

static struct error *parse_suffix(struct probe_spec *spec, char mark, char *text)
{
	u64 line;

	if (mark == '@') {
		spec->file = unescape(text);
		return *text ? NULL : error__new("a source file must follow '@'");
	}
	if (spec->has_line || spec->offset || spec->is_return)
		return error__new("only one of :LINE, +OFFSET and %%return can be given");
	if (mark == '%') {
		spec->is_return = true;
		return str_equal(text, "return") ? NULL :
						   error__new("only 'return' can follow '%%'");
	}
	if (mark == '+')
		return parse_u64(text, &spec->offset) ? NULL :
							error__new("'%s' is not an offset", text);
	if (!parse_u64(text, &line) || line > INT32_MAX)
		return error__new("'%s' is not a line number", text);
	spec->has_line = true;
	spec->line = (u32)line;
	return NULL;
}

static struct error *classify_place(struct probe_spec *spec, const char *head)
{
	if (!*head && !(spec->file && spec->has_line))
		return error__new("it names no function");
	if (str_starts_with(head, "0x")) {
		spec->is_address = true;
		if (spec->file || spec->has_line || spec->offset || !parse_u64(head, &spec->offset))
			return error__new("an address is a hexadecimal number alone");
	} else if (spec->has_line && !spec->file && strpbrk(head, "./")) {
		spec->file = head;
	} else if (*head) {
		spec->function = head;
	}
	return NULL;
}

static struct error *parse_place(struct probe_spec *spec, char *place)
{
	char *end = find_separator(place, "@:+%;");
	char mark;

	/* "@@" starts a symbol's version, not a file. */
	if (str_starts_with(end, "@@"))
		end = find_separator(end + 2, "@:+%;");
	for (mark = *end, *end = '\0'; mark;) {
		char *suffix = end + 1;
		char this_mark = mark;

		if (mark == ';')
			return error__remedy(
				error__new("lazy patterns (;PATTERN) are not supported"),
				"name the line by its number");
		end = find_separator(suffix, "@:+%;");
		mark = *end;
		*end = '\0';
		TRY(parse_suffix(spec, this_mark, suffix));
	}
	return classify_place(spec, unescape(place));
}

/* But "sdt_parse:3" is a line of a function. */
static bool is_sdt_event(const char *place)
{
	const char *end = place + strcspn(place, ":@");

	return *place == '%' || (str_starts_with(place, "sdt_") && *end == ':' && end[1] != ':' &&
				 !isdigit((u8)end[1]));
}

/* [%][[sdt_]PROVIDER:]NAME[@BINARY] */
static struct error *parse_sdt_event(struct probe_spec *spec, char *place)
{
	char *names = strsep(&place, "@");
	char *colon = strchr(names, ':');

	names += *names == '%';
	spec->file = place;
	spec->sdt_name = colon ? colon + 1 : names;
	spec->sdt_provider = "*";
	if (colon) {
		*colon = '\0';
		spec->sdt_provider = str_after(names, "sdt_") ?: names;
	}
	if (!*spec->sdt_provider || !*spec->sdt_name || strpbrk(spec->sdt_name, ":%+;") ||
	    (place && !*place))
		return error__new(
			"an SDT event is %%NAME or sdt_PROVIDER:NAME, and may end in @BINARY");
	return NULL;
}

static struct error *parse_argument(struct probe_argument *argument, char *text)
{
	char *equals = text[0] == '\\' ? NULL : strchr(text, '=');
	char *colon;

	/* The kernel would take the rest of the definition for a comment. */
	if (strchr(text, '#') || !text_is_printable(text, strlen(text)))
		return error__new("'%s' has a character that no argument can have", text);
	if (equals) {
		*equals = '\0';
		argument->name = text;
		TRY(check_name("an argument", text, LONGEST_ARGUMENT_NAME));
		text = equals + 1;
	}
	argument->in_user_memory = str_ends_with(text, "@user") && text[0] != '@';
	if (argument->in_user_memory)
		text[strlen(text) - strlen("@user")] = '\0';
	colon = strrchr(text, ':');
	if (colon && !strchr(colon, '"')) {
		*colon = '\0';
		argument->type = colon + 1;
	}
	if (!*text || (argument->type && !*argument->type))
		return error__new("an argument is incomplete; the form is [NAME=]VALUE[:TYPE]");
	argument->value = text;
	argument->is_variable =
		!strchr("%$@+-\\", *text) || str_equal(text, "$params") || str_equal(text, "$vars");
	return NULL;
}

static struct error *parse_arguments(struct probe_spec *spec, const char *text, struct arena *arena)
{
	__cleanup(str_vec__free) str_vec words = text_pieces(text, " \t\r\n");

	if (words.len > MOST_ARGUMENTS)
		return error__new("a probe can have at most %d arguments", MOST_ARGUMENTS);
	spec->arguments = arena__zalloc(arena, (words.len + 1) * sizeof(*spec->arguments));
	vec_for_each(word, &words) {
		struct probe_argument *argument = &spec->arguments[spec->nr_arguments++];

		argument->typed = arena__strdup(arena, *word);
		TRY(parse_argument(argument, arena__strdup(arena, *word)));
	}
	return NULL;
}

static struct error *parse(struct probe_spec *spec, char *text, struct arena *arena)
{
	char *end = find_separator(text, " \t\r\n");
	char *equals;

	TRY(parse_arguments(spec, end, arena));
	*end = '\0';
	equals = find_separator(text, "=;");
	if (*equals == '=') {
		*equals = '\0';
		TRY(parse_names(spec, text));
		text = equals + 1;
	}
	spec->place = arena__strdup(arena, text);
	return (is_sdt_event(text) ? parse_sdt_event : parse_place)(spec, text);
}

struct error *probe_spec__parse(struct probe_spec *spec, const char *text, struct arena *arena)
{
	*spec = (struct probe_spec){ 0 };
	return error__context(parse(spec, text_trim(arena__strdup(arena, text)), arena),
			      "in the probe '%s'", text);
}
