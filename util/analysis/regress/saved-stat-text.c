/* The text form: "[TIME] [SCOPE [CPUS]] VALUE [UNIT] NAME [CGROUP] [# METRIC] [(+- N%)] [(N%)]". */
#include <ctype.h>

#include "analysis/regress/saved-stat-forms.h"
#include "base/text.h"

#define VALUE_WIDTH 18
#define INTERVAL_DECIMALS 9
#define LEAST_UNIT_GAP 4

static const char *skip_blanks(const char *text)
{
	while (str_starts_with(text = text_skip_space(text), "\u00a0"))
		text += strlen("\u00a0");
	return text;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (text[length] && skip_blanks(text + length) == text + length)
		length++;
	return length;
}

static const char *take_word(struct stat_parser *parser, const char **rest)
{
	const char *word = *rest;
	size_t length = word_length(word);

	if (!length || *word == '#' || *word == '(')
		return NULL;
	*rest = skip_blanks(word + length);
	return stat_parser__keep(parser, word, length);
}

static const char *take_number(struct stat_parser *parser, const char **rest)
{
	const char *number = *rest;
	size_t length = local_number_length(number);

	if (!length || (number[length] != '%' && word_length(number + length)))
		return NULL;
	*rest = number + length;
	return arena__copy(&parser->stat->storage, number, length);
}

static bool starts_with_value(const char *text)
{
	size_t length = local_number_length(text);

	return stat_status_at(text) || (length && !word_length(text + length));
}

static bool starts_with_interval_time(const char *text)
{
	const char *mark = text + strspn(text, "0123456789");

	return starts_with_value(text) && (*mark == '.' || *mark == ',') &&
	       strspn(mark + 1, "0123456789") == INTERVAL_DECIMALS && !strstr(text, "seconds");
}

static void take_time_and_scope(struct stat_parser *parser, const char **rest,
				struct saved_counter *counter)
{
	const char *next;

	if (starts_with_interval_time(*rest))
		counter->time = take_word(parser, rest);
	if (starts_with_value(*rest))
		return;
	counter->scope = take_word(parser, rest);
	/* A socket, core or node is followed by the number of its CPUs. */
	next = skip_blanks(*rest + strspn(*rest, "0123456789"));
	if (counter->scope && next > *rest + strspn(*rest, "0123456789") + 1 &&
	    starts_with_value(next))
		*rest = next;
}

/* CPU3, S0-D0-C1, N0 or a thread such as bash-1234. */
static bool is_scope(const char *word)
{
	size_t stem = strlen(word);

	while (stem && isdigit((u8)word[stem - 1]))
		stem--;
	return stem && word[stem] && strchr("-USDCN", word[stem - 1]);
}

static void take_remarks(struct stat_parser *parser, const char *rest,
			 struct saved_counter *counter)
{
	const char *metric = *rest == '#' ? skip_blanks(rest + 1) : NULL;

	if (metric)
		stat_parser__note_plain(parser, metric);
	while ((rest = strchr(rest, '('))) {
		const char *spread = str_after(rest = skip_blanks(rest + 1), "+-");
		const char *number;

		rest = spread ? skip_blanks(spread) : rest;
		number = take_number(parser, &rest);
		if (number && *rest == '%')
			*(spread ? &counter->spread : &counter->running) = number;
	}
}

/* "0.0327 +- 0.0003 seconds time elapsed", and the lines for user and sys. */
static bool take_footer(struct stat_parser *parser, const char *rest, struct saved_counter *counter)
{
	if (str_starts_with(rest, "+-")) {
		rest = skip_blanks(rest + 2);
		rest = skip_blanks(rest + word_length(rest));
	}
	if (!counter->value || !(rest = str_after(rest, "seconds")))
		return false;
	rest = skip_blanks(rest);
	if (str_starts_with(rest, "time") && str_starts_with(skip_blanks(rest + 4), "elapsed"))
		counter->name = SAVED_ELAPSED;
	else if (str_starts_with(rest, "user") || str_starts_with(rest, "sys"))
		counter->name = *rest == 'u' ? "user" : "sys";
	else
		return false;
	counter->unit = "seconds";
	stat_parser__note_plain(parser, counter->value);
	take_remarks(parser, rest, counter);
	stat_parser__add(parser, *counter);
	parser->in_footer = true;
	return true;
}

