/* What this machine lets this user measure. It changes nothing, and probes only our own process. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct ability {
	const char *name;
	struct error *blocker; /* NULL if it works */
};

struct limit {
	const char *name;
	char *value;
};

struct checkup {
	VEC(struct ability) abilities; /* the first is what all others need */
	VEC(struct limit) limits;
};

void checkup__run(struct checkup *checkup);
void checkup__free(struct checkup *checkup);
