/*
 * The binaries of one recording, or of several that are read in turn, and the threads that load
 * them. Only the thread that made the store changes it.
 */
#pragma once

#include "base/intern.h"
#include "binary/symbol/dso.h"

struct dso_store {
	struct dso_commons commons;
	VEC(struct dso *) dsos; /* by id */

	/* Private. */
	struct intern_table keys; /* in step with dsos */
	struct arena storage;
};

/* It must not move. */
void dso_store__init(struct dso_store *store);
void dso_store__free(struct dso_store *store);
/* A copy that lives as long as the store, as a DSO's options must. */
struct symbol_options *dso_store__keep_options(struct dso_store *store,
					       const struct symbol_options *options);

/* NULL if none was added under the key. */
struct dso *dso_store__find(const struct dso_store *store, const struct strbuf *key);
/* With a NULL @key, no lookup finds it. */
struct dso *dso_store__add(struct dso_store *store, const struct strbuf *key, enum dso_kind kind,
			   const char *path, const char *short_name,
			   const struct symbol_options *options);
/* Frees the others. @is_kept goes by id, and those that remain get new ids. */
void dso_store__keep_only(struct dso_store *store, const bool *is_kept);
/* Between recordings: keeps what was loaded and is known by its build id. */
void dso_store__keep_builds(struct dso_store *store);
/* Has the DSO read again on next need. Its symbols end here. */
void dso_store__unload(struct dso_store *store, struct dso *dso);

/*
 * While several threads use the DSOs, their warnings wait. Ending the hold gives them in the order
 * of the DSOs, so that the threads' timing does not show.
 */
void dso_store__hold_warnings(struct dso_store *store, bool holds);
