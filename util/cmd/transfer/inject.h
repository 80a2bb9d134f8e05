/* Copies a recording, and adds what tools need that cannot find it themselves. */
#pragma once

#include "model/session/session.h"

struct inject_options {
	const char *output; /* "-" for a pipe */
	bool build_ids;
	bool ids_in_mappings;
	bool only_used_mappings; /* of those that get an id */
	bool converts_chains;
	bool jit;
};

/* Reads the open session to its end. */
struct error *inject__run(struct session *session, const struct inject_options *options)
	__must_check;
