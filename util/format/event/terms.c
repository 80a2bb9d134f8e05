#include "format/event/terms.h"

#include "base/number.h"
#include "base/text.h"

#define WORD_ENDS ",/={}'\" \t\r\n"

static char *scan_word(const char **text)
{
	size_t length = strcspn(*text, WORD_ENDS);
	char *word = xstrndup(*text, length);

	*text = text_skip_space(*text + length);
	return word;
}

static struct error *scan_value(struct term *term, const char **text)
{
	const char *end;

	if (**text != '\'' && **text != '"') {
		term->value = scan_word(text);
	} else {
		end = strchr(*text + 1, **text);
		if (!end)
			return error__new("this quote is not closed");
		term->value = xstrndup(*text + 1, (size_t)(end - *text - 1));
		*text = text_skip_space(end + 1);
	}
	return *term->value ? NULL : error__new("'%s=' needs a value", term->name);
}

struct error *term_list__scan(term_list *terms, const char **text)
{
	*text = text_skip_space(*text);
	if (!**text || **text == '/')
		return NULL;
	for (;;) {
		struct term term = { .at = *text };

		term.name = scan_word(text);
		vec_push(terms, term);
		if (!*term.name)
			return error__new("expected a term");
		if (**text == '=') {
			*text = text_skip_space(*text + 1);
			TRY(scan_value(&vec_last(terms), text));
		}
		if (!**text || **text == '/')
			return NULL;
		if (**text != ',')
			return error__new("expected ',' or '/'");
		*text = text_skip_space(*text + 1);
	}
}

const struct term *term_list__find(const term_list *terms, const char *name)
{
	vec_for_each(term, terms) {
		if (str_equal(term->name, name))
			return term;
	}
	return NULL;
}

void term_list__free(term_list *terms)
{
	vec_for_each(term, terms) {
		free(term->name);
		free(term->value);
	}
	vec_free(terms);
}

struct error *term__number(const struct term *term, u64 largest, u64 *value)
{
	*value = 1;
	if (term->value && !parse_u64(term->value, value))
		return error__new("'%s' needs a decimal or 0x number, not '%s'", term->name,
				  term->value);
	if (*value > largest)
		return error__new("'%s' is at most %llu (0x%llx)", term->name, largest, largest);
	return NULL;
}

/* Upstream has these too. */
#define UNSUPPORTED_TERMS "nr percore aux-output aux-sample-size metric-id"

bool term__is_common(const struct term *term)
{
	return str_is_among(term->name, COMMON_TERMS) ||
	       str_is_among(term->name, UNSUPPORTED_TERMS);
}

static struct error *set_positive(const struct term *term, u64 largest, u64 *value)
{
	TRY(term__number(term, largest, value));
	return *value ? NULL : error__new("'%s' cannot be 0", term->name);
}

static struct error *set_size(const struct term *term, u32 *size)
{
	u64 value;

	TRY(set_positive(term, UINT16_MAX, &value));
	*size = (u32)value;
	return NULL;
}

static struct error *set_switch(const struct term *term, enum tristate *choice)
{
	u64 on;

	TRY(term__number(term, 1, &on));
	*choice = on != str_starts_with(term->name, "no-") ? TRISTATE_YES : TRISTATE_NO;
	return NULL;
}

static struct error *set_text(const struct term *term, char **text)
{
	free(*text);
	*text = xstrdup(term->value);
	return NULL;
}

static struct error *apply_valued(const struct term *term, struct evsel *evsel)
{
	struct event_terms *terms = &evsel->terms;

	if (str_equal(term->name, "config"))
		return term__number(term, ~0ULL, &evsel->attr.config);
	if (str_equal(term->name, "config1"))
		return term__number(term, ~0ULL, &evsel->attr.config1);
	if (str_equal(term->name, "config2"))
		return term__number(term, ~0ULL, &evsel->attr.config2);
	if (str_equal(term->name, "period")) {
		terms->frequency = 0;
		return set_positive(term, INT64_MAX, &terms->period);
	}
	if (str_equal(term->name, "freq")) {
		terms->period = 0;
		return set_positive(term, INT64_MAX, &terms->frequency);
	}
	if (str_equal(term->name, "stack-size"))
		return set_size(term, &terms->stack_size);
	if (str_equal(term->name, "max-stack"))
		return set_size(term, &terms->max_stack);
	if (str_equal(term->name, "call-graph"))
		return set_text(term, &terms->call_graph);
	if (str_equal(term->name, "branch_type"))
		return set_text(term, &terms->branch_type);
	evsel__set_name(evsel, term->value);
	return NULL;
}

struct error *term__apply_common(const struct term *term, struct evsel *evsel)
{
	if (str_equal(term->name, "nr"))
		return error__remedy(error__new("the term 'nr' is not supported"),
				     "'perf trace --max-events' limits all events together");
	if (str_is_among(term->name, UNSUPPORTED_TERMS))
		return error__new("the term '%s' is not supported", term->name);
	if (str_equal(term->name, "time"))
		return set_switch(term, &evsel->terms.time);
	if (str_ends_with(term->name, "inherit"))
		return set_switch(term, &evsel->terms.inherit);
	if (str_ends_with(term->name, "overwrite"))
		return set_switch(term, &evsel->terms.overwrite);
	if (!term->value)
		return error__new("'%s' needs a value", term->name);
	return apply_valued(term, evsel);
}
