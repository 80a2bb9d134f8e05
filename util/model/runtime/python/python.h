/* CPython's frames. Each note is a struct python_walk, which comes just before its sample. */
#pragma once

#include "model/stacks/live-runtime.h"

struct live_runtime *python__new(struct frame_names *names, bool is_launched);
