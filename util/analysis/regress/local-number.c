#include "analysis/regress/local-number.h"

#include <ctype.h>

#include "base/text.h"

#define DIGITS "0123456789"

enum mark_kind {
	MARK_POINT,
	MARK_COMMA,
	MARK_GROUP,
	MARK_DECIMAL
};

struct mark {
	const char *text;
	enum mark_kind kind;
};

/* The mark at the start of @text, if digits follow it. */
static const struct mark *find_mark(const char *text)
{
	static const struct mark marks[] = {
		{ ".", MARK_POINT },	  { ",", MARK_COMMA },	      { "'", MARK_GROUP },
		{ " ", MARK_GROUP },	  { "\u00a0", MARK_GROUP },   { "\u202f", MARK_GROUP },
		{ "\u2009", MARK_GROUP }, { "\u2019", MARK_GROUP },   { "\u066c", MARK_GROUP },
		{ "\xa0", MARK_GROUP },	  { "\u066b", MARK_DECIMAL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		const char *rest = str_after(text, marks[i].text);

		if (rest && isdigit((u8)*rest) && (*text != ' ' || strspn(rest, DIGITS) == 3))
			return &marks[i];
	}
	return NULL;
}

size_t local_number_length(const char *text)
{
	size_t length = strspn(text, DIGITS);
	const struct mark *mark;

	while (length && (mark = find_mark(text + length))) {
		length += strlen(mark->text);
		length += strspn(text + length, DIGITS);
	}
	return length;
}

static bool is_decimal(const struct mark *mark, enum decimal_marks chosen)
{
	return mark->kind == MARK_DECIMAL ||
	       mark->kind == (chosen == MARKS_POINT ? MARK_POINT : MARK_COMMA);
}

static bool is_well_formed(const char *text, enum decimal_marks chosen)
{
	size_t digits = strspn(text, DIGITS), groups = 0;
	bool can_group = digits <= 3 && *text != '0';
	const struct mark *mark;

	if (!digits)
		return false;
	for (text += digits; (mark = find_mark(text)); text += digits, groups++) {
		text += strlen(mark->text);
		if (is_decimal(mark, chosen))
			return (!groups || digits == 3) && !text[strspn(text, DIGITS)];
		digits = strspn(text, DIGITS);
		if (!can_group || digits < 2 || digits > 3)
			return false;
	}
	return !*text && (!groups || digits == 3);
}

/* Some locales of Taiwan group by four: 12,3456,7890.5 */
static bool is_grouped_by_four(const char *text)
{
	size_t digits = strspn(text, DIGITS);

	if (!digits || digits > 4 || *text == '0')
		return false;
	for (text += digits; *text == ',' && strspn(text + 1, DIGITS) == 4;)
		text += 1 + 4;
	return !*text || (*text == '.' && text[1] && !text[1 + strspn(text + 1, DIGITS)]);
}

enum decimal_marks local_number_marks(const char *text)
{
	return (is_well_formed(text, MARKS_POINT) || is_grouped_by_four(text) ? MARKS_POINT :
										MARKS_NONE) |
	       (is_well_formed(text, MARKS_COMMA) ? MARKS_COMMA : MARKS_NONE);
}

void local_number_normalize(const char *text, enum decimal_marks chosen, struct strbuf *out)
{
	while (text[0] == '0' && isdigit((u8)text[1]))
		text++;
	while (*text) {
		const struct mark *mark = find_mark(text);

		if (!mark) {
			strbuf__add_char(out, *text++);
			continue;
		}
		if (is_decimal(mark, chosen))
			strbuf__add_char(out, '.');
		text += strlen(mark->text);
	}
}
