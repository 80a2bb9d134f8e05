/* The recorder's end of the helper: the library that it carries, and the channel from it. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/strbuf.h"
#include "capture/helper-channel.h"

/* All zeroes is closed. */
struct helper {
	struct helper_channel *channel;
	char *variable; /* for the command's environment */

	/* Private. */
	int image_fd, channel_fd;
	u32 taken[HELPER_BLOCKS];
};

/* A message, checked, with its parts. Pointers lead into the copy. */
struct helper_report {
	struct helper_message header;
	struct helper_range range;
	const struct helper_snapshot *snapshot; /* or NULL */
	const void *stack, *python;
};

struct error *helper__open(struct helper *helper, struct helper_settings settings) __must_check;
/* Appends a copy of the messages that have come, and gives their room back. */
void helper__drain(struct helper *helper, struct strbuf *messages);
/* Takes the next from such a copy. The program can write anything there, so nothing is trusted. */
bool helper_report__next(struct helper_report *report, struct cursor *messages);
/* If a mapping of this path is the helper, a descriptor of its file; else -1. */
int helper__open_copy(const char *path);
bool path_is_helper(const char *path);
/* Processes that outlive it go on without. */
void helper__close(struct helper *helper);
