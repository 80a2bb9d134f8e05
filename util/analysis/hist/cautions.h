#pragma once

#include "analysis/hist/hists.h"

/* Says why a finished profile is empty, or why one of its columns means nothing. */
void hists__warn_of_blanks(struct hists *hists);
