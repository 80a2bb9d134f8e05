/* An annotation as text, in upstream's layout; and the pieces that the browser shows too. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "base/output.h"

/* With @summary, the source lines come first, hottest first. */
void annotation__print(struct output *out, const struct annotation *annotation, bool summary);

u32 annotation__column_width(const struct annotation *annotation);
const char *annotation__column_heading(const struct annotation *annotation);
/* To be freed: one event's column in the chosen unit; an instruction's place; its text. */
char *annotation__count_text(const struct annotation *annotation, const struct table_total *counts,
			     u32 event);
char *annotation__address_text(const struct annotation *annotation, u64 address);
char *annotation__instruction_text(const struct annotation *annotation, u32 index, int indent);
/* Where control goes, which shows even for a jump that has no arrow. One column wide. */
const char *annotation__flow_mark(const struct annotation *annotation, u32 index, bool in_unicode);
/* Appends the text in the colour of such a share. */
void annotation__add_heated(struct output *out, double percent, const char *text);
