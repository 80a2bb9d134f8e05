/* What follows a record's name in -D, for the records that only -D decodes. */
#pragma once

#include "model/session/session.h"

void dump_parts__sample(struct strbuf *out, const struct session *session,
			const struct session_event *event);
/* The thread and the DSO of a sample. */
void dump_parts__location(struct strbuf *out, const struct session_event *event);
/* The types that record_text__describe() has no text for. */
void dump_parts__other_record(struct strbuf *out, const struct record_header *record,
			      bool in_script);
