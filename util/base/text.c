#include "base/text.h"

bool str_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && str_equal(text + length - suffix_length, suffix);
}

bool str_is_among(const char *text, const char *words)
{
	for (size_t length; *words; words += length + (words[length] == ' ')) {
		length = strcspn(words, " ");
		if (strncmp(text, words, length) == 0 && !text[length])
			return true;
	}
	return false;
}

const char *env_value(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

char *text_trim(char *text)
{
	char *end;

	text += text_skip_space(text) - text;
	for (end = text + strlen(text); end > text && is_blank(end[-1]);)
		end--;
	*end = '\0';
	return text;
}

void text_split(const char *text, const char *separators, str_vec *pieces)
{
	autofree char *copy = xstrdup(text);

	for (char *rest = copy; rest;) {
		const char *piece = text_trim(strsep(&rest, separators));

		if (*piece)
			vec_push(pieces, xstrdup(piece));
	}
}

str_vec text_pieces(const char *text, const char *separators)
{
	str_vec pieces = { 0 };

	text_split(text, separators, &pieces);
	return pieces;
}

char *text_next_line(char **rest)
{
	char *line = *rest;
	char *end;

	if (!line || !*line)
		return NULL;
	end = strchrnul(line, '\n');
	*rest = *end ? end + 1 : end;
	while (end > line && is_blank(end[-1]))
		end--;
	*end = '\0';
	return line + (text_skip_space(line) - line);
}

size_t utf8_char_length(const char *text, size_t size)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	u8 lead = (u8)text[0];
	size_t length = (size_t)__builtin_clz(~((u32)lead << 24));
	u32 code = lead & (0x7fU >> length);

	if (lead < 0x80)
		return 1;
	if (length < 2 || length > 4 || length > size)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if (((u8)text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | ((u8)text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

static size_t printable_prefix(const char *text, size_t length)
{
	size_t i = 0;

	while (i < length) {
		u8 byte = (u8)text[i];
		size_t step = byte >= 0x20 && byte < 0x7f;

		if (byte >= 0x80)
			step = utf8_char_length(text + i, length - i);
		/* U+0080 to U+009F are control characters too. */
		if (!step || (byte == 0xc2 && (u8)text[i + 1] < 0xa0))
			break;
		i += step;
	}
	return i;
}

bool text_is_printable(const char *text, size_t length)
{
	return printable_prefix(text, length) == length;
}

void text_add_printable(struct strbuf *out, const char *text, size_t length)
{
	while (length) {
		size_t good = printable_prefix(text, length);

		strbuf__add(out, text, good);
		if (good == length)
			break;
		strbuf__add_str(out, "\\x");
		strbuf__add_hex(out, (u8)text[good], 2, '0');
		text += good + 1;
		length -= good + 1;
	}
}

char *text_printable(const char *text)
{
	struct strbuf printable = { 0 };

	text_add_printable(&printable, text, strlen(text));
	return strbuf__detach(&printable);
}

void text_add_wrapped(struct strbuf *out, const char *text, size_t indent, size_t width)
{
	size_t column = indent;

	for (text = text_skip_space(text); *text; text = text_skip_space(text)) {
		size_t length = strcspn(text, " \t\n\v\f\r");

		if (column > indent && column + 1 + length > width) {
			strbuf__addf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (column > indent) {
			strbuf__add_char(out, ' ');
			column++;
		}
		strbuf__add(out, text, length);
		column += length;
		text += length;
	}
}
