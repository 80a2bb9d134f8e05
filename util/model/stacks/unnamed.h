#pragma once

#include "binary/symbol/dso-store.h"
#include "model/stacks/survey.h"

/* Says which files leave a real share of the surveyed leaves without a name, and why. */
void survey__warn_of_unnamed(const struct survey *survey, const struct dso_store *store);
