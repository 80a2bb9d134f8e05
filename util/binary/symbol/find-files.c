/* The search for the binary that ran. */
#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/elf-symbols.h"
#include "binary/symbol/file-id.h"
#include "binary/symbol/held-files.h"
#include "binary/symbol/loaders.h"
#include "binary/symbol/vdso.h"

#define DELETED " (deleted)"

char *dso__rooted_path(const struct dso *dso, const char *path)
{
	const char *symfs = dso->options->symfs;

	if (dso->options->is_symfs_flat)
		path = path_basename(path);
	return xasprintf("%s%s%s", symfs ? symfs : "", symfs && path[0] != '/' ? "/" : "", path);
}

char *dso__cached_path(const struct dso *dso, const struct build_id *id, const char *kind)
{
	const char *own = dso->options->own_cache, *usual = dso->options->cache_root;
	autofree char *path = own && id->size ? buildid_cache__path(own, id, kind) : NULL;

	if (path && access(path, R_OK) == 0)
		return steal(path);
	return usual && id->size ? buildid_cache__path(usual, id, kind) : xstrdup("");
}

struct elf_file *dso__open_cached(const struct dso *dso, const struct build_id *id,
				  const char *kind)
{
	autofree char *path = dso__cached_path(dso, id, kind);

	return elf_file__keep_if_id(elf_file__open(path), id);
}

struct elf_file *dso__fetch(const struct dso *dso, const struct build_id *id,
			    enum debuginfod_artifact artifact)
{
	return dso->options->no_debuginfod ? NULL : debuginfod__fetch(id, artifact);
}

static const struct build_id *wanted_id(const struct dso *dso)
{
	return dso->file_id.size ? &dso->file_id : &dso->build_id;
}

static void note_missing(struct dso *dso, const char *path, const char *why)
{
	if (dso->build_id.size)
		dso->problem = error__remedy(
			error__new("%s %s, so the samples of build id %s are shown as addresses",
				   path, why, build_id__text(&dso->build_id).hex),
			"run 'perf buildid-cache --add FILE' on that build, or 'perf archive' "
			"where it was recorded");
	else
		dso->problem = error__remedy(
			error__new("%s %s, so its samples are shown as addresses", path, why),
			"record again, or give --symfs a tree that holds the recorded file");
}

static struct elf_file *keep_if_mappable(const struct dso *dso, struct elf_file *file)
{
	u64 shift;

	if (!file || dso__find_offset_shift(dso, file, &shift))
		return file;
	elf_file__close(file);
	return NULL;
}

/* A program in a container has its own root, for as long as it runs. */
static struct elf_file *open_through_process(const struct dso *dso)
{
	char *candidates[] = {
		xasprintf("/proc/%d/root%s", dso->pid, dso->path),
		xasprintf("/proc/%d/exe", dso->pid),
		xasprintf("/proc/%d/map_files/%llx-%llx", dso->pid, dso->code_address,
			  dso->code_address + dso->code_size),
	};
	struct elf_file *file = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		if (!file && dso->pid > 0 && !dso->options->symfs && wanted_id(dso)->size)
			file = elf_file__keep_if_id(elf_file__open(candidates[i]), wanted_id(dso));
		free(candidates[i]);
	}
	return file;
}

static struct elf_file *open_held(const struct dso *dso)
{
	struct mapped_file file = { dso->path, dso->build_id, dso->inode, dso->inode_generation };

	return keep_if_mappable(dso, held_files__open(dso->options->held, &file));
}

static const char *why_unfit(const struct dso *dso, const struct elf_file *file)
{
	u64 shift;

	if (!dso->build_id.size && (!dso->file_id.size || file_id__is_lost(&dso->file_id)))
		return dso__doubt_about(dso, file);
	if (elf_file__has_id(file, wanted_id(dso)))
		return dso__find_offset_shift(dso, file, &shift) ?
			       NULL :
			       "is laid out differently from the file that ran";
	return dso->options->is_from_this_host && !dso->options->symfs ?
		       "has changed since the recording" :
		       "is another build than the recorded one";
}

