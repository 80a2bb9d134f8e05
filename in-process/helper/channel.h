/* The helper's end of the channel. All but channel__connect() is safe in a signal handler. */
#pragma once

#include "capture/helper-channel.h"

/* The priority of the constructor that starts the helper. */
#define HELPER_START_ORDER 200

#define INTERPOSED __attribute__((visibility("default")))
/* Another model would allocate on first use. */
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* NULL unless channel__connect() has succeeded. */
extern struct helper_channel *channel;
/* While it is set, what this thread allocates is not the program's. */
extern PER_THREAD volatile bool allocates_for_helper;

/* Returns whether there is a channel. It tries once, which is before there is a second thread. */
bool channel__connect(void);
/* That of this library, or "". */
const char *channel__helper_path(void);
s32 channel__own_pid(void);
/* In another pid namespace, a process's ids would mean nothing to the recorder. */
bool channel__is_stranger(void);
/* Whether this process can send. */
bool channel__is_open(void);
/* As a thread or process starts. Later, the child of a vfork could ask first, and leave its own. */
void channel__note_ids(void);
/* On the events' clock. */
u64 channel__now(void);

/* Returns NULL if no block has room for @most bytes. The message has its header, and no more. */
struct helper_message *channel__begin(enum helper_message_kind kind, size_t most);
/* Likewise, but waits for room as long as the recorder makes any. */
struct helper_message *channel__await(enum helper_message_kind kind, size_t most);
/* Takes its size from the message, and gives it its time. */
void channel__send(struct helper_message *message);

static inline void *message__end(struct helper_message *message)
{
	return (u8 *)message + message->size;
}
