/* The stacks of a recording's waits, by the part that is the program's own. */
#pragma once

#include "analysis/waits/idioms.h"
#include "base/intern.h"
#include "model/session/event.h"

struct code_place {
	u32_vec names;	    /* from the program's innermost function outwards; may be empty */
	struct frame frame; /* of that, unless it has jumped away; else without a map */
	u32 site;	    /* the same for stacks that begin alike, in any process */
	struct wait_idiom idiom;
	bool mentions_lock;
};

/* All zeroes is empty. */
struct code_places {
	VEC(struct code_place) all;
	struct intern_table texts; /* safe to print */

	/* Private. */
	struct hashmap by_chain;
	struct intern_table stacks, sites;
};

/* So many names tell sites apart. */
#define NAMES_OF_A_SITE 4

/* Each returns an index in @all. */
u32 code_places__of_sample(struct code_places *places, const struct session_event *event);
u32 code_places__of_waker(struct code_places *places, const struct session_event *event,
			  const struct wait_cause *cause);
/* Makes it safe to print. */
u32 code_places__add_text(struct code_places *places, const char *text);
/* "file.c:12", or NULL. It may read debug information. */
const char *code_place__line(const struct code_place *place);
void code_places__free(struct code_places *places);

static inline const char *code_places__text(const struct code_places *places, u32 id)
{
	return intern__bytes(&places->texts, id);
}
