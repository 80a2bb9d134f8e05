/* Java's frames, from the HotSpot VMs among the recorded processes. */
#pragma once

#include "model/stacks/live-runtime.h"

struct live_runtime *hotspot__new(struct frame_names *names, bool is_launched);
