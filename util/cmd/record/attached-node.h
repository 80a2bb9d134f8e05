#pragma once

#include "cmd/record/record-options.h"

/* For -p and -t: says at once if a node lists no code, since it cannot be made to while it runs. */
void warn_of_attached_node(const struct record_options *options);
