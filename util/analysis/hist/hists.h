/* Makes the tables of a profile. */
#pragma once

#include "analysis/hist/hist-table.h"

/* @options and the open session must outlive it, and it must not move. Free it even on failure. */
struct error *hists__init(struct hists *hists, struct session *session,
			  const struct hist_options *options) __must_check;
/* Adds what a profile has to keep for these tables. */
void hists__plan(const struct hists *hists, struct profile_plan *plan);
/* A key that a profile with this plan has nothing for, or NULL. */
const struct sort_key *hists__missing_key(const struct hists *hists,
					  const struct profile_plan *plan);
/* Fills the tables. The profile must lack no key, and must not change while they live. */
void hists__view(struct hists *hists, const struct profile *profile);
/* All three: runs the session into a profile of its own. */
struct error *hists__collect(struct hists *hists) __must_check;
void hists__free(struct hists *hists);

/* Those that can be in a table: frees, and the dummy events after them, are not. */
u32 hists__count_events(const struct evlist *evlist);
/* Over all events of the table. */
struct table_total hist_table__sum(const struct hist_table *table);
void hist_table__add_event_names(struct strbuf *text, const struct hists *hists,
				 const struct hist_table *table);
