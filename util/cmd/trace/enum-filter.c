#include "cmd/trace/enum-filter.h"

#include <ctype.h>

#include "base/text.h"

/* From a line such as "field:enum hrtimer_mode mode;  offset:40;". NULL for any other type. */
static const struct vocabulary *enum_of_field(const char *format, const char *field,
					      struct kernel_enums *enums)
{
	autofree char *ending = xasprintf(" %s;\toffset:", field), *type = NULL;
	const char *end = strstr(format, ending);
	const char *colon = end ? memrchr(format, ':', (size_t)(end - format)) : NULL;

	if (!colon)
		return NULL;
	type = xstrndup(colon + 1, (size_t)(end - colon - 1));
	return kernel_enums__find(enums, type);
}

/* Of a word, a quoted string, or else one character. */
static size_t token_length(const char *text)
{
	const char *end = text;

	if (*text == '"' || *text == '\'') {
		end = strchrnul(text + 1, *text);
		return (size_t)(end - text) + (*end != '\0');
	}
	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	return MAX((size_t)(end - text), 1);
}

static const struct constant *find_member(const struct vocabulary *members, const char *name)
{
	for (const struct constant *member = members->choices; member->name; member++) {
		if (str_equal(member->name, name))
			return member;
	}
	return NULL;
}

char *enum_filter__to_numbers(const char *filter, const char *format, struct kernel_enums *enums)
{
	const struct vocabulary *members = NULL; /* of the word before */
	struct strbuf out = { 0 };

	for (size_t length; *filter; filter += length) {
		autofree char *token = xstrndup(filter, length = token_length(filter));
		const struct constant *member = members ? find_member(members, token) : NULL;

		if (member)
			strbuf__addf(&out, "%llu", member->value);
		else
			strbuf__add_str(&out, token);
		if (isalnum((unsigned char)*token) || *token == '_')
			members = enum_of_field(format, token, enums);
	}
	return out.data ?: xstrdup("");
}
