/* How functions are disassembled, and how their samples are shown. */
#pragma once

#include "cli/config.h"

enum annotate_unit {
	UNIT_PERCENT,
	UNIT_SAMPLES,
	UNIT_PERIOD
};

struct percent_type {
	bool is_global; /* of the whole recording, rather than of the function */
	bool by_hits;	/* rather than by period */
};

struct annotate_options {
	const char *objdump; /* NULL for the one on the PATH */
	const char *style;   /* for its -M, or NULL */
	const char *prefix;  /* of source paths, or NULL */
	u32 prefix_strip;
	struct percent_type percent;
	bool source, raw_bytes, full_paths, jump_arrows, hide_inlines;
	bool show_samples, show_period;
};

/* Sets the defaults, and takes the [annotate] section of @config, which must outlive them. */
struct error *annotate_options__configure(struct annotate_options *options,
					  const struct config *config) __must_check;

static inline enum annotate_unit annotate_options__unit(const struct annotate_options *options)
{
	return options->show_period  ? UNIT_PERIOD :
	       options->show_samples ? UNIT_SAMPLES :
				       UNIT_PERCENT;
}

/* An option callback for "local-period" and the like, whose target is a struct percent_type. */
struct error *option_percent_type(void *type, const char *argument);
/* "local period" and the like. */
const char *percent_type__name(struct percent_type type);
