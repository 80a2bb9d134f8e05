#include "cmd/transfer/archive-symbols.h"

#include <errno.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text-file.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/dwarf-files.h"

struct packer {
	struct tar_writer *tar;
	struct session_options options;
	struct dso_store store;
	struct intern_table packed_ids, left_out_paths;
	size_t nr_parcels;
};

/* The files of one id, which share a folder and a link. */
struct parcel {
	const char *path;
	struct build_id id;
	const struct symbol_options *options;
	bool has_files;
};

static char *folder_of(const struct parcel *parcel)
{
	struct strbuf folder = { 0 };

	buildid_cache__folder(parcel->path, &parcel->id, &folder);
	return strbuf__detach(&folder);
}

static struct error *add_bytes(struct packer *packer, struct parcel *parcel, const char *kind,
			       const void *bytes, size_t size)
{
	autofree char *folder = folder_of(parcel);
	autofree char *name = xasprintf("%s/%s", folder, kind);

	parcel->has_files = true;
	log_debug("%s", name);
	return tar_writer__add_bytes(packer->tar, name, bytes, size);
}

static struct error *add_elf(struct packer *packer, struct parcel *parcel, const char *kind,
			     const struct elf_file *file)
{
	if (!file || !elf_file__has_id(file, &parcel->id))
		return NULL;
	return add_bytes(packer, parcel, kind, file->bytes, file->size);
}

static struct error *add_cached(struct packer *packer, struct parcel *parcel, const char *kind)
{
	const char *roots[] = { parcel->options->own_cache, parcel->options->cache_root };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		autofree char *path = NULL;
		STRBUF(contents);

		if (!roots[i] || !buildid_cache__has(roots[i], &parcel->id, kind))
			continue;
		path = buildid_cache__path(roots[i], &parcel->id, kind);
		TRY(file_read(path, &contents));
		return add_bytes(packer, parcel, kind, contents.data, contents.len);
	}
	return NULL;
}

static struct error *add_kallsyms(struct packer *packer, struct parcel *parcel)
{
	STRBUF(list);

	TRY(add_cached(packer, parcel, CACHE_KALLSYMS));
	if (parcel->has_files)
		return NULL;
	/* Without a copy, the symbols that were found are the running kernel's. */
	TRY(file_read("/proc/kallsyms", &list));
	return add_bytes(packer, parcel, CACHE_KALLSYMS, list.data, list.len);
}

static struct error *add_files(struct packer *packer, struct parcel *parcel, const struct dso *dso)
{
	if (dso->kind == DSO_JIT) {
		TRY(add_cached(packer, parcel, CACHE_JIT_MAP));
		TRY(add_cached(packer, parcel, CACHE_JITDUMP));
		return add_cached(packer, parcel, CACHE_JIT_CLOCK);
	}
	if (dso->kind == DSO_KERNEL && dso->origin == 'k')
		return add_kallsyms(packer, parcel);
	TRY(add_elf(packer, parcel, dso->kind == DSO_VDSO ? CACHE_VDSO : CACHE_ELF, dso->binary));
	return add_elf(packer, parcel, CACHE_DEBUG, dso->debug);
}

static bool is_new(struct intern_table *seen, const void *bytes, size_t size)
{
	size_t before = intern__count(seen);

	return intern__add(seen, bytes, size) == before;
}

/* Returns false if the id was claimed before. */
static bool claim(struct packer *packer, const struct build_id *id)
{
	return is_new(&packer->packed_ids, id->bytes, sizeof(id->bytes));
}

static struct error *add_link(struct packer *packer, const struct parcel *parcel)
{
	struct build_id_text text = build_id__text(&parcel->id);
	autofree char *link = xasprintf(".build-id/%.2s/%s", text.hex, text.hex + 2);
	autofree char *folder = folder_of(parcel);
	autofree char *target = xasprintf("../../%s", folder);

	packer->nr_parcels++;
	return tar_writer__add_link(packer->tar, link, target);
}

/* dwz moves what several debug files have in common to a file of its own. */
static struct error *pack_shared_dwarf(struct packer *packer, struct dso *dso)
{
	const struct elf_file *file = dso->debug ? dso->debug : dso->binary;
	__cleanup(dwarf_files__close) struct dwarf_files files = { 0 };
	struct parcel parcel;

	if (!file || !elf_file__section(file, ".gnu_debugaltlink", NULL) ||
	    !dwarf_files__open(&files, dso) || !files.shared_file ||
	    !claim(packer, &files.shared_file->build_id))
		return NULL;
	parcel = (struct parcel){ files.shared_file->path, files.shared_file->build_id,
				  dso->options, false };
	TRY(add_elf(packer, &parcel, CACHE_DEBUG, files.shared_file));
	return add_link(packer, &parcel);
}

static struct error *add_split_dwarf(struct packer *packer, struct parcel *parcel, struct dso *dso)
{
	const struct elf_file *file = dso->debug ? dso->debug : dso->binary, *package;
	__cleanup(dwarf_files__close) struct dwarf_files files = { 0 };
	bool is_split;