/* Takes "[UNIT] NAME [CGROUP]", and returns false if more words follow. */
static bool take_names(struct stat_parser *parser, const char **rest, bool one_space_before,
		       struct saved_counter *counter)
{
	const char *first = take_word(parser, rest), *second = take_word(parser, rest),
		   *cgroup = second;

	counter->name = first;
	if (second &&
	    (stat_is_unit(first) || (one_space_before && stat_looks_like_event(second)))) {
		counter->unit = first;
		counter->name = second;
		cgroup = take_word(parser, rest);
	} else if (second && one_space_before) {
		return false;
	}
	if (cgroup && !counter->scope)
		counter->scope = cgroup;
	return first && !take_word(parser, rest);
}

static void begin_report(struct stat_parser *parser, const char *line)
{
	if (parser->stat->counters.len)
		parser->report++;
	parser->in_report = true;
	parser->in_footer = false;
	parser->is_indented = is_blank(*line);
}

/* perf aligns its values to the right, which the lines of a workload rarely imitate. */
static bool is_from_perf(const struct stat_parser *parser, const struct saved_counter *counter,
			 bool is_aligned, const char *remarks)
{
	bool has_event = stat_looks_like_event(counter->name);

	if (counter->scope && !is_scope(counter->scope) && !is_aligned)
		return false;
	if (parser->has_titles && parser->in_report && !counter->time)
		return !parser->in_footer && (is_aligned || (!parser->is_indented && has_event) ||
					      *remarks == '#' || counter->status);
	if (parser->has_titles)
		return is_aligned && counter->time;
	return has_event || *remarks == '#' || counter->status || (is_aligned && counter->time);
}

static void take_line(struct stat_parser *parser, const char *line)
{
	struct saved_counter counter = { .unit = "" };
	const char *rest = skip_blanks(line), *value_end;

	if (strstr(line, STAT_TITLE))
		begin_report(parser, line);
	take_time_and_scope(parser, &rest, &counter);
	/* Only the intervals of -I --summary come before a title. */
	if (parser->has_titles && !parser->in_report && !counter.time)
		return;
	if (counter.scope && !is_scope(counter.scope))
		return;
	counter.status = stat_status_at(rest);
	if (counter.status)
		rest += strlen(counter.status) + strlen("<>");
	else
		counter.value = take_number(parser, &rest);
	if ((!counter.status && !counter.value) || word_length(rest))
		return;
	value_end = rest;
	rest = skip_blanks(rest);
	if (take_footer(parser, rest, &counter) ||
	    !take_names(parser, &rest, rest == value_end + 1 && *value_end == ' ', &counter) ||
	    !is_from_perf(parser, &counter,
			  value_end - line >= VALUE_WIDTH || (skip_blanks(line) != line &&
							      stat_looks_like_event(counter.name)),
			  rest))
		return;
	counter.is_guess = !parser->has_titles && value_end - line < VALUE_WIDTH && !*rest &&
			   !counter.status && !counter.time;
	take_remarks(parser, rest, &counter);
	stat_parser__add(parser, counter);
}

/* Whether a digit is followed by perf's column of units, empty or not, and then by an event. */
static bool resembles_counter(struct stat_parser *parser, const char *line)
{
	for (; *line; line++) {
		const char *rest, *word;

		if (!isdigit((u8)line[0]) || line[1] != ' ')
			continue;
		rest = skip_blanks(line + 1);
		if (rest - line <= LEAST_UNIT_GAP &&
		    (!(word = take_word(parser, &rest)) || !stat_is_unit(word)))
			continue;
		word = take_word(parser, &rest);
		if (word && isalpha((u8)*word) && stat_looks_like_event(word) &&
		    (!*rest || *rest == '#' || *rest == '('))
			return true;
	}
	return false;
}

void stat_parser__text_line(struct stat_parser *parser, const char *line)
{
	size_t known = parser->stat->counters.len;

	take_line(parser, line);
	if (parser->stat->counters.len == known && parser->in_report && !parser->in_footer &&
	    !parser->unread_line && resembles_counter(parser, line))
		parser->unread_line = parser->line;
}
