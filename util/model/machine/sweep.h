/* For a machine that is followed live and without end: frees what its past has left behind. */
#pragma once

#include "model/machine/machine.h"

typedef VEC(struct address_space *) space_list;

/* How many things it holds of the kinds that records and samples keep adding. */
size_t machine__size(const struct machine *machine);
/*
 * Frees the maps, DSOs and command names that no thread, no frame and none of the spaces
 * @also_in_use refers to. What remains does not move, but gets new ids.
 */
void machine__sweep(struct machine *machine, const space_list *also_in_use);

/* Whether a JIT has added to its perf-PID.map since that was read. */
bool machine__has_stale_jit_maps(const struct machine *machine);
/* Has those read again on next need. There must be no frames. */
void machine__renew_jit_maps(struct machine *machine);
