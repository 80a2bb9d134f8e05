/* The device below the screen: its modes, the signals that must restore them, and stderr. */
#pragma once

#include "base/error.h"

/* Whether the terminal on standard output can be read too. */
bool tty__has_keyboard(void);
/* @reset is written to the terminal if a signal ends the process. */
struct error *tty__take(const char *reset) __must_check;
void tty__give_back(void);
/* Stops the process as Ctrl-Z asks, and returns once it is continued. */
void tty__stop(void);

enum {
	TTY_TIMEOUT = -1,
	TTY_RESIZED = -2,
	TTY_STOP = -3,
	TTY_GONE = -4
};

/* A byte, or one of the above. */
int tty__read(int timeout_ms);
/* The next read gives this again. */
void tty__unread(int byte);

void tty__hold_stderr(void);
/* What is held so far, a line for each message. */
const char *tty__held_text(void);
void tty__release_stderr(void);
