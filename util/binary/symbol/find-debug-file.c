/* The search for a separate file with a binary's symbols and debug information. */
#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "arch/isa.h"
#include "base/file.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/loaders.h"

#define DEBUG_ROOT "/usr/lib/debug"

static bool needs_richer_file(const struct dso *dso)
{
	return (elf_file__richness(dso->binary) | elf_file__richness(dso->debug)) != ELF_HAS_ALL;
}

static void offer_debug_file(struct dso *dso, struct elf_file *file)
{
	int own = elf_file__richness(dso->binary);

	if ((own | elf_file__richness(file)) > (own | elf_file__richness(dso->debug))) {
		elf_file__close(dso->debug);
		dso->debug = file;
	} else {
		elf_file__close(file);
	}
}

/* Takes over @path, which lies below --symfs. The checksum counts only without a build id. */
static void try_debug_path(struct dso *dso, char *path, const struct build_id *id, u32 checksum)
{
	autofree char *rooted = dso__rooted_path(dso, path);
	autoelf struct elf_file *file = needs_richer_file(dso) ? elf_file__open(rooted) : NULL;

	free(path);
	if (file && (id->size ? build_id__equal(&file->build_id, id) :
				crc32_z(0, file->bytes, file->size) == checksum))
		offer_debug_file(dso, steal(file));
}

static void follow_debuglink(struct dso *dso, const struct build_id *id)
{
	GElf_Word checksum = 0;
	const char *name =
		dso->binary ? dwelf_elf_gnu_debuglink(dso->binary->elf, &checksum) : NULL;
	autofree char *folder = path_dirname(dso->path);

	if (!name)
		return;
	try_debug_path(dso, xasprintf("%s/%s", folder, name), id, checksum);
	try_debug_path(dso, xasprintf("%s/.debug/%s", folder, name), id, checksum);
	try_debug_path(dso, xasprintf(DEBUG_ROOT "%s/%s", folder, name), id, checksum);
}

static void search_by_build_id(struct dso *dso, const struct build_id *id)
{
	struct build_id_text text = build_id__text(id);
	const char *hex = text.hex;

	offer_debug_file(dso, dso__open_cached(dso, id, CACHE_DEBUG));
	try_debug_path(dso, xasprintf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2), id, 0);
	try_debug_path(dso, xasprintf(DEBUG_ROOT "%s.debug", dso->path), id, 0);
	try_debug_path(dso, xasprintf(DEBUG_ROOT "%s", dso->path), id, 0);
	/* The cache's copy may be a stripped one. */
	if (dso->origin == 'B' && dso->path[0] == '/')
		try_debug_path(dso, xstrdup(dso->path), id, 0);
}

void dso__find_debug_file(struct dso *dso)
{
	const struct build_id *id = dso->binary ? &dso->binary->build_id : &dso->build_id;

	if (id->size && needs_richer_file(dso))
		search_by_build_id(dso, id);
	follow_debuglink(dso, id);
	/* A download can take minutes, so one that adds only DWARF waits until that is needed. */
	if (!((elf_file__richness(dso->binary) | elf_file__richness(dso->debug)) & ELF_HAS_SYMTAB))
		offer_debug_file(dso, dso__fetch(dso, id, DEBUGINFOD_DEBUG_FILE));
}

void dso__load_debug_info(struct dso *dso)
{
	/* The names that were read point into the files at hand, so none of those is replaced. */
	if (!dso->debug && elf_file__richness(dso->binary) == ELF_HAS_SYMTAB)
		offer_debug_file(dso,
				 dso__fetch(dso, &dso->binary->build_id, DEBUGINFOD_DEBUG_FILE));
}

/*
 * A debug file has the binary's addresses but not its file offsets. The mapping of the code gives
 * those, if its size shows which segment it is. One at offset 0 may span the whole image.
 */
bool dso__address_in_debug_file(const struct dso *dso, u64 offset, u64 *address)
{
	if (!dso->debug || offset - dso->code_offset >= dso->code_size)
		return false;
	for_each_page_size(page) {
		vec_for_each(segment, &dso->debug->segments) {
			u64 start = segment->address / page * page;
			u64 size = ALIGN_UP(segment->address + segment->memory_size, page) - start;
			bool is_first = segment == dso->debug->segments.items;

			if (segment->executable &&
			    (size == dso->code_size || (is_first && !dso->code_offset))) {
				*address = start + (offset - dso->code_offset);
				return true;
			}
		}
	}
	return false;
}
