#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "cmd/transfer/archive-symbols.h"
#include "format/data/piece-folder.h"

struct packing {
	const struct archive_request *request;
	const char *path;
	struct libarchive library;
	str_vec pieces;
};

static struct error *write_symbols(const struct packing *packing, int fd)
{
	struct tar_writer tar;
	struct error *error = tar_writer__start(&tar, &packing->library, fd, packing->path,
						packing->request->is_zstd);

	return tar_writer__end(
		&tar, error ?: archive__add_symbols(&tar, packing->request, &packing->pieces));
}

/* A folder is a recording of "record --threads". */
static struct error *add_recorded(struct tar_writer *tar, const char *path, const char *name)
{
	__cleanup(str_vec__free) str_vec entries = { 0 };
	autoclose int fd = file_open_regular(path, NULL);
	int code = errno;

	if (fd >= 0) {
		log_debug("%s", name);
		return tar_writer__add_file(tar, name, fd);
	}
	if (code == ENOENT) {
		log_warning("%s is left out: it was deleted meanwhile", path);
		return NULL;
	}
	if (directory_list(path, &entries))
		return error__system(code, "cannot read %s", path);
	vec_for_each(entry, &entries) {
		autofree char *inner_path = xasprintf("%s/%s", path, *entry);
		autofree char *inner_name = xasprintf("%s/%s", name, *entry);

		if (archive__is_part_of_threads(*entry))
			TRY(add_recorded(tar, inner_path, inner_name));
	}
	return NULL;
}

static struct error *add_everything(const struct packing *packing, struct tar_writer *tar,
				    int symbols)
{
	const char *recording = packing->request->recording;
	bool is_folder = path_is_piece_folder(recording);

	vec_for_each(piece, &packing->pieces) {
		autofree char *name = xasprintf("%s%s%s", is_folder ? path_basename(recording) : "",
						is_folder ? "/" : "", path_basename(*piece));

		TRY(add_recorded(tar, *piece, name));
	}
	return tar_writer__add_file(tar,
				    packing->request->is_zstd ? SYMBOLS_MEMBER ZSTD_SUFFIX :
								SYMBOLS_MEMBER BZIP2_SUFFIX,
				    symbols);
}

static struct error *write_everything(const struct packing *packing, int fd)
{
	autofree char *scratch = xasprintf("%s.XXXXXX", packing->path);
	autoclose int symbols = mkostemp(scratch, O_CLOEXEC);
	struct tar_writer tar;
	struct error *error;

	if (symbols < 0)
		return error__system(errno, "cannot create %s", scratch);
	unlink(scratch);
	TRY(write_symbols(packing, symbols));
	error = tar_writer__start(&tar, &packing->library, fd, packing->path,
				  packing->request->is_zstd);
	return tar_writer__end(&tar, error ?: add_everything(packing, &tar, symbols));
}

static struct error *write_archive(struct packing *packing)
{
	const char *path = packing->path;
	autofree char *unfinished = xasprintf("%s.XXXXXX", path);
	struct error *error;
	int fd;

	TRY(output_spares_recording(path));
	TRY(libarchive__load(&packing->library));
	fd = mkostemp(unfinished, O_CLOEXEC);
	if (fd < 0)
		return error__system(errno, "cannot create %s", path);
	error = packing->request->with_recording ? write_everything(packing, fd) :
						   write_symbols(packing, fd);
	if ((close(fd) || (!error && rename(unfinished, path))) && !error)
		error = error__system(errno, "cannot write %s", path);
	if (error)
		unlink(unfinished);
	return error;
}

struct error *archive__pack(const struct archive_request *request, const char *path)
{
	struct packing packing = { .request = request, .path = path };
	struct error *error = piece_folder__list_finished(request->recording, &packing.pieces);

	error = error ?: write_archive(&packing);
	str_vec__free(&packing.pieces);
	return error;
}
