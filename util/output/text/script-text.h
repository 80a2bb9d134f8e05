/* A sample as upstream's script prints it. This runs for every sample, so it avoids printf. */
#pragma once

#include "output/text/script-printer.h"

void script_text__sample(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event);
/* The fields from comm to time, which other records start with too. */
void script_text__heading(struct script_printer *printer, const struct event_plan *plan,
			  const struct session_event *event);
/* What follows the heading of a record with the user half of a chain. */
void script_text__deferred_chain(struct script_printer *printer, const struct event_plan *plan,
				 const struct session_event *event);
/* Each as "NAME:0xVALUE ". They must have values. */
void script_text__registers(struct strbuf *out, const char *architecture,
			    const struct sampled_registers *registers);
