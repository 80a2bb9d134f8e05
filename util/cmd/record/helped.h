/* A command that runs with the helper. Its messages become samples here. All zeroes has none. */
#pragma once

#include "cmd/record/heap-capture.h"

struct helped {
	struct helper helper;

	/* Private. */
	const struct record_options *options;
	struct evsel *ticked; /* the event that Python's threads sample for themselves */
	struct heap_capture heap;
	struct strbuf messages;
	char *cgroup_root; /* if samples have cgroups */
	s32 last_pid;	   /* of this round, with its cgroup */
	u64 last_cgroup;
	u64 lost_ticks;
	bool has_announced;
};

/* Once the events are configured. Sets @no_ticks to why Python cannot have them, which is no
 * failure. */
struct error *helped__open(struct helped *helped, const struct record_options *options,
			   struct error **no_ticks) __must_check;
void helped__pause(struct helped *helped, bool is_paused);
/* Whether the helper samples the event of this name. */
bool helped__ticks(const struct helped *helped, const char *event_name);
/* Looks at the records that begin at @start, and appends what has come and what was lost. */
void helped__drain(struct helped *helped, struct losses *losses, struct strbuf *batch,
		   size_t start);
void helped__warn(const struct helped *helped);
void helped__close(struct helped *helped);
