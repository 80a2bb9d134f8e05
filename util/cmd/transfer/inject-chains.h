/* For inject --convert-callchain: puts a call chain in place of a sample's registers and stack. */
#pragma once

#include "model/session/session.h"

struct chain_converter {
	struct evlist converted_events;

	/* Private. */
	const struct session *session;
	struct dso_store store;
	struct machine machine;
	struct chain_finder chains;
	u64 nr_damaged;
};

/* It must not move. Free it even if this fails; all zeroes can be freed too. */
struct error *chain_converter__init(struct chain_converter *converter,
				    const struct session *session) __must_check;
/* Takes every record, in time order, and appends it or its replacement. */
void chain_converter__add(struct chain_converter *converter, const struct record_header *record,
			  struct strbuf *out);
void chain_converter__warn(const struct chain_converter *converter);
void chain_converter__free(struct chain_converter *converter);
