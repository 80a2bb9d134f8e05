#pragma once

#include "format/event/evlist.h"

/* The options with which any user loses fewer samples of these events, as in "a lower -F". */
const char *evlist__advice_on_losses(const struct evlist *evlist);

/* Likewise for allocations and frees. */
#define ADVICE_ON_HEAP_LOSSES "a larger --heap=BYTES"
