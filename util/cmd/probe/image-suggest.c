/* The functions whose names are nearest to an unknown one. */
#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/dso.h"
#include "binary/symbol/elf-symbols.h"
#include "cmd/probe/image.h"

#define MOST_SUGGESTIONS 3

struct near_names {
	const char *typed;
	struct suggestion nearest[MOST_SUGGESTIONS + 1]; /* the last is scratch */
	size_t count;
};

static void offer_near_name(struct near_names *names, const char *link_name)
{
	struct suggestion *added = &names->nearest[names->count];
	STRBUF(name);

	demangle_name(link_name, false, &name);
	*added = (struct suggestion){ .typed = names->typed };
	suggestion__offer(added, strbuf__str(&name));
	if (!added->best[0] || str_equal(added->best, names->typed))
		return;
	for (const struct suggestion *known = names->nearest; known < added; known++) {
		if (str_equal(known->best, added->best))
			return;
	}
	for (; added > names->nearest && added->distance < added[-1].distance; added--) {
		struct suggestion farther = added[-1];

		added[-1] = *added;
		*added = farther;
	}
	names->count = MIN(names->count + 1, MOST_SUGGESTIONS);
}

static bool is_imported(const struct probe_image *image, const char *typed)
{
	const struct elf_file *file = image->kind == PROBE_USER ? image->dso->binary : NULL;
	struct elf_symbol_section symbols;
	const char *name;
	GElf_Sym symbol;

	if (!file || !elf_symbol_section__open(&symbols, file, file->dynsym))
		return false;
	for (size_t i = 1; (name = elf_symbol_section__get(&symbols, i, &symbol)); i++) {
		if (symbol.st_shndx == SHN_UNDEF && str_equal(name, typed))
			return true;
	}
	return false;
}

struct error *probe_image__no_such_function(struct probe_image *image, const char *typed)
{
	struct near_names names = { .typed = typed };
	struct error *error = error__new("%s has no such function", image->label);
	STRBUF(list);

	if (is_imported(image, typed))
		return error__remedy(error, "it calls a library's, so give -x that library, whose "
					    "path ldd shows");
	vec_for_each(symbol, &image->functions)
		offer_near_name(&names, symbol->name);
	for (size_t i = 0; i < names.count; i++)
		strbuf__addf(&list, "%s'%s'",
			     !i			 ? "" :
			     i + 1 < names.count ? ", " :
						   " or ",
			     names.nearest[i].best);
	if (list.len)
		return error__remedy(error, "did you mean %s?", list.data);
	if (image->kind == PROBE_KERNEL)
		return error__remedy(error,
				     "-F lists the functions; -x names a program, and -m a module");
	if (probe_image__dwarf(image))
		return error__remedy(error, "-F lists its functions");
	return error__remedy(
		error, "-F lists its functions; inlined and stripped ones need debug information");
}
