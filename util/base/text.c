#include "base/text.h"

#include <errno.h>
#include <iconv.h>

#include "base/file.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define UTF8_NO_BREAK_SPACE "\xc2\xa0"

bool str_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && str_equal(text + length - suffix_length, suffix);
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

static struct error *convert_from_utf16(struct strbuf *text)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	STRBUF(converted);
	size_t room = text->len * 2;
	char *out = strbuf__reserve(&converted, room);
	char *in = text->data;
	size_t left = text->len;
	bool failed;

	if ((intptr_t)converter == -1)
		return error__system(errno, "cannot convert from UTF-16");
	failed = iconv(converter, &in, &left, &out, &room) == (size_t)-1;
	iconv_close(converter);
	if (failed)
		return error__new("it starts like UTF-16 text but is not");
	strbuf__clear(text);
	strbuf__add(text, converted.data, (size_t)(out - converted.data));
	return NULL;
}

static void normalize_spacing(struct strbuf *text)
{
	char *out = text->data;

	if (!strchr(out, '\r') && !strstr(out, UTF8_BOM) && !strstr(out, UTF8_NO_BREAK_SPACE))
		return;
	for (const char *in = text->data; *in;) {
		if (str_starts_with(in, UTF8_BOM)) {
			in += strlen(UTF8_BOM);
		} else if (str_starts_with(in, UTF8_NO_BREAK_SPACE)) {
			in += strlen(UTF8_NO_BREAK_SPACE);
			*out++ = ' ';
		} else if (*in == '\r') {
			in += in[1] == '\n' ? 2 : 1;
			*out++ = '\n';
		} else {
			*out++ = *in++;
		}
	}
	strbuf__set_len(text, (size_t)(out - text->data));
}

struct error *text_read_file(const char *path, struct strbuf *text)
{
	TRY(file_read(path, text));
	if (str_starts_with(text->data, "\xff\xfe") || str_starts_with(text->data, "\xfe\xff"))
		TRY(error__context(convert_from_utf16(text), "cannot read %s", path));
	if (strlen(text->data) != text->len)
		return error__new("%s is not a text file", path);
	normalize_spacing(text);
	return NULL;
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

/* The comma in std::pair<int, int> ends no name. An unclosed bracket holds no comma. */
static size_t name_length(const char *list)
{
	const char *at = list;
	size_t depth = 0;

	while (*at && (depth || *at != ',')) {
		const char *symbols = str_after(at, "operator");

		if (symbols) {
			at = symbols + strspn(symbols, "<>=-");
			continue;
		}
		if (*at == '<' || *at == '(')
			depth++;
		else if (depth && (*at == '>' || *at == ')'))
			depth--;
		at++;
	}
	return depth ? strcspn(list, ",") : (size_t)(at - list);
}

struct error *text_parse_name_list(const char *list, str_vec *names)
{
	__cleanup(str_vec__free) str_vec items = { 0 };

	while (*list) {
		size_t length = name_length(list);
		autofree char *name = xstrndup(list, length);

		text_split(name, "", &items);
		list += length + (list[length] == ',');
	}
	vec_for_each(item, &items) {
		const char *path = str_after(*item, "file://");
		STRBUF(text);

		if (!path) {
			vec_push(names, xstrdup(*item));
			continue;
		}
		TRY(text_read_file(path, &text));
		text_split(strbuf__str(&text), "\n", names);
	}
	return names->len ? NULL : error__new("the list is empty");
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
