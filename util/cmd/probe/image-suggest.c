/* The functions whose names are nearest to an unknown one. */
#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/dso.h"
#include "binary/symbol/elf-symbols.h"
#include "cmd/probe/image.h"

#define MOST_SUGGESTIONS 3

/* Adds the nearest name that is not in the list yet, if any is near. */
static void add_nearest(const str_vec *names, const char *typed, str_vec *list)
{
	struct suggestion nearest = { .typed = typed };

	vec_for_each(name, names) {
		if (!str_equal(*name, typed) && !str_vec__contains(list, *name))
			suggestion__offer(&nearest, *name);
	}
	if (nearest.best[0])
		vec_push(list, xstrdup(nearest.best));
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
	__cleanup(str_vec__free) str_vec names = { 0 };
	__cleanup(str_vec__free) str_vec nearest = { 0 };
	struct error *error = error__new("%s has no such function", image->label);
	STRBUF(list);

	if (is_imported(image, typed))
		return error__remedy(error, "it calls a library's, so give -x that library, whose "
					    "path ldd shows");
	vec_for_each(symbol, &image->functions) {
		struct strbuf name = { 0 };

		demangle_name(symbol->name, false, &name);
		vec_push(&names, strbuf__detach(&name));
	}
	for (int i = 0; i < MOST_SUGGESTIONS; i++)
		add_nearest(&names, typed, &nearest);
	for (size_t i = 0; i < nearest.len; i++)
		strbuf__addf(&list, "%s'%s'",
			     !i			 ? "" :
			     i + 1 < nearest.len ? ", " :
						   " or ",
			     nearest.items[i]);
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
