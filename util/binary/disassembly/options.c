#include "binary/disassembly/options.h"

#include <strings.h>

#include "base/text.h"

static const char *const percent_types[] = { "local period", "local hits", "global period",
					     "global hits" };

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
	STRBUF(name);
	__cleanup(str_vec__free) str_vec words = text_pieces(argument, "- ");

	vec_for_each(word, &words)
		strbuf__addf(&name, "%s%s", name.len ? " " : "", *word);
	for (size_t i = 0; i < ARRAY_SIZE(percent_types); i++) {
		if (strcasecmp(strbuf__str(&name), percent_types[i]) == 0) {
			*(struct percent_type *)type = (struct percent_type){ i / 2, i % 2 };
			return NULL;
		}
	}
	return error__new("'%s' is not local-period, global-period, local-hits or global-hits",
			  argument);
}

const char *percent_type__name(struct percent_type type)
{
	return percent_types[2 * type.is_global + type.by_hits];
}
