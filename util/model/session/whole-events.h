/* Making an event's samples stand for all of its work: every kind of core, and all of the time. */
#pragma once

#include "format/data/features.h"
#include "format/event/evlist.h"
#include "model/session/session-options.h"
#include "model/session/tool.h"

/* Once the events have their names. */
void evlist__make_whole(struct evlist *evlist, const struct feature_set *features,
			const struct session_options *options);
/* After the last record of the recording called @name: says what was added up or scaled. */
void evlist__tell_of_whole(struct evlist *evlist, const struct feature_set *features,
			   const char *name, const struct tool *tool);
