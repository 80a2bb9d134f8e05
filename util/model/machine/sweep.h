/* For a machine that is followed live and without end: frees what its past has left behind. */
#pragma once

#include "model/machine/machine.h"

/* How many things it holds of the kinds that records keep adding. */
size_t machine__size(const struct machine *machine);
/*
 * Frees the maps that no thread has and that @is_map_used does not mark, and the DSOs that only
 * those led to. It goes by the ids of maps. What remains does not move, but gets new ids.
 */
void machine__sweep(struct machine *machine, bool *is_map_used);
/*
 * Has each perf-PID.map that has grown read again on next need, which ends the life of its symbols.
 * Returns whether there was one.
 */
bool machine__renew_jit_maps(struct machine *machine);
