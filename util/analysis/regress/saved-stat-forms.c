#include "analysis/regress/saved-stat-forms.h"

#include "base/text.h"

const char *stat_status_at(const char *text)
{
	if (str_starts_with(text, "<not counted>"))
		return "not counted";
	return str_starts_with(text, "<not supported>") ? "not supported" : NULL;
}

bool stat_is_unit(const char *text)
{
	return str_is_among(text, "msec ns us ms Joules mWatts Bytes KiB MiB GiB MB");
}

bool stat_looks_like_event(const char *name)
{
	return strpbrk(name, "-:/_") ||
	       str_is_among(name, "cycles instructions branches faults cs");
}

const char *stat_parser__keep(struct stat_parser *parser, const char *text, size_t length)
{
	STRBUF(printable);

	text_add_printable(&printable, text, length);
	return arena__strdup(&parser->stat->storage, strbuf__str(&printable));
}

enum decimal_marks *stat_parser__marks(struct stat_parser *parser, u32 report)
{
	while (parser->marks.len <= report)
		vec_push(&parser->marks, MARKS_BOTH);
	return &parser->marks.items[report];
}

void stat_parser__note_plain(struct stat_parser *parser, const char *number)
{
	const char *mark = number ? number + strspn(number, "0123456789") : "";

	if (mark != number && (*mark == '.' || *mark == ','))
		*stat_parser__marks(parser, parser->report) &=
			*mark == '.' ? MARKS_POINT : MARKS_COMMA;
}

void stat_parser__add(struct stat_parser *parser, struct saved_counter counter)
{
	counter.line = parser->line;
	counter.report = parser->report;
	stat_parser__note_plain(parser, counter.time);
	stat_parser__note_plain(parser, counter.spread);
	stat_parser__note_plain(parser, counter.running);
	if (counter.value)
		*stat_parser__marks(parser, parser->report) &= local_number_marks(counter.value);
	vec_push(&parser->stat->counters, counter);
}
