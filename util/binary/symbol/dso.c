#include "binary/symbol/dso.h"

#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/aliases.h"
#include "binary/symbol/elf-symbols.h"
#include "binary/symbol/given-names.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/loaders.h"
#include "binary/symbol/overloads.h"
#include "binary/unwind/cfi.h"

#define MOST_WARNINGS 8

const char *dso__keep_printable(struct dso *dso, const char *text)
{
	STRBUF(printable);

	text_add_printable(&printable, text, strlen(text));
	return arena__strdup(&dso->storage, strbuf__str(&printable));
}

static void load_job(struct job *job)
{
	struct dso *dso = container_of(job, struct dso, loading);

	switch (dso->kind) {
	case DSO_FILE:
	case DSO_VDSO:
		dso__load_file(dso);
		break;
	case DSO_JIT:
		dso__load_jit(dso);
		break;
	case DSO_KERNEL:
		dso__load_kernel(dso);
		break;
	case DSO_MODULE:
		dso__load_module(dso);
		break;
	case DSO_KERNEL_CODE:
		vec_push(&dso->symbols, { .name = dso->path, .size = (u32)dso->size });
		break;
	case DSO_MEMORY:
	case DSO_SCRIPT:
		break;
	}
}

struct dso *dso__new(enum dso_kind kind, const char *path, const char *short_name,
		     const struct symbol_options *options, struct pool *pool)
{
	struct dso *dso = xcalloc(1, sizeof(*dso));

	dso->kind = kind;
	dso->path = xstrdup(path);
	dso->long_name = dso__keep_printable(dso, path);
	dso->short_name = dso__keep_printable(dso, short_name);
	dso->options = options;
	dso->origin = '!';
	dso->pool = pool;
	dso->loading.run = load_job;
	return dso;
}

void dso__free(struct dso *dso)
{
	cfi_table__close(dso->cfi);
	elf_file__close(dso->binary);
	elf_file__close(dso->debug);
	elf_file__close(dso->mini_debug);
	if (dso->jitdump)
		jitdump__free(dso->jitdump);
	free(dso->jitdump);
	strbuf__free(&dso->listing);
	vec_free(&dso->symbols);
	vec_free(&dso->stubs);
	vec_free(&dso->found);
	given_names__free(dso->given);
	overloads__free(dso->overloads);
	hashmap__free(&dso->symbol_by_start);
	arena__free(&dso->storage);
	error__free(dso->problem);
	error__free(dso->unsaid_problem);
	free(dso->reference_symbol);
	free(dso->path);
	free(dso);
}

void dso__prefetch(struct dso *dso)
{
	if (!dso->requested && dso->kind != DSO_MEMORY)
		pool__submit(dso->pool, &dso->loading);
	dso->requested = true;
}

void dso__warn(struct dso *dso, struct error *problem)
{
	bool is_counted = problem && dso->nr_warnings && dso->kind != DSO_KERNEL;
	u32 number = is_counted ? ++*dso->nr_warnings : 0;

	if (number <= MOST_WARNINGS) {
		dso->was_explained |= problem && !dso->symbols.len && !dso->jitdump;
		error__warn(problem);
		return;
	}
	if (number == MOST_WARNINGS + 1)
		log_warning("more binaries are missing or have changed; -v lists them all, and "
			    "'perf archive' packs them where they were recorded");
	log_debug("%s", problem->message);
	error__free(dso->unsaid_problem);
	dso->unsaid_problem = problem;
}

void dso__load(struct dso *dso)
{
	if (likely(dso->ready))
		return;
	dso->requested = dso->ready = true;
	pool__wait(dso->pool, &dso->loading);
	if (!dso->is_named_elsewhere)
		dso__warn(dso, steal(dso->problem));
}

bool dso__has_symbol_in(struct dso *dso, u64 start, u64 length)
{
	dso->requested = true;
	pool__wait(dso->pool, &dso->loading);
	vec_for_each(entry, &dso->symbols) {
		if (entry->start - start < length)
			return true;
	}
	return false;
}

bool dso__link_address(struct dso *dso, u64 address, u64 *link_address)
{
	dso__load(dso);
	if ((dso->kind != DSO_FILE && dso->kind != DSO_VDSO) || dso->has_link_addresses) {
		*link_address = address + dso->bias;
		return true;
	}
	if (dso->binary)
		return elf_file__address_of(dso->binary, address + dso->offset_shift, link_address);
	return dso__address_in_debug_file(dso, address, link_address);
}

