/* What a heap profile comes to: its totals, and the places whose live bytes grow steadily. */
#pragma once

#include "model/session/session.h"

/* Appends lines that each start with @prefix; none without a heap. The session has run. */
void heap_summary__add(struct strbuf *out, struct session *session, const char *prefix);
