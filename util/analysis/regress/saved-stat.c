#include "analysis/regress/saved-stat.h"

#include "analysis/regress/saved-stat-forms.h"
#include "base/log.h"
#include "base/text-file.h"
#include "base/text.h"

struct error *option_decimal_mark(void *mark, const char *argument)
{
	if (!str_equal(argument, ".") && !str_equal(argument, ","))
		return error__new("'%s' is neither . nor ,", argument);
	*(enum decimal_marks *)mark = *argument == '.' ? MARKS_POINT : MARKS_COMMA;
	return NULL;
}

static struct error *settle_number(struct stat_parser *parser, const char **number,
				   enum decimal_marks of_file)
{
	enum decimal_marks marks = *number ? local_number_marks(*number) : MARKS_NONE;
	STRBUF(with_point);
	STRBUF(with_comma);

	if (!*number)
		return NULL;
	if (marks == MARKS_NONE)
		return error__new("'%s' is not a number", *number);
	local_number_normalize(*number, MARKS_POINT, &with_point);
	local_number_normalize(*number, MARKS_COMMA, &with_comma);
	if (marks == MARKS_BOTH && !str_equal(with_point.data, with_comma.data)) {
		if (of_file == MARKS_BOTH || of_file == MARKS_NONE)
			return error__remedy(error__new("'%s' is ambiguous: it could be %s or %s",
							*number, with_point.data, with_comma.data),
					     "give the file's decimal mark with --decimal-mark, or "
					     "save it under LC_ALL=C");
		marks = of_file;
	}
	*number = arena__strdup(&parser->stat->storage,
				marks == MARKS_COMMA ? with_comma.data : with_point.data);
	return NULL;
}

static struct error *settle_counter(struct stat_parser *parser, struct saved_counter *counter,
				    enum decimal_marks given)
{
	enum decimal_marks marks =
		given == MARKS_BOTH ? *stat_parser__marks(parser, counter->report) : given;

	TRY(settle_number(parser, &counter->value, marks));
	TRY(settle_number(parser, &counter->time, marks));
	TRY(settle_number(parser, &counter->spread, marks));
	return settle_number(parser, &counter->running, marks);
}

/* A log that was saved from a terminal has colours. */
static void remove_colours(struct strbuf *text)
{
	size_t kept = 0;

	for (size_t i = 0; i < text->len; i++) {
		if (text->data[i] == '\033' && text->data[i + 1] == '[') {
			i += 2 + strspn(text->data + i + 2, "0123456789;");
			continue;
		}
		text->data[kept++] = text->data[i];
	}
	strbuf__set_len(text, kept);
}

/* Among CSV or intervals, a bare "5 test-cases" is the workload's. */
static void drop_guesses(struct stat_parser *parser)
{
	struct saved_stat *stat = parser->stat;
	bool has_other_form = parser->has_csv;
	size_t kept = 0;

	vec_for_each(counter, &stat->counters)
		has_other_form |= counter->time != NULL;
	vec_for_each(counter, &stat->counters) {
		if (!has_other_form || !counter->is_guess)
			stat->counters.items[kept++] = *counter;
	}
	stat->counters.len = kept;
}

static bool looks_like_csv(const char *line)
{
	__cleanup(saved_stat__free) struct saved_stat unused = { 0 };
	struct stat_parser trial = { .stat = &unused, .report = 1 };
	bool is_csv = false;

	error__free(stat_parser__csv_line(&trial, line, &is_csv));
	vec_free(&trial.marks);
	return is_csv && unused.counters.len;
}

static struct error *parse_lines(struct stat_parser *parser, char *text)
{
	const char *line;

	parser->has_titles = text && strstr(text, STAT_TITLE);
	while ((line = strsep(&text, "\n"))) {
		bool is_csv = false;

		parser->line++;
		if (!parser->has_titles && strstr(line, "# started on ") &&
		    parser->stat->counters.len)
			parser->report++;
		if (!parser->has_titles)
			TRY(stat_parser__csv_line(parser, line, &is_csv));
		else if (!parser->ignored_csv_line && looks_like_csv(line))
			parser->ignored_csv_line = parser->line;
		if (!is_csv)
			stat_parser__text_line(parser, line);
		parser->has_csv |= is_csv;
	}
	drop_guesses(parser);
	return NULL;
}

static struct error *parse(struct stat_parser *parser, struct strbuf *text, enum decimal_marks mark)
{
	remove_colours(text);
	if (strstr(strbuf__str(text), STAT_JSON_KEY))
		TRY(stat_parser__json(parser, text->data));
	else
		TRY(parse_lines(parser, text->data));
	vec_for_each(counter, &parser->stat->counters) {
		parser->line = counter->line;
		TRY(settle_counter(parser, counter, mark));
	}
	return NULL;
}

struct error *saved_stat__read(struct saved_stat *stat, const char *path, enum decimal_marks mark)
{
	struct stat_parser parser = { .stat = stat, .report = 1 };
	struct error *error;
	STRBUF(text);

	*stat = (struct saved_stat){ 0 };
	TRY(text_read_file(path, &text));
	error = parse(&parser, &text, mark);
	vec_free(&parser.marks);
	TRY(error__context(error, "%s:%u", path, parser.line));
	if (parser.ignored_csv_line)
		log_warning("%s:%u: this looks like a counter in CSV, but the file holds a table, "
			    "so it is taken for the workload's output",
			    path, parser.ignored_csv_line);
	if (parser.unread_line)
		return error__remedy(
			error__new("%s:%u: this looks like a counter, but other text is "
				   "in its value or before it",
				   path, parser.unread_line),
			"remove that text, or save the counters with perf stat -o");
	if (!stat->counters.len)
		return error__remedy(error__new("%s holds no counters from perf stat", path),
				     "perf stat prints to standard error: save that, or use -o");
	if (parser.in_report && !parser.in_footer)
		log_warning("%s ends before the elapsed time, so counters may be missing", path);
	return NULL;
}

void saved_stat__free(struct saved_stat *stat)
{
	vec_free(&stat->counters);
	arena__free(&stat->storage);
}
