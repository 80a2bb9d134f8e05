/*
 * Whether a recording is likely to meet Go, whose stacks need the kernel's walk besides the copy.
 * That must be asked for before anything runs, and it slows any program with frame pointers.
 */
#pragma once

#include "format/event/target.h"

/* @command may be NULL. */
bool target__may_run_go(const struct target *target, char *const *command);
