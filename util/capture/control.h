/* The channel of --control, by which another program steers a measurement, line by line. */
#pragma once

#include "capture/counters.h"

enum control_command {
	CONTROL_NONE,
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_STOP,
	CONTROL_PING,
};

struct control {
	int fd; /* to poll for input; -1 when there is no channel, or its other end has closed */

	char *event_name; /* that the last command named, or NULL */

	/* Private. */
	int ack_fd;
	struct strbuf unread;
};

/* @spec is "fd:CTL[,ACK]" or "fifo:CTL[,ACK]", or NULL for a channel that stays silent. */
struct error *control__open(struct control *control, const char *spec) __must_check;
/*
 * The next command, without blocking. Call it until it returns CONTROL_NONE, and acknowledge each
 * command once it has taken effect. A line that is no command gets a warning and no answer.
 */
enum control_command control__next(struct control *control);
/* Carries out CONTROL_ENABLE or CONTROL_DISABLE: for the event that it named, or for all. */
struct error *control__switch_events(const struct control *control, const struct counters *counters,
				     bool enable) __must_check;
void control__acknowledge(struct control *control);
/* Also after a failure to open. */
void control__close(struct control *control);
