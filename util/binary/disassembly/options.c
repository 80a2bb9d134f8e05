#include "binary/disassembly/options.h"

#include <strings.h>

#include "base/text.h"

struct error *annotate_options__configure(struct annotate_options *options,
					  const struct config *config)
{
	bool hide_source = false;

	*options = (struct annotate_options){
		.objdump = config__get(config, "annotate.objdump"),
		.style = config__get(config, "annotate.disassembler_style"),
	};
	TRY(config__get_bool(config, "annotate.hide_src_code", &hide_source));
	options->source = !hide_source;
	TRY(config__get_bool(config, "annotate.show_nr_samples", &options->show_samples));
	return config__get_bool(config, "annotate.show_total_period", &options->show_period);
}

struct error *option_percent_type(void *type, const char *argument)
{
	str_vec words = { 0 };
	struct percent_type choice = { 0 };
	bool is_valid;

	text_split(argument, "- ", &words);
	is_valid = words.len == 2;
	if (is_valid) {
		choice.is_global = strcasecmp(words.items[0], "global") == 0;
		choice.by_hits = strcasecmp(words.items[1], "hits") == 0;
		is_valid = (choice.is_global || strcasecmp(words.items[0], "local") == 0) &&
			   (choice.by_hits || strcasecmp(words.items[1], "period") == 0);
	}
	str_vec__free(&words);
	if (!is_valid)
		return error__new(
			"'%s' is not local-period, global-period, local-hits or global-hits",
			argument);
	*(struct percent_type *)type = choice;
	return NULL;
}

const char *percent_type__name(struct percent_type type)
{
	if (type.is_global)
		return type.by_hits ? "global hits" : "global period";
	return type.by_hits ? "local hits" : "local period";
}
