/*
 * Each thread of a Python process samples itself, so that its frames are read at the very moment.
 * A timer of its own raises a signal that the C library keeps from programs: they cannot handle,
 * block or wait for it. The timer runs only in user mode, so it interrupts no system call.
 */
#pragma once

#include <stdbool.h>

/* Once. Returns false if it cannot be done safely. */
bool ticks__prepare(void);
/* For the calling thread, if they are prepared. */
void ticks__start(void);
/* The child of a fork has no timer, although it has the variable that names its parent's. */
void ticks__note_fork(void);
