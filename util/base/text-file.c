#include "base/text-file.h"

#include <errno.h>
#include <iconv.h>

#include "base/file.h"
#include "base/text.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define UTF8_NO_BREAK_SPACE "\xc2\xa0"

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
