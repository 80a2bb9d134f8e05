/* What this machine lets this user measure. It changes nothing, and probes only our own process. */
#pragma once

#include "base/strbuf.h"

#define CHECKUP_NAME_WIDTH 30

/* Returns false if nothing at all can be measured. */
bool checkup__print_abilities(struct strbuf *out);
void checkup__print_limits(struct strbuf *out);
