/* The text of report --stats: how many records of each type a recording holds. */
#pragma once

#include "base/output.h"
#include "model/session/session.h"

/* Call it after session__run(). With @skip_empty, counts of zero are left out. */
void record_counts__print(struct output *out, const struct session *session, bool skip_empty);
