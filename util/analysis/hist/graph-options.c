#include "analysis/hist/graph-options.h"

#include <strings.h>

#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"

enum graph_setting {
	SET_STYLE,
	SET_ORDER,
	SET_KEY,
	SET_VALUE,
	SET_BRANCHES
};

static const struct graph_word {
	const char *word;
	enum graph_setting setting;
	int choice;
} graph_words[] = {
	{ "graph", SET_STYLE, GRAPH_ABSOLUTE },	     { "flat", SET_STYLE, GRAPH_FLAT },
	{ "fractal", SET_STYLE, GRAPH_FRACTAL },     { "folded", SET_STYLE, GRAPH_FOLDED },
	{ "none", SET_STYLE, GRAPH_NONE },	     { "caller", SET_ORDER, GRAPH_CALLER_FIRST },
	{ "callee", SET_ORDER, GRAPH_CALLEE_FIRST }, { "function", SET_KEY, GRAPH_BY_FUNCTION },
	{ "address", SET_KEY, GRAPH_BY_ADDRESS },    { "srcline", SET_KEY, GRAPH_BY_SOURCE_LINE },
	{ "percent", SET_VALUE, GRAPH_PERCENT },     { "period", SET_VALUE, GRAPH_PERIOD },
	{ "count", SET_VALUE, GRAPH_COUNT },	     { "branch", SET_BRANCHES, true },
};

static void choose(struct graph_options *options, const struct graph_word *word)
{
	switch (word->setting) {
	case SET_STYLE:
		options->style = (enum graph_style)word->choice;
		break;
	case SET_ORDER:
		options->order = (enum graph_order)word->choice;
		break;
	case SET_KEY:
		options->key = (enum graph_key)word->choice;
		break;
	case SET_VALUE:
		options->value = (enum graph_value)word->choice;
		break;
	case SET_BRANCHES:
		options->with_branches = word->choice;
		break;
	}
}

static struct error *parse_word(struct graph_options *options, const char *typed)
{
	struct suggestion nearest = { .typed = typed };

	for (size_t i = 0; i < ARRAY_SIZE(graph_words); i++) {
		if (strncasecmp(graph_words[i].word, typed, strlen(typed)) == 0) {
			choose(options, &graph_words[i]);
			return NULL;
		}
		suggestion__offer(&nearest, graph_words[i].word);
	}
	return suggestion__error(&nearest, "call graph setting",
				 "the styles are graph, fractal, flat, folded and none");
}

struct error *option_call_graph(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct graph_options *options = target;
	size_t numbers = 0;

	options->given = true;
	text_split(argument ? argument : "", ",", &words);
	vec_for_each(word, &words) {
		double number;

		if (!parse_double(*word, &number))
			TRY(parse_word(options, *word));
		else if (number < 0 || (numbers == 0 && number > 100) || number > UINT32_MAX ||
			 numbers == 2)
			return error__new(
				"'%s' is neither a threshold in percent nor a print limit after it",
				*word);
		else if (numbers++ == 0)
			options->threshold = number;
		else
			options->print_limit = (u32)number;
	}
	return NULL;
}
