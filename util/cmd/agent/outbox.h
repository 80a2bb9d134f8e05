/*
 * The pieces that are still to be sent. Each has a slip of its own name in a subfolder, from before
 * it is made until the store has it. So one that was recorded without --push never leaves.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define OUTBOX_FOLDER "unsent"

struct error *outbox__add(const char *folder, const char *piece) __must_check;
/* Returns whether it was there. */
bool outbox__remove(const char *folder, const char *piece);
/* Those whose piece was never made, or was deleted by hand. Only while nothing is recorded. */
void outbox__remove_orphans(const char *folder);
/* Waits until the sender of an agent that was killed is gone too. Returns a descriptor to keep. */
int outbox__lock(const char *folder);
/* Oldest first. */
void outbox__list(const char *folder, str_vec *pieces);

/* How many of a piece's requests are settled. */
u32 outbox__progress(const char *folder, const char *piece);
void outbox__set_progress(const char *folder, const char *piece, u32 progress);
