/* What a command says about its own options, to people and to programs. */
#include "base/text.h"
#include "cli/options.h"

#define HELP_COLUMN 26
#define HELP_WIDTH 100

static void add_option(struct strbuf *out, const struct option *option)
{
	const char *argument = option->argument_name;
	size_t start = out->len;

	if (option->short_name)
		strbuf__addf(out, "    -%c%s", option->short_name, option->long_name ? ", " : "");
	else
		strbuf__fill(out, ' ', 8);
	if (option->long_name)
		strbuf__addf(out, "--%s", option->long_name);
	if (option__has_optional_argument(option))
		strbuf__addf(out, "[=<%.*s>]", (int)strlen(argument) - 2, argument + 1);
	else if (argument)
		strbuf__addf(out, " <%s>", argument);
	if (out->len - start > HELP_COLUMN - 2) {
		strbuf__add_char(out, '\n');
		start = out->len;
	}
	strbuf__pad(out, start, HELP_COLUMN);
	text_add_wrapped(out, option->help, HELP_COLUMN, HELP_WIDTH);
	strbuf__add_char(out, '\n');
}

static bool mentions(const struct option *option, const char *topic)
{
	if (topic[0] == '-' && topic[1] != '-')
		return option->short_name && strchr(topic, option->short_name);
	topic += strspn(topic, "-");
	return (option->long_name && strstr(option->long_name, topic)) ||
	       strcasestr(option->help, topic);
}

void options_format_help(const struct command_line *line, const char *topic, struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec forms = text_pieces(line->usage, "\n");

	strbuf__add_char(out, '\n');
	vec_for_each(form, &forms)
		strbuf__addf(out, "%7s perf %s\n", form == forms.items ? "Usage:" : "or:", *form);
	strbuf__add_char(out, '\n');
	for (const struct option *option = line->options; option->help; option++) {
		if (!topic || mentions(option, topic))
			add_option(out, option);
	}
	strbuf__add_char(out, '\n');
}

void options_format_names(const struct command_line *line, const char *topic, struct strbuf *out)
{
	for (const struct option *option = line->options; option->help; option++) {
		if (option->long_name)
			strbuf__addf(out, "--%s ", option->long_name);
	}
	strbuf__add_char(out, '\n');
}

void options_format_description(const struct command_line *line, const char *topic,
				struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec forms = text_pieces(line->usage, "\n");

	vec_for_each(form, &forms)
		strbuf__addf(out, "usage\t%s\n", *form);
	if (line->stop_at_operand)
		strbuf__add_str(out, "stop-at-operand\n");
	for (const struct option *option = line->options; option->help; option++)
		strbuf__addf(out, "option\t%s\t%.1s\t%s\t%s\t%s\n",
			     option->type <= OPTION_TRISTATE ? "flag" : "other",
			     (char[]){ option->short_name, 0 },
			     option->long_name ? option->long_name : "",
			     option->argument_name ? option->argument_name : "", option->help);
}