static struct symbol *make_symbol(struct dso *dso, const struct symtab_match *match, u64 start)
{
	struct symbol *symbol = arena__zalloc(&dso->storage, sizeof(*symbol));
	STRBUF(name);
	const struct symtab_entry *chosen = aliases__choose(dso, match, &name);
	size_t own_length = name.len;

	if (str_starts_with(chosen->name, "_Z"))
		symbol->mangled_name = arena__strdup(&dso->storage, chosen->name);
	aliases__add_folded(dso, match, chosen, &name);
	symbol->is_folded = name.len > own_length;
	symbol->name = dso__keep_printable(dso, strbuf__str(&name));
	symbol->name_length = (u32)strlen(symbol->name);
	symbol->start = start;
	symbol->end = start + (match->end - match->aliases->start);
	symbol->dso = dso;
	return symbol;
}

static bool find_in_jit_map(struct dso *dso, u64 address, struct symtab_match *match)
{
	const struct symtab_entry *rival;

	if (!symtab__find_latest(&dso->symbols, address, match, &rival))
		return false;
	if (rival && !dso->warned_of_reuse) {
		dso->warned_of_reuse = true;
		dso__warn(dso,
			  error__remedy(error__new("%s has both '%s' and '%s' at %#llx; at such "
						   "addresses the later name is shown",
						   dso->path, rival->name, match->aliases->name,
						   address),
					"a jitdump, as from 'node --perf-prof', tells them "
					"apart by time"));
	}
	return true;
}

/* Naming the stubs means reading every relocation, so that waits until one is hit. */
static bool find_stub(struct dso *dso, u64 address, struct symtab_match *match)
{
	const struct elf_file *file = dso->binary;

	if (!file || address < file->plt_start || address >= file->plt_end)
		return false;
	if (!dso->has_read_stubs)
		elf_symbols__add_plt(file, &dso->symbols, &dso->stubs);
	dso->has_read_stubs = true;
	return symtab__find(&dso->stubs, address, match);
}

static bool find_entry(struct dso *dso, u64 address, struct symtab_match *match)
{
	if (dso->kind == DSO_JIT && !dso->jitdump)
		return find_in_jit_map(dso, address, match);
	return find_stub(dso, address, match) || symtab__find(&dso->symbols, address, match);
}

static u64 extent_of(const struct dso *dso, u64 link_address, const struct symtab_match *match)
{
	const struct elf_file *file = dso->binary;
	u64 end = MIN(match->end, match->next_start);

	if (file && link_address < file->plt_end)
		end = MIN(end, MAX(file->plt_start, link_address + 1));
	return MAX(end - link_address, 1);
}

struct symbol *dso__find_symbol(struct dso *dso, u64 address)
{
	u64 extent;

	return dso__find_extent(dso, address, &extent);
}

struct symbol *dso__find_extent(struct dso *dso, u64 address, u64 *extent)
{
	struct symtab_match match;
	u64 link_address, start;
	u32 size, index;

	*extent = 1;
	if (!dso__link_address(dso, address, &link_address) ||
	    !find_entry(dso, link_address, &match)) {
		struct given_symbol *given = dso__given_symbol(dso, address);

		return given ? &given->symbol : NULL;
	}
	*extent = extent_of(dso, link_address, &match);
	start = address - (link_address - match.aliases->start);
	/* In a JIT's map, functions of several sizes can start at one address. */
	size = (u32)(match.end - match.aliases->start);
	index = hashmap__get(&dso->symbol_by_start, start, size);
	if (index == NO_ID) {
		index = (u32)dso->found.len;
		vec_push(&dso->found, make_symbol(dso, &match, start));
		hashmap__put(&dso->symbol_by_start, start, size, index);
	}
	return dso->found.items[index];
}

struct cfi_table *dso__cfi_table(struct dso *dso)
{
	if (dso->has_opened_cfi || (dso->kind != DSO_FILE && dso->kind != DSO_VDSO))
		return dso->cfi;
	dso->has_opened_cfi = true;
	dso__load(dso);
	if (dso->binary || dso->debug)
		dso->cfi = cfi_table__open(dso->binary ? dso->binary->elf : NULL,
					   dso->debug ? dso->debug->elf : NULL);
	return dso->cfi;
}
