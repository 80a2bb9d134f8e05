#pragma once

#include "model/machine/machine.h"

/* For a file that was mapped at some time from now on: nothing else is named in its range. */
void machine__doubt_mapping(struct machine *machine, const struct mmap_record *mmap);
