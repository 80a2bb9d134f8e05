/* What the recorder needs to unwind the calling thread: its registers, its stack, and Python's. */
#pragma once

#include <ucontext.h>

#include "in-process/helper/channel.h"

/* Each thread calls one of these first. They may allocate. */
void snapshot__note_main_thread(void);
void snapshot__note_thread(void);

size_t snapshot__largest(void);
/* Appends it to the message. Safe in a signal handler. */
void snapshot__add(struct helper_message *message, const ucontext_t *context);
