/* A command that runs with the helper. Its messages become samples here. All zeroes has none. */
#pragma once

#include "capture/helper.h"
#include "capture/losses.h"
#include "cmd/record/record-options.h"

struct helped {
	struct helper helper;

	/* Private. */
	const struct record_options *options;
	struct evsel *ticked; /* the event that Python's threads sample for themselves */
	struct strbuf messages;
	u64 lost_ticks;
	bool has_announced;
};

/* Once the events are configured. If it fails, the command can still run without. */
struct error *helped__open(struct helped *helped, const struct record_options *options)
	__must_check;
void helped__pause(struct helped *helped, bool is_paused);
/* Whether the helper samples the event of this name. */
bool helped__ticks(const struct helped *helped, const char *event_name);
/* Appends what has come, and what was lost. */
void helped__drain(struct helped *helped, struct losses *losses, struct strbuf *batch);
void helped__close(struct helped *helped);
