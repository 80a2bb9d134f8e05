#include "binary/symbol/dso-store.h"

#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/given-names.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/overloads.h"
#include "binary/symbol/source-places.h"
#include "binary/unwind/cfi.h"

void dso_store__init(struct dso_store *store)
{
	*store = (struct dso_store){ .commons.pool = pool__new(pool__default_workers()) };
}

/* Leaves what the recording says of it. */
static void free_loaded(struct dso *dso)
{
	if (dso__was_requested(dso))
		pool__wait(dso->commons->pool, &dso->loading);
	source_places__free(dso->places);
	cfi_table__close(dso->cfi);
	free(dso->go);
	elf_file__close(dso->binary);
	elf_file__close(dso->debug);
	elf_file__close(dso->mini_debug);
	if (dso->jitdump)
		jitdump__free(dso->jitdump);
	free(dso->jitdump);
	strbuf__free(&dso->listing);
	vec_free(&dso->symbols);
	vec_free(&dso->stubs);
	symtab_index__free(&dso->index);
	vec_free(&dso->made);
	vec_free(&dso->made_stubs);
	given_names__free(dso->given);
	overloads__free(dso->overloads);
	arena__free(&dso->storage);
	error__free(dso->problem);
	error__free(dso->unsaid_problem);
	vec_for_each(warning, &dso->held_warnings)
		error__free(*warning);
	vec_free(&dso->held_warnings);
	error__free(dso->reuse);
}

static void free_dso(struct dso *dso)
{
	free_loaded(dso);
	arena__free(&dso->own_names);
	free(dso);
}

void dso_store__free(struct dso_store *store)
{
	/* Loads that were only asked for ahead of need do not start. */
	pool__free(store->commons.pool);
	vec_for_each(dso, &store->dsos) {
		(*dso)->is_requested = false;
		free_dso(*dso);
	}
	vec_free(&store->dsos);
	intern__free(&store->keys);
	arena__free(&store->storage);
}

struct symbol_options *dso_store__keep_options(struct dso_store *store,
					       const struct symbol_options *options)
{
	struct symbol_options *kept = arena__copy(&store->storage, options, sizeof(*options));

	if (options->cache_root)
		kept->cache_root = arena__strdup(&store->storage, options->cache_root);
	if (options->own_cache)
		kept->own_cache = arena__strdup(&store->storage, options->own_cache);
	kept->os_release = arena__strdup(&store->storage, options->os_release);
	return kept;
}

struct dso *dso_store__find(const struct dso_store *store, const struct strbuf *key)
{
	u32 id = intern__find(&store->keys, key->data, key->len);

	return id == NO_ID ? NULL : store->dsos.items[id];
}

static void make_unloaded(struct dso *dso)
{
	size_t start = offsetof(struct dso, binary);

	memset((char *)dso + start, 0, sizeof(*dso) - start);
	dso->origin = '!';
	dso->loading.run = dso__run_loading;
	pthread_mutex_init(&dso->names_lock, NULL);
	pthread_mutex_init(&dso->files_lock, NULL);
}

static u32 add_key(struct intern_table *keys, const void *key, size_t size)
{
	return size ? intern__add(keys, key, size) : intern__add_unlisted(keys, NULL, 0);
}

struct dso *dso_store__add(struct dso_store *store, const struct strbuf *key, enum dso_kind kind,
			   const char *path, const char *short_name,
			   const struct symbol_options *options)
{
	struct dso *dso = xcalloc(1, sizeof(*dso));

	dso->kind = kind;
	dso->id = add_key(&store->keys, key ? key->data : NULL, key ? key->len : 0);
	dso->path = arena__strdup(&dso->own_names, path);
	dso->long_name = arena__keep_printable(&dso->own_names, path);
	dso->short_name = arena__keep_printable(&dso->own_names, short_name);
	dso->options = options;
	dso->commons = &store->commons;
	make_unloaded(dso);
	vec_push(&store->dsos, dso);
	return dso;
}

void dso_store__keep_only(struct dso_store *store, const bool *is_kept)
{
	struct intern_table keys = { 0 };

	for (u32 id = 0; id < store->dsos.len; id++) {
		struct dso *dso = store->dsos.items[id];

		if (!is_kept[id]) {
			free_dso(dso);
			continue;
		}
		dso->id = add_key(&keys, intern__bytes(&store->keys, id),
				  intern__size(&store->keys, id));
		store->dsos.items[dso->id] = dso;
	}
	store->dsos.len = intern__count(&keys);
	intern__free(&store->keys);
	store->keys = keys;
}

void dso_store__keep_builds(struct dso_store *store)
{
	autofree bool *is_kept = xcalloc(store->dsos.len, sizeof(bool));

	vec_for_each(slot, &store->dsos) {
		struct dso *dso = *slot;

		is_kept[dso->id] = dso->is_ready && dso->symbols.len && dso->build_id.size &&
				   !dso->file_id.size && intern__size(&store->keys, dso->id);
		/* No process of the next recording is the one that mapped it. */
		if (is_kept[dso->id])
			dso->pid = 0;
	}
	dso_store__keep_only(store, is_kept);
	memset(store->commons.nr_warnings, 0, sizeof(store->commons.nr_warnings));
}

void dso_store__unload(struct dso_store *store, struct dso *dso)
{
	free_loaded(dso);
	make_unloaded(dso);
}

void dso_store__hold_warnings(struct dso_store *store, bool holds)
{
	store->commons.holds_warnings = holds;
	for (size_t i = 0; !holds && i < store->dsos.len; i++)
		dso__release_warnings(store->dsos.items[i]);
}
