#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/buildid-cache.h"
#include "transfer/archive.h"
#include "transfer/libarchive.h"

struct packer {
	struct libarchive library;
	struct archive *archive;
	const char *cache_root;
	struct intern_table packed_ids;
	time_t now;
};

/* One DSO's files, which share a folder and a link. */
struct parcel {
	const struct dso *dso;
	struct build_id id;
	struct strbuf folder;
	bool has_files;
};

static struct error *add_member(struct packer *packer, const char *name, const char *link_target,
				const void *bytes, size_t size)
{
	const struct libarchive *library = &packer->library;
	struct archive_entry *entry = library->archive_entry_new();
	bool written;

	library->archive_entry_set_pathname(entry, name);
	library->archive_entry_set_mode(entry, link_target ? S_IFLNK | 0777 : S_IFREG | 0644);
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
	autofree char *name = xasprintf("%s/%s", parcel->folder.data, kind);

	parcel->has_files = true;
	log_debug("%s", name);
	return add_member(packer, name, NULL, bytes, size);
}

static struct error *add_elf(struct packer *packer, struct parcel *parcel, const char *kind,
			     const struct elf_file *file)
{
	size_t size = 0;
	const char *bytes = file ? elf_rawfile(file->elf, &size) : NULL;
	struct build_id id = bytes ? elf_file__id(file) : parcel->id;

	return bytes && build_id__equal(&id, &parcel->id) ?
		       add_bytes(packer, parcel, kind, bytes, size) :
		       NULL;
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

static struct error *add_files(struct packer *packer, struct parcel *parcel)
{
	const struct dso *dso = parcel->dso;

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

static struct error *pack_dso(struct packer *packer, struct dso *dso)
{
	struct parcel parcel = {
		dso, dso->build_id.size ? dso->build_id : dso->file_id, { 0 }, false
	};
	size_t before = intern__count(&packer->packed_ids);
	struct build_id_text text = build_id__text(&parcel.id);
	autofree char *link = xasprintf(".build-id/%.2s/%s", text.hex, text.hex + 2);
	autofree char *target = NULL;
	struct error *error = NULL;

	if (parcel.id.size &&
	    intern__add(&packer->packed_ids, parcel.id.bytes, sizeof(parcel.id.bytes)) < before)
		return NULL;
	dso__load(dso);
	/* The running kernel's list may have named a module, but it will not be there. */
	if (dso->kind == DSO_MODULE && dso->origin == 'k')
		dso__find_files(dso);
	buildid_cache__folder(dso->path, &parcel.id, &parcel.folder);
	target = xasprintf("../../%s", parcel.folder.data);
	if (parcel.id.size)
		error = add_files(packer, &parcel);
	strbuf__free(&parcel.folder);
	if (!error && parcel.has_files)
		return add_member(packer, link, target, NULL, 0);
	if (!error && dso->symbols.len && dso->kind != DSO_KERNEL_CODE)
		log_warning("%s is left out: %s", dso->path,
			    parcel.id.size ? "there is no file of it to pack" :
					     "the recording has no id to find it by");
	return error;
}

static struct error *write_archive(struct packer *packer, struct machine *machine, int fd)
{
	const struct libarchive *library = &packer->library;
	autofree bool *is_hit = xcalloc(machine->dsos.len + 1, sizeof(*is_hit));

	if (library->archive_write_set_format_gnutar(packer->archive) ||
	    library->archive_write_add_filter_bzip2(packer->archive) < ARCHIVE_WARN ||
	    library->archive_write_open_fd(packer->archive, fd))
		return libarchive__error(library, packer->archive);
	vec_for_each(frame, &machine->frames) {
		if (frame->map)
			is_hit[frame->map->dso->id] = true;
	}
	vec_for_each(dso, &machine->dsos) {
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

	session__leaf(session, event);
	session__stack(session, event);
	for (u64 i = 0; i < details->nr_branches; i++) {
		machine__frame_anywhere(&session->machine, event->thread, event->sample.cpumode,
					details->branches[i].from);
		machine__frame_anywhere(&session->machine, event->thread, event->sample.cpumode,
					details->branches[i].to);
	}
}

struct error *archive__pack(struct session *session, const char *path)
{
	struct packer packer = { .cache_root = session->machine.options->cache_root,
				 .now = time(NULL) };
	autofree char *unfinished = xasprintf("%s.XXXXXX", path);
	struct tool tool = { .sample = resolve_sample, .wants_symbols = true };
	struct error *error;
	int fd;

	TRY(libarchive__load(&packer.library));
	TRY(session__run(session, &tool));
	fd = mkostemp(unfinished, O_CLOEXEC);
	if (fd < 0)
		return error__system(errno, "cannot create %s", path);
	packer.archive = packer.library.archive_write_new();
	error = error__context(write_archive(&packer, &session->machine, fd), "cannot write %s",
			       path);
	packer.library.archive_write_free(packer.archive);
	if (!error && !intern__count(&packer.packed_ids))
		error = error__remedy(error__new("%s has no samples in a binary with a build id",
						 session->reader.name),
				      "'perf inject -b' adds build ids to a recording without any");
	if ((close(fd) || (!error && rename(unfinished, path))) && !error)
		error = error__system(errno, "cannot write %s", path);
	if (error)
		unlink(unfinished);
	intern__free(&packer.packed_ids);
	return error;
}
