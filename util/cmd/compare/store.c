#include "cmd/compare/store.h"

#include <errno.h>
#include <ftw.h>

#include "base/file.h"

#define OPEN_FOLDERS 8

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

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
	store->scratch = xasprintf("%s/.running-%d", store->root, getpid());
	return NULL;
}

struct error *store__begin_run(struct store *store)
{
	remove_tree(store->scratch);
	return mkdir(store->scratch, 0777) ?
		       error__system(errno, "cannot create %s", store->scratch) :
		       NULL;
}

struct error *store__keep_run(struct store *store, enum side side)
{
	autofree char *folder = xasprintf("%s/%zu", store->sides[side], store->counts[side] + 1);

	if (rename(store->scratch, folder))
		return error__system(errno, "cannot create %s", folder);
	store->counts[side]++;
	return NULL;
}

void store__close(struct store *store)
{
	if (store->is_temporary)
		remove_tree(store->root);
	else if (store->scratch)
		remove_tree(store->scratch);
	for (enum side side = OLD; side < NR_SIDES; side++)
		free(store->sides[side]);
	free(store->scratch);
	free(store->root);
	*store = (struct store){ 0 };
}
