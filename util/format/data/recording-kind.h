/* Tells the counts of "stat record" from samples. */
#pragma once

#include "format/data/recording.h"

bool recording_holds_counts(const struct recording *recording);
