/* What the kernel's records other than samples do to the machine. */
#pragma once

#include "model/machine/machine.h"

/* Returns false if the record is malformed. */
bool machine__apply(struct machine *machine, const struct record_header *record);
