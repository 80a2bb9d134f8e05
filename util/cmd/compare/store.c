#include "cmd/compare/store.h"

#include <errno.h>

#include "base/file.h"
#include "cmd/compare/shell.h"

struct error *store__open(struct store *store, const char *root)
{
	*store = (struct store){ .root = root ? xstrdup(root) : NULL };
	if (!root)
		TRY(directory_create_temporary("perf-compare", &store->root));
	else if (!*root)
		return error__new("the folder for the runs has no name");
	store->is_temporary = !root;
	for (enum side side = OLD; side < NR_SIDES; side++) {
		__cleanup(str_vec__free) str_vec names = { 0 };
		int code;

		store->sides[side] = xasprintf("%s/%s", store->root, side_name(side));
		code = directory_create(store->sides[side], 0777);
		if (!code)
			code = directory_list(store->sides[side], &names);
		if (code)
			return error__system(code, "cannot create %s", store->sides[side]);
		if (names.len)
			return error__remedy(error__new("%s is not empty", store->sides[side]),
					     "choose another folder, or remove the earlier runs");
	}
	return NULL;
}

struct error *store__begin_run(struct store *store, size_t place)
{
	autofree char *root = realpath(store->root, NULL);

	if (!root)
		return error__system(errno, "cannot use %s", store->root);
	while (store->scratch.len <= place)
		vec_push(&store->scratch,
			 xasprintf("%s/.running-%d-%zu", root, getpid(), store->scratch.len));
	remove_tree(store->scratch.items[place]);
	return mkdir(store->scratch.items[place], 0777) ?
		       error__system(errno, "cannot create %s", store->scratch.items[place]) :
		       NULL;
}

struct error *store__keep_run(struct store *store, size_t place, enum side side)
{
	autofree char *folder = xasprintf("%s/%zu", store->sides[side], store->counts[side] + 1);

	if (rename(store->scratch.items[place], folder))
		return error__system(errno, "cannot create %s", folder);
	store->counts[side]++;
	return NULL;
}

void store__close(struct store *store)
{
	if (store->is_temporary)
		remove_tree(store->root);
	vec_for_each(folder, &store->scratch)
		remove_tree(*folder);
	for (enum side side = OLD; side < NR_SIDES; side++)
		free(store->sides[side]);
	str_vec__free(&store->scratch);
	free(store->root);
	*store = (struct store){ 0 };
}
