#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/dwarf-files.h"
#include "cmd/transfer/archive.h"
#include "cmd/transfer/libarchive.h"

struct packer {
	struct libarchive library;
	struct archive *archive;
	const char *cache_root;
	struct intern_table packed_ids;
	size_t nr_parcels;
	time_t now;
};

/* The files of one id, which share a folder and a link. */
struct parcel {
	const char *path;
	struct build_id id;
	bool has_files;
};

static char *folder_of(const struct parcel *parcel)
{
	struct strbuf folder = { 0 };

	buildid_cache__folder(parcel->path, &parcel->id, &folder);
	return strbuf__detach(&folder);
}

static struct error *add_member(struct packer *packer, const char *name, const char *link_target,
				const void *bytes, size_t size)
{
	const struct libarchive *library = &packer->library;
	struct archive_entry *entry = library->archive_entry_new();
	bool written;

	library->archive_entry_set_pathname(entry, name);
	library->archive_entry_set_mode(entry, link_target ? S_IFLNK | 0777 : S_IFREG | 0600);
	library->archive_entry_set_symlink(entry, link_target);
	library->archive_entry_set_size(entry, (s64)size);
	library->archive_entry_set_mtime(entry, packer->now, 0);
	written = library->archive_write_header(packer->archive, entry) >= ARCHIVE_WARN;
	library->archive_entry_free(entry);
	for (size_t done = 0; written && done < size;) {
		ssize_t taken = library->archive_write_data(packer->archive,
							    (const u8 *)bytes + done, size - done);

		written = taken > 0;
		done += (size_t)taken;
	}
	return written ? NULL : libarchive__error(library, packer->archive);
}

static struct error *add_bytes(struct packer *packer, struct parcel *parcel, const char *kind,
			       const void *bytes, size_t size)
{
	autofree char *folder = folder_of(parcel);
	autofree char *name = xasprintf("%s/%s", folder, kind);

	parcel->has_files = true;
	log_debug("%s", name);
	return add_member(packer, name, NULL, bytes, size);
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
	autofree char *path = NULL;
	STRBUF(contents);

	if (!packer->cache_root || !buildid_cache__has(packer->cache_root, &parcel->id, kind))
		return NULL;
	path = buildid_cache__path(packer->cache_root, &parcel->id, kind);
	TRY(file_read(path, &contents));
	return add_bytes(packer, parcel, kind, contents.data, contents.len);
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

/* Returns false if the id was claimed before. */
static bool claim(struct packer *packer, const struct build_id *id)
{
	size_t before = intern__count(&packer->packed_ids);

	return intern__add(&packer->packed_ids, id->bytes, sizeof(id->bytes)) == before;
}

static struct error *add_link(struct packer *packer, const struct parcel *parcel)
{
	struct build_id_text text = build_id__text(&parcel->id);
	autofree char *link = xasprintf(".build-id/%.2s/%s", text.hex, text.hex + 2);
	autofree char *folder = folder_of(parcel);
	autofree char *target = xasprintf("../../%s", folder);

	packer->nr_parcels++;
	return add_member(packer, link, target, NULL, 0);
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
	parcel = (struct parcel){ files.shared_file->path, files.shared_file->build_id, false };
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
				 false };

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
	if (dso->symbols.len && dso->kind != DSO_KERNEL_CODE && !dso->has_recorded_names)
		log_warning("%s is left out: %s", dso->path,
			    parcel.id.size ? "there is no file of it to pack" :
					     "the recording has no id to find it by");
	return NULL;
}

static struct error *write_archive(struct packer *packer, const struct session *session, int fd)
{
	const struct libarchive *library = &packer->library;
	const struct dso_store *store = session->machine.store;
	autofree bool *is_hit = xcalloc(store->dsos.len + 1, sizeof(*is_hit));

	if (library->archive_write_set_format_gnutar(packer->archive) ||
	    library->archive_write_add_filter_bzip2(packer->archive) < ARCHIVE_WARN ||
	    library->archive_write_open_fd(packer->archive, fd))
		return libarchive__error(library, packer->archive);
	vec_for_each(frame, &session__resolver(session)->table.frames) {
		if (frame->map)
			is_hit[frame->map->dso->id] = true;
	}
	vec_for_each(dso, &store->dsos) {
		if (is_hit[(*dso)->id])
			TRY(pack_dso(packer, *dso));
	}
	return library->archive_write_close(packer->archive) ?
		       libarchive__error(library, packer->archive) :
		       NULL;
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

struct error *archive__pack(struct session *session, const char *path)
{
	struct packer packer = { .cache_root = session->machine.options->cache_root,
				 .now = time(NULL) };
	autofree char *unfinished = xasprintf("%s.XXXXXX", path);
	struct tool tool = {
		.sample = resolve_sample,
		.frames = { .with_symbols = true, .by_function = true, .by_binary = true }
	};
	struct error *error;
	int fd;

	TRY(output_spares_recording(path));
	TRY(libarchive__load(&packer.library));
	TRY(session__run(session, &tool));
	fd = mkostemp(unfinished, O_CLOEXEC);
	if (fd < 0)
		return error__system(errno, "cannot create %s", path);
	packer.archive = packer.library.archive_write_new();
	error = error__context(write_archive(&packer, session, fd), "cannot write %s", path);
	packer.library.archive_write_free(packer.archive);
	if (!error && !packer.nr_parcels)
		error = error__remedy(error__new("%s has no samples in a file that can be packed",
						 session->reader.name),
				      "'perf inject -b' adds build ids to a recording without any");
	if ((close(fd) || (!error && rename(unfinished, path))) && !error)
		error = error__system(errno, "cannot write %s", path);
	if (error)
		unlink(unfinished);
	intern__free(&packer.packed_ids);
	return error;
}
