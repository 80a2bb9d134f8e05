#pragma once

#include "binary/symbol/dso-store.h"
#include "model/stacks/survey.h"

/* Only a few binaries get a warning, so those with the most leaves must have theirs first. */
void survey__release_warnings(const struct survey *survey, const struct dso_store *store);
/* Says which files leave a real share of the surveyed leaves without a name, and why. */
void survey__warn_of_unnamed(const struct survey *survey, const struct dso_store *store);
