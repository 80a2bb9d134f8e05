/* What completion offers for the word being typed. */
#pragma once

#include "cli/options.h"

/* What the shell should add, since it knows these better than we do. */
enum offer_kind {
	OFFER_WORDS, /* nothing */
	OFFER_FILES,
	OFFER_FOLDERS,
	OFFER_USERS,
	OFFER_PROGRAM, /* the rest of the line is another program's */
};

struct offer {
	enum offer_kind kind;
	const char *stem;    /* the end of the word, which a candidate replaces */
	struct strbuf lines; /* "CANDIDATE\tDESCRIPTION\n" */
};

/* Keeps a candidate if it starts with the stem. @description may be NULL. */
void offer__add(struct offer *offer, const char *candidate, const char *description);
void offer__add_all(struct offer *offer, const str_vec *candidates);
/* Moves the stem past the last of the @separators in it. */
void offer__start_after(struct offer *offer, const char *separators);

/* The values of an option, chosen by the name of its argument. */
void offer__add_values(struct offer *offer, const struct option *option);
void offer__add_events(struct offer *offer);
void offer__add_metrics(struct offer *offer);
