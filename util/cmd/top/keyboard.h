/* The keys of "perf top --stdio", which are read only from a terminal. */
#pragma once

#include <termios.h>

#include "cmd/top/live.h"

struct keyboard {
	int fd;		     /* -1 without one */
	struct evsel *shown; /* the event that the user has chosen */
	bool quit;

	/* Private. */
	struct live *live;
	struct termios original;
	int question; /* the key whose answer is being typed, or 0 */
	struct strbuf answer;
};

void keyboard__open(struct keyboard *keyboard, struct live *live);
/* Sets the terminal's modes again, which a shell changes when it stops us. */
void keyboard__reclaim(const struct keyboard *keyboard);
/* Reads one key, and appends what to print. Returns whether the profile should be drawn again. */
bool keyboard__read(struct keyboard *keyboard, struct strbuf *reply);
void keyboard__close(struct keyboard *keyboard);

/* The screen stands still while the user reads the menu or types. */
static inline bool keyboard__is_asking(const struct keyboard *keyboard)
{
	return keyboard->question != 0;
}
