/* What a recording's features say of its events: the kinds of core, and multiplexing. */
#pragma once

#include "format/data/features.h"

/* The PMUs of a hybrid CPU's kinds of core, where the recording lists them. */
void features__list_core_kinds(const struct feature_set *features, str_vec *kinds);

/* @shares has, by event, the part of its time for which it had a counter. 1 is not stored. */
void multiplexing__format(const double *shares, u32 nr_events, struct strbuf *payload);
/* Sets sampled_share in the events that the recording says were multiplexed. */
void features__apply_multiplexing(const struct feature_set *features, struct evlist *evlist);
