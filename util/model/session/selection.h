/* Which samples reach the tool, and as what: --time, --cpu, the side of KVM, waits and --wall. */
#pragma once

#include "format/data/reader.h"
#include "model/session/event.h"
#include "model/session/session-options.h"
#include "model/session/time-ranges.h"

/* The name that the clock event takes under --wall, when waits count as its samples too. */
#define WALL_EVENT "wall-time"

struct selection {
	const struct session_options *options;
	time_ranges time_ranges;
	struct evsel *waits;	  /* the event of record --off-cpu, or NULL */
	struct evsel *wall_event; /* with --wall, the only one that the tool gets samples of */
	bool surveys_names;
};

/* Once the events are known. Fails if the recording lacks what the options ask about. */
struct error *selection__prepare(struct selection *selection, struct reader *reader) __must_check;
/* Any thread. Counts a sample and makes it what the tool is to see; false if that is nothing. */
bool selection__take(const struct selection *selection, struct session_event *event);
