/* A sample as one line of JSON, with all that was recorded of it. */
#pragma once

#include "output/text/script-printer.h"

void script_json__sample(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event);
