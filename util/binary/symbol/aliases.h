/* The one name that is shown for the symbols at an address. */
#pragma once

#include "binary/symbol/dso.h"

/* Appends a name of the DSO's, demangled unless the options forbid that. */
void dso__add_shown_name(struct dso *dso, const char *link_name, struct strbuf *name);
/* Chooses among aliases as upstream does, so that reports name the same functions. */
const struct symtab_entry *aliases__choose(struct dso *dso, const struct symtab_match *match,
					   struct strbuf *name);
/*
 * If other functions were folded into the chosen one because their code is identical, appends their
 * names to its @name: "parse (or scan, skip)".
 */
void aliases__add_folded(struct dso *dso, const struct symtab_match *match,
			 const struct symtab_entry *chosen, struct strbuf *name);
/* Whether one of them is shown under this name. */
bool aliases__include(struct dso *dso, const struct symtab_match *match, const char *name);
