#include "cmd/probe/image.h"

#include <errno.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "capture/workload.h"

struct probe_image *probe_image__new(enum probe_kind kind)
{
	struct probe_image *image = xcalloc(1, sizeof(*image));
	autofree char *cache = buildid_cache__default_root();

	image->kind = kind;
	dso_store__init(&image->store);
	image->symbol_options = (struct symbol_options){
		.cache_root = cache ? arena__strdup(&image->storage, cache) : NULL,
		.os_release = "",
		.is_from_this_host = true,
	};
	return image;
}

void probe_image__free(struct probe_image *image)
{
	if (!image)
		return;
	frame_tables__close(&image->tables);
	dwarf_files__close(&image->debug_info);
	dso_store__free(&image->store);
	vec_free(&image->functions);
	strbuf__free(&image->kallsyms);
	arena__free(&image->storage);
	free(image);
}

static char *find_program(const char *name)
{
	char *path = realpath(name, NULL);
	autofree char *on_path = NULL;

	if (path || errno != ENOENT)
		return path;
	on_path = workload_find_program(name);
	errno = ENOENT;
	return on_path ? realpath(on_path, NULL) : NULL;
}

static struct error *check_program(const char *path)
{
	autoelf struct elf_file *file = elf_file__open(path);

	if (!file && errno != ENOEXEC && errno != EINVAL)
		return error__system(errno, "cannot read %s", path);
	if (!file || (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN))
		return error__new("%s is not an ELF program or shared library", path);
	if (!file->has_code)
		return error__remedy(error__new("%s holds debug information but no code", path),
				     "name the binary that runs");
	return NULL;
}

struct error *probe_image__open_program(struct probe_image **opened, const char *name)
{
	struct probe_image *image = *opened = probe_image__new(PROBE_USER);
	autofree char *path = find_program(name);
	struct dso *dso;

	if (!path)
		return error__system(errno, "cannot find %s", name);
	TRY(check_program(path));
	image->label = image->path = arena__strdup(&image->storage, path);
	dso = image->dso = dso_store__add(&image->store, NULL, DSO_FILE, path, path_basename(path),
					  &image->symbol_options);
	dso__load(dso);
	if (!dso->binary)
		return error__new("cannot read %s", path);
	probe_image__add_functions(image, dso->binary);
	probe_image__add_functions(image, dso->debug);
	probe_image__add_functions(image, dso->mini_debug);
	return NULL;
}

const struct isa *probe_image__isa(const struct probe_image *image)
{
	return image->dso ? isa__of_elf(image->dso->binary->header.e_machine) : arch_isa();
}

const struct probe_rules *probe_image__rules(const struct probe_image *image)
{
	const struct isa *isa = probe_image__isa(image);

	return isa ? isa->assembly->probes : NULL;
}

/* The kernel would accept the probe, and either never fire it or write a foreign breakpoint. */
struct error *probe_image__check_host(const struct probe_image *image)
{
	const struct probe_rules *rules = probe_image__rules(image);
	const struct probe_rules *host = arch_isa() ? arch_isa()->assembly->probes : NULL;

	if ((rules ? rules->kernel : NULL) == (host ? host->kernel : NULL))
		return NULL;
	return error__remedy(error__new("%s has code for a processor that this kernel cannot probe",
					image->label),
			     "-D prints the definition, for the machine that runs it");
}

Dwarf *probe_image__dwarf(struct probe_image *image)
{
	if (!image->sought_debug_info && image->dso)
		dwarf_files__open(&image->debug_info, image->dso);
	image->sought_debug_info = true;
	return image->debug_info.dwarf;
}

struct error *probe_image__no_dwarf(const struct probe_image *image, const char *need)
{
	if (image->module)
		return error__remedy(error__new("%s in modules are not supported", need),
				     "use FUNCTION+OFFSET, and registers");
	return error__remedy(error__new("%s need debug information, and none is found for %s", need,
					image->label),
			     image->kind == PROBE_USER ?
				     "build it with -g, or install its debug package" :
				     "install its debug package, or name its vmlinux with -k");
}

const struct unwind_rule *probe_image__rule(struct probe_image *image, u64 address,
					    struct eh_frame_row *row)
{
	if (image->dso && !image->has_opened_tables)
		frame_tables__open(&image->tables, image->dso->binary->elf,
				   dwarf_getelf(probe_image__dwarf(image)));
	image->has_opened_tables = true;
	return frame_tables__find(&image->tables, probe_image__isa(image), address, row);
}

const struct image_function *probe_image__function_at(const struct probe_image *image, u64 address)
{
	const struct image_function *best = NULL;

	vec_for_each(function, &image->functions) {
		if (!function->address || address - function->address >= MAX(function->size, 1))
			continue;
		if (!best || function->address > best->address ||
		    (function->address == best->address &&
		     strspn(function->name, "_") < strspn(best->name, "_")))
			best = function;
	}
	return best;
}

bool probe_image__file_offset(const struct probe_image *image, u64 address, u64 *offset)
{
	return elf_file__offset_of(image->dso->binary, address, true, offset);
}

struct code_bytes probe_image__code(const struct probe_image *image, u64 start, u64 end)
{
	const struct elf_file *file = image->dso->binary;
	u64 offset;

	if (!probe_image__file_offset(image, start, &offset) || offset > file->size ||
	    end - start > file->size - offset)
		return (struct code_bytes){ 0 };
	return (struct code_bytes){ file->bytes + offset, end - start, start };
}
