/* The functions of an ELF file, with their symbol versions. */
#include "binary/symbol/elf-symbols.h"
#include "cmd/probe/image.h"

#define VERSION_IS_HIDDEN 0x8000

struct versions {
	Elf_Data *of_symbol;
	VEC(const char *) names;
};

static void read_versions(const struct elf_file *file, struct versions *versions)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file__section(file, ".gnu.version_d", &header), NULL);
	GElf_Verdef definition;
	GElf_Verdaux name;

	if (!data || !data->d_buf)
		return;
	versions->of_symbol = elf_getdata(elf_file__section(file, ".gnu.version", NULL), NULL);
	for (u64 at = 0; at < data->d_size && gelf_getverdef(data, (int)at, &definition);
	     at += definition.vd_next) {
		if (!(definition.vd_flags & VER_FLG_BASE) &&
		    at + definition.vd_aux < data->d_size &&
		    gelf_getverdaux(data, (int)(at + definition.vd_aux), &name)) {
			vec_extend_to(&versions->names, definition.vd_ndx + 1UL, 0);
			versions->names.items[definition.vd_ndx] =
				elf_strptr(file->elf, header.sh_link, name.vda_name);
		}
		if (!definition.vd_next)
			break;
	}
}

static void set_version(struct probe_image *image, struct image_function *function,
			const struct versions *versions, size_t index)
{
	const char *at = strchr(function->name, '@');
	GElf_Versym number;

	if (at) {
		function->is_old_version = at[1] != '@';
		function->version = at + strspn(at, "@");
		function->name =
			arena__copy(&image->storage, function->name, (size_t)(at - function->name));
	} else if (versions->of_symbol &&
		   gelf_getversym(versions->of_symbol, (int)index, &number)) {
		function->is_old_version = number & VERSION_IS_HIDDEN;
		number &= VERSION_IS_HIDDEN - 1;
		if (number < versions->names.len)
			function->version = versions->names.items[number];
	}
}

static void add_section(struct probe_image *image, const struct elf_file *file, Elf_Scn *section,
			const struct versions *versions)
{
	struct elf_symbol_section symbols;
	const char *name;
	GElf_Sym symbol;

	if (!elf_symbol_section__open(&symbols, file, section))
		return;
	for (size_t i = 1; (name = elf_symbol_section__get(&symbols, i, &symbol)); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		struct image_function function = { .name = name,
						   .module = image->module,
						   .address = symbol.st_value,
						   .size = symbol.st_size,
						   .is_ifunc = type == STT_GNU_IFUNC };

		if (!*name || symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_FUNC && !function.is_ifunc))
			continue;
		/* Each section of a module starts at 0, so its addresses tell nothing apart. */
		if (file->header.e_type == ET_REL)
			function.address = 0;
		set_version(image, &function, versions, i);
		vec_push(&image->functions, function);
	}
}

void probe_image__add_functions(struct probe_image *image, const struct elf_file *file)
{
	struct versions versions = { 0 };

	if (!file)
		return;
	add_section(image, file, file->symtab, &versions);
	read_versions(file, &versions);
	add_section(image, file, file->dynsym, &versions);
	vec_free(&versions.names);
}
