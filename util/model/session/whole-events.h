/* Making an event's samples stand for all of its work: every kind of core, and all of the time. */
#pragma once

#include "format/event/kinds.h"
#include "model/session/session.h"

/* Once the events have their names. */
void session__make_events_whole(struct session *session);
/* After the last record: says what was added up or scaled. */
void session__tell_of_whole_events(struct session *session);

static inline bool evsel__needs_adjusting(const struct evsel *evsel)
{
	return evsel->sampled_share || evsel__is_added_to_another(evsel);
}

static inline void session_event__adjust(struct session_event *event)
{
	const struct evsel *evsel = event->evsel;

	if (evsel->sampled_share)
		event->sample.period =
			(u64)MIN((double)event->sample.period / evsel->sampled_share + 0.5, 0x1p63);
	if (evsel__is_added_to_another(evsel))
		event->evsel = evsel->first_kind;
}
