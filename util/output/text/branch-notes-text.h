/* What --branch-history says beside a frame. */
#pragma once

#include "model/profile/branch-history.h"

/* Appends " (CALL predicted:75.0%)" or the like; nothing if nothing is known. */
void branch_note__print(struct strbuf *text, const struct branch_note *note);
