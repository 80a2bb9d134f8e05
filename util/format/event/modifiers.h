/* The letters after an event or a group, as in cycles:upp. */
#pragma once

#include "format/event/evsel.h"

/* Reads letters up to the first other character. Leaves @text there, or at the mistake. */
struct error *modifiers_scan(const char **text) __must_check;
/* Adds scanned letters to what the event has, so that a group's add to a member's own. */
struct error *modifiers_apply(const char *letters, struct evsel *evsel) __must_check;
/* --all-user, or else --all-kernel. It warns if the event's own modifier says the opposite. */
void modifiers_override_privilege(struct evsel *evsel, bool user);
