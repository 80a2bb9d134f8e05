/* What lies at the data address of a sample. */
#pragma once

#include "model/session/session.h"

/* As machine__frame_anywhere(), but a variable in .bss belongs to its binary. */
frame_id session__data_frame(struct session *session, const struct session_event *event,
			     u64 address);
