/* The helper's end of the channel. All but channel__open() is safe in a signal handler. */
#pragma once

#include "capture/helper-channel.h"

#define INTERPOSED __attribute__((visibility("default")))
/* Another model would allocate on first use. */
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* NULL unless channel__open() has succeeded. */
extern struct helper_channel *channel;

/* @helper_path is that of this library. Returns whether a recorder listens. */
bool channel__open(const char *helper_path);
/* In the child of a fork. */
void channel__note_fork(void);
/* On the events' clock. */
u64 channel__now(void);

/* Returns NULL if no block has room for @most bytes. The message has its header, and no more. */
struct helper_message *channel__begin(enum helper_message_kind kind, size_t most);
/* Takes its size from the message. */
void channel__send(const struct helper_message *message);

static inline void *message__end(struct helper_message *message)
{
	return (u8 *)message + message->size;
}
