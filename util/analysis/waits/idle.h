/* Which threads only wait for work. Their waits would outweigh all that matters. */
#pragma once

#include "analysis/waits/history.h"

/* One for each thread, to be freed. */
bool *wait_history__find_idle(const struct wait_history *history);
/* Waiting for a thread or a child to end is no cause: what that one does is. */
bool wait_reason__is_for_others(const struct wait_reason *reason);
/* Nor is it one that a runtime's collector, compiler or scheduler has nothing to do. */
bool wait_reason__is_runtimes_rest(const struct wait_history *history,
				   const struct wait_reason *reason);
