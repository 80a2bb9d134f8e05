#include "binary/symbol/dwarf-files.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/loaders.h"

static Dwarf *open_dwarf(struct elf_file *file, struct pool *pool)
{
	elf_file__inflate_debug_sections(file, pool);
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

/* Takes ownership of @path. */
static void try_shared_file(struct dwarf_files *files, char *path, const struct build_id *id)
{
	autoelf struct elf_file *file = files->shared_file ? NULL : elf_file__open(path);

	free(path);
	if (file && build_id__equal(&file->build_id, id))
		files->shared_file = steal(file);
}

static char *beside(const char *path, const char *name)
{
	autofree char *real_path = realpath(path, NULL);
	autofree char *folder = path_dirname(real_path ? real_path : path);

	return xasprintf("%s/%s", folder, name);
}

static void attach_shared_file(struct dwarf_files *files, struct dso *dso,
			       const struct elf_file *file)
{
	autofree char *original = dso__rooted_path(dso, dso->path);
	autofree char *by_id = NULL;
	struct build_id_text text;
	const void *id_bytes;
	struct build_id id;
	const char *name;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(files->dwarf, &name, &id_bytes);

	if (id_size <= 0)
		return;
	id = build_id__from(id_bytes, (size_t)id_size);
	text = build_id__text(&id);
	by_id = xasprintf("/usr/lib/debug/.build-id/%.2s/%s.debug", text.hex, text.hex + 2);
	try_shared_file(files,
			name[0] == '/' ? dso__rooted_path(dso, name) : beside(file->path, name),
			&id);
	try_shared_file(files, beside(original, name), &id);
	try_shared_file(files, dso__rooted_path(dso, by_id), &id);
	if (!files->shared_file)
		files->shared_file = dso__open_cached(dso, &id, CACHE_DEBUG);
	if (!files->shared_file)
		files->shared_file = dso__fetch(dso, &id, DEBUGINFOD_DEBUG_FILE);
	files->shared =
		files->shared_file ? open_dwarf(files->shared_file, dso->commons->pool) : NULL;
	if (files->shared)
		dwarf_setalt(files->dwarf, files->shared);
	else
		dso__warn(dso, error__new("%s needs the shared debug file %s with build id %s; "
					  "without it some inlined functions have no names",
					  dso->path, name, text.hex));
}

bool dwarf_files__open(struct dwarf_files *files, struct dso *dso)
{
	struct elf_file *file;

	dso__load(dso);
	LOCKED(&dso->files_lock);
	dso__load_debug_info(dso);
	file = dso->debug && dso->debug->has_debug_info ? dso->debug : dso->binary;
	*files = (struct dwarf_files){ .dso = dso, .file = file };
	/* A kernel module's DWARF is wrong until it is relocated, which we do not do. */
	if (!file || !file->has_debug_info || file->header.e_type == ET_REL)
		return false;
	files->dwarf = open_dwarf(file, dso->commons->pool);
	if (!files->dwarf) {
		dso__warn(files->dso, error__new("cannot read the debug information of %s: %s",
						 file->path, dwarf_errmsg(-1)));
		return false;
	}
	attach_shared_file(files, dso, file);
	return true;
}

/* No check is needed, since a unit is found by the hash of its DWARF. */
static void find_packages(struct dwarf_files *files)
{
	struct dso *dso = files->dso;
	const char *debug = dso->debug ? dso->debug->path : NULL;
	const struct build_id *id = dso->file_id.size ? &dso->file_id : &dso->build_id;
	autofree char *own = xasprintf("%s.dwp", dso->path);
	autofree char *installed = xasprintf("/usr/lib/debug%s", own);
	__cleanup(str_vec__free) str_vec paths = { 0 };

	files->has_looked_for_packages = true;
	vec_push(&paths, dso__cached_path(dso, id, CACHE_DWARF_PACKAGE));
	vec_push(&paths, dso__rooted_path(dso, own));
	vec_push(&paths, dso__rooted_path(dso, installed));
	if (debug)
		vec_push(&paths, xasprintf("%s.dwp", debug));
	if (debug && str_ends_with(debug, ".debug"))
		vec_push(&paths, xasprintf("%.*s.dwp", (int)(strrchr(debug, '.') - debug), debug));
	vec_for_each(path, &paths) {
		struct elf_file *package = elf_file__open(*path);

		if (package) {
			elf_file__inflate_debug_sections(package, dso->commons->pool);
			vec_push(&files->packages, package);
		}
	}
}

struct packed_unit *dwarf_files__open_packed_unit(struct dwarf_files *files, Dwarf_Die *skeleton)
{
	if (!files->has_looked_for_packages)
		find_packages(files);
	vec_for_each(package, &files->packages) {
		struct packed_unit *unit = packed_unit__open(*package, files->file, skeleton);

		if (unit)
			return unit;
	}
	if (!files->has_warned_of_split_unit)
		dso__warn(files->dso,
			  error__new("%s has split debug information that is in no .dwo file and "
				     "not in %s.dwp, so some inlined functions are not shown",
				     files->dso->long_name, files->dso->short_name));
	files->has_warned_of_split_unit = true;
	return NULL;
}

const struct elf_file *dwarf_files__find_package(struct dwarf_files *files, bool *is_split)
{
	Dwarf_CU *handle = NULL;
	Dwarf_Die skeleton;
	u8 type;

	*is_split = false;
	while (dwarf_get_units(files->dwarf, handle, &handle, NULL, &type, &skeleton, NULL) == 0) {
		if (type != DW_UT_skeleton)
			continue;
		*is_split = true;
		if (!files->has_looked_for_packages)
			find_packages(files);
		vec_for_each(package, &files->packages) {
			struct packed_unit *unit =
				packed_unit__open(*package, files->file, &skeleton);

			if (unit) {
				packed_unit__close(unit);
				return *package;
			}
		}
	}
	return NULL;
}

void dwarf_files__close(struct dwarf_files *files)
{
	vec_for_each(package, &files->packages)
		elf_file__close(*package);
	vec_free(&files->packages);
	dwarf_end(files->dwarf);
	dwarf_end(files->shared);
	elf_file__close(files->shared_file);
}