static struct elf_file *open_original(struct dso *dso)
{
	autofree char *path = dso__rooted_path(dso, dso->path);
	autoelf struct elf_file *file = NULL;
	const char *why;

	/* An upgrade may have put the same build back. */
	if (wanted_id(dso)->size && str_ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	errno = ENOENT;
	if (dso->kind == DSO_MODULE)
		file = dso->path[0] == '[' ? NULL : elf_file__open_module(path);
	else
		file = elf_file__open(path);
	if (file)
		why = why_unfit(dso, file);
	else if (errno == ENOENT || errno == ENOTDIR)
		why = "is missing";
	else if (errno != ENOEXEC && errno != EINVAL)
		why = "cannot be read";
	else
		why = wanted_id(dso)->size ? "is no longer an ELF file" : NULL;
	if (!why)
		return steal(file);
	/* Data files and shared memory are mapped too, and have no symbols to miss. */
	if (dso->code_size || dso->kind == DSO_MODULE)
		note_missing(dso, path, why);
	return keep_if_mappable(dso, open_through_process(dso));
}

/* The cache holds one file for a build id, which may be a twin with other symbols. */
static void prefer_original_names(struct dso *dso)
{
	u32 cached = dso->kind == DSO_FILE && dso->build_id.size && !dso->file_id.size ?
			     elf_symbols__fingerprint(dso->binary) :
			     0;
	autofree char *path = dso__rooted_path(dso, dso->path);
	struct elf_file *file =
		cached ? elf_file__keep_if_id(elf_file__open(path), &dso->build_id) : NULL;

	file = keep_if_mappable(dso, file);
	if (file && elf_file__richness(file) >= elf_file__richness(dso->binary) &&
	    timespec_ns(file->status.st_mtim) <= dso->options->recorded_at_ns &&
	    elf_symbols__fingerprint(file) != cached) {
		elf_file__close(dso->binary);
		dso->binary = steal(file);
		dso->origin = 'd';
	}
	elf_file__close(file);
}

static struct elf_file *open_running_vdso(struct dso *dso)
{
	struct elf_file *file = NULL;

	if (dso->build_id.size)
		file = elf_file__keep_if_id(vdso__open_running(dso->path), &dso->build_id);
	else if (dso->options->is_from_this_kernel)
		file = vdso__open_running(dso->path);
	if (!file && dso->build_id.size)
		note_missing(dso, dso->path, "is another kernel's");
	return file;
}

void dso__find_files(struct dso *dso)
{
	bool is_vdso = dso->kind == DSO_VDSO;
	u64 address;

	dso->binary = keep_if_mappable(
		dso, dso__open_cached(dso, wanted_id(dso), is_vdso ? CACHE_VDSO : CACHE_ELF));
	dso->origin = dso->binary ? 'B' : 'd';
	prefer_original_names(dso);
	if (!dso->binary && dso->options->held)
		dso->binary = open_held(dso);
	if (!dso->binary)
		dso->binary = is_vdso ? open_running_vdso(dso) : open_original(dso);
	if (!dso->binary)
		dso->binary = keep_if_mappable(
			dso, dso__fetch(dso, &dso->build_id, DEBUGINFOD_EXECUTABLE));
	if (dso->binary)
		dso__find_offset_shift(dso, dso->binary, &dso->offset_shift);
	dso__find_debug_file(dso);
	/* Its offsets are not those of the file that ran. */
	if (dso->binary && !dso->binary->has_code && dso->binary->symtab && !dso->debug)
		dso->debug = steal(dso->binary);
	if (!dso->binary && dso->kind != DSO_MODULE &&
	    !dso__address_in_debug_file(dso, dso->code_offset, &address))
		elf_file__close(steal(dso->debug));
	if (dso->debug)
		dso->origin = 'D';
	if (dso->binary || dso->debug)
		error__free(steal(dso->problem));
	else
		dso->origin = '!';
}
