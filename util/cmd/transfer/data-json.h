/* A recording in the JSON of upstream's "perf data convert --to-json". */
#pragma once

#include "model/session/session.h"

/* Reads the open session to its end. @with_records adds those of threads and mappings. */
struct error *data_json__write(struct session *session, struct output *out, bool with_records,
			       u64 *nr_samples) __must_check;