	/* Split units keep their addresses there. This spares expanding most other files. */
	if (!file || !elf_file__section(file, ".debug_addr", NULL) ||
	    !dwarf_files__open(&files, dso))
		return NULL;
	package = dwarf_files__find_package(&files, &is_split);
	if (package)
		return add_bytes(packer, parcel, CACHE_DWARF_PACKAGE, package->bytes,
				 package->size);
	if (is_split)
		log_warning("the .dwo files of %s are left out, so some inlined functions will not "
			    "be shown; gather them in %s.dwp with llvm-dwp, and run this again",
			    dso->long_name, dso->long_name);
	return NULL;
}

static struct error *pack_dso(struct packer *packer, struct dso *dso)
{
	struct parcel parcel = { dso->path, dso->file_id.size ? dso->file_id : dso->build_id,
				 dso->options, false };

	if (parcel.id.size && !claim(packer, &parcel.id))
		return NULL;
	dso__load(dso);
	/* The running kernel's list may have named a module, but it will not be there. */
	if (dso->kind == DSO_MODULE && dso->origin == 'k')
		dso__find_files(dso);
	if (parcel.id.size)
		TRY(add_files(packer, &parcel, dso));
	if (parcel.has_files) {
		TRY(add_split_dwarf(packer, &parcel, dso));
		TRY(add_link(packer, &parcel));
		return pack_shared_dwarf(packer, dso);
	}
	if (dso->symbols.len && dso->kind != DSO_KERNEL_CODE && !dso->has_recorded_names &&
	    is_new(&packer->left_out_paths, dso->path, strlen(dso->path)))
		log_warning("%s is left out: %s", dso->path,
			    parcel.id.size ? "there is no file of it to pack" :
					     "the recording has no id to find it by");
	return NULL;
}

static void resolve_sample(struct tool *tool, struct session *session,
			   const struct session_event *event)
{
	const struct sample_details *details = event->sample.details;

	session_event__leaf(event);
	session_event__stack(event);
	for (u64 i = 0; i < details->nr_branches; i++) {
		session_event__frame_anywhere(event, details->branches[i].from);
		session_event__frame_anywhere(event, details->branches[i].to);
	}
}

static struct error *pack_piece(struct packer *packer, const char *path, bool is_alone)
{
	__cleanup(session__close) struct session session = { 0 };
	struct tool tool = {
		.sample = resolve_sample,
		.frames = { .with_symbols = true, .by_function = true, .by_binary = true },
		.no_stack_warnings = !is_alone
	};
	autofree bool *is_hit = NULL;

	TRY(session__open(&session, &packer->options, path));
	TRY(session__run(&session, &tool));
	is_hit = xcalloc(packer->store.dsos.len + 1, sizeof(*is_hit));
	vec_for_each(frame, &session__resolver(&session)->table.frames) {
		if (frame->map)
			is_hit[frame->map->dso->id] = true;
	}
	vec_for_each(dso, &packer->store.dsos) {
		if (is_hit[(*dso)->id])
			TRY(pack_dso(packer, *dso));
	}
	return NULL;
}

/* A line starts with an id, as those of buildid-list do. There a space stands for none. */
static struct error *exclude_ids(struct packer *packer, const char *path)
{
	STRBUF(text);
	char *rest, *line;

	TRY(text_read_file(path, &text));
	rest = text.data;
	for (u32 number = 1; (line = text_next_line(&rest)); number++) {
		struct build_id id;

		if (!*line || strchr("#/[", *line))
			continue;
		line[strcspn(line, " \t")] = '\0';
		if (!build_id__parse(line, &id))
			return error__new("%s: line %u does not start with a build id", path,
					  number);
		claim(packer, &id);
	}
	return NULL;
}

static struct error *pack_pieces(struct packer *packer, const struct archive_request *request,
				 const str_vec *pieces)
{
	if (request->excluded_file)
		TRY(exclude_ids(packer, request->excluded_file));
	vec_for_each(piece, pieces) {
		/* The agent may have deleted its oldest since they were listed. */
		if (pieces->len > 1 && access(*piece, F_OK) && errno == ENOENT)
			continue;
		TRY(pack_piece(packer, *piece, pieces->len == 1));
		dso_store__keep_builds(&packer->store);
	}
	if (packer->nr_parcels || request->with_recording)
		return NULL;
	if (request->excluded_file)
		return error__new("%s leaves nothing to pack", request->excluded_file);
	return error__remedy(
		error__new("%s has no samples in a file that can be packed", request->recording),
		"'perf inject -b' adds build ids to a recording without any");
}

struct error *archive__add_symbols(struct tar_writer *tar, const struct archive_request *request,
				   const str_vec *pieces)
{
	struct packer packer = { .tar = tar, .options = *request->session };
	struct error *error;

	dso_store__init(&packer.store);
	packer.options.store = &packer.store;
	error = pack_pieces(&packer, request, pieces);
	dso_store__free(&packer.store);
	intern__free(&packer.packed_ids);
	intern__free(&packer.left_out_paths);
	return error;
}
