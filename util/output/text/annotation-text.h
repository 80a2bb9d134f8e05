/* An annotation as text, in upstream's layout; and the pieces that the browser shows too. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "base/output.h"

/* With @summary, the source lines come first, hottest first. */
void annotation__print(struct output *out, const struct annotation *annotation,
		       const struct hists *hists, bool summary);

u32 annotation__column_width(const struct annotation *annotation);
const char *annotation__column_heading(const struct annotation *annotation);
/* Appends one event's column, in the chosen unit. */
void annotation__add_count(struct strbuf *text, const struct annotation *annotation,
			   const struct table_total *counts, u32 event);
u32 annotation__address_width(const struct annotation *annotation);
/* Appends the instruction, after its bytes if those are wanted. */
void annotation__add_instruction(struct strbuf *text, const struct annotation *annotation,
				 u32 instruction);
