/* The tool that makes a profile. Each worker fills a part of its own, and the parts are merged. */
#pragma once

#include "model/profile/profile.h"
#include "model/session/session.h"

/* Callers may change the tool's other members, and call its sample() from their own. */
struct profile_builder {
	struct tool tool;
	const struct profile_plan *plan;
	struct profile *target; /* of a run */
	bool lists_addresses;
	size_t most_part_bytes; /* 0 for no limit */
	struct profile_part *parts[MOST_THREADS];
};

/* @plan must outlive it, and the profiles that it makes. */
void profile_builder__init(struct profile_builder *builder, const struct profile_plan *plan);
void profile_builder__add(struct profile_builder *builder, const struct session *session,
			  const struct session_event *event);
/* While no worker runs: moves what has been collected since the last time to @profile. */
void profile_builder__empty_into(struct profile_builder *builder, struct session *session,
				 struct profile *profile);
/* Runs the session, and frees the builder. Free @profile even if this fails. */
struct error *profile_builder__run(struct profile_builder *builder, struct session *session,
				   struct profile *profile) __must_check;
void profile_builder__free(struct profile_builder *builder);

/* Whether the filters on comms, processes and threads let it through. */
bool profile__has_chosen_task(const struct profile *profile, const struct sample_filter *filter,
			      u32 label_set);
/* Adds what that needs. */
void profile_plan__allow_filter(struct profile_plan *plan, const struct sample_filter *filter);
