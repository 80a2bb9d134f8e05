/* The events and features of any recording, in a form that perf 6.1 and its peers accept. */
#pragma once

#include "format/data/recording.h"

/* Clears the flags and fields that are reserved in perf 6.1, which refuses them. */
void portable_header__adapt_events(struct evlist *evlist);
/*
 * Copies the features into @to in native byte order, but for those that describe the old file's
 * layout. Build ids are added to those that @to has.
 */
void portable_header__copy_features(const struct recording *from, struct feature_set *to);
