#include "binary/symbol/dso-lookup.h"

#include "base/text.h"
#include "binary/symbol/aliases.h"
#include "binary/symbol/elf-symbols.h"
#include "binary/symbol/given-names.h"
#include "binary/symbol/loaders.h"
#include "binary/symbol/v8-names.h"
#include "binary/unwind/cfi.h"

static void index_symbols(struct dso *dso)
{
	symtab_index__build(&dso->index, &dso->symbols);
	vec_extend_to(&dso->made, dso->symbols.len, 0);
}

void dso__run_loading(struct job *job)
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
	index_symbols(dso);
}

/* Functions keep their places in the table, so the symbols that were made stay right. */
bool dso__follow_jitdump(struct dso *dso)
{
	if (!dso__reread_jitdump(dso))
		return false;
	index_symbols(dso);
	return true;
}

u64 dso__add_jit_function(struct dso *dso, const char *name, u32 size)
{
	u64 start = 0;

	dso__load(dso);
	if (dso->symbols.len)
		start = vec_last(&dso->symbols).start + vec_last(&dso->symbols).size;
	vec_push(&dso->symbols,
		 { .start = start, .name = arena__strdup(&dso->storage, name), .size = size });
	vec_extend_to(&dso->made, dso->symbols.len, 0);
	return start;
}

bool dso__has_symbol_in(struct dso *dso, u64 start, u64 length)
{
	dso->is_requested = true;
	pool__wait(dso->commons->pool, &dso->loading);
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

/* Demangling is slow, so it happens outside the lock, and the loser of a race drops its work. */
static struct symbol *make_symbol(struct dso *dso, const struct symtab_match *match, u64 start,
				  symbol_slot *slot)
{
	STRBUF(name);
	const struct symtab_entry *chosen = aliases__choose(dso, match, &name);
	size_t own_length = name.len;
	STRBUF(tierless);
	bool has_tiers = dso->kind == DSO_JIT && v8_name__add_without_tier(chosen->name, &tierless);
	bool hides_tier = has_tiers && !dso->options->with_jit_tiers;
	struct symbol *symbol;

	aliases__add_folded(dso, match, chosen, &name);
	LOCKED(&dso->names_lock);
	if (*slot)
		return *slot;
	symbol = arena__zalloc(&dso->storage, sizeof(*symbol));
	symbol->name =
		arena__keep_printable(&dso->storage, strbuf__str(hides_tier ? &tierless : &name));
	symbol->goes_by_name = has_tiers;
	symbol->name_length = (u32)strlen(symbol->name);
	/* A running JIT's file is read again, which ends the life of its names. */
	if (str_starts_with(chosen->name, "_Z"))
		symbol->mangled_name = dso->kind == DSO_JIT ?
					       arena__strdup(&dso->storage, chosen->name) :
					       chosen->name;
	symbol->is_folded = name.len > own_length;
	symbol->start = start;
	symbol->end = start + (match->end - match->aliases->start);
	symbol->dso = dso;
	atomic_store_explicit(slot, symbol, memory_order_release);
	return symbol;
}

/* The lowest such address is the example, whichever thread comes first. */
static void note_reuse(struct dso *dso, u64 address, const char *earlier, const char *later)
{
	LOCKED(&dso->names_lock);

	if (dso->has_warned_of_reuse || (dso->reuse && dso->reused_address <= address))
		return;
	error__free(dso->reuse);
	dso->reused_address = address;
	dso->reuse = error__remedy(
		error__new("%s has both '%s' and '%s' at %#llx; at such addresses the later name "
			   "is shown",
			   dso->path, earlier, later, address),
		"a jitdump%s tells them apart by time",
		dso->language == LANGUAGE_NODE ? ", as from 'node --perf-prof'," : "");
}

static bool find_in_jit_map(struct dso *dso, u64 address, struct symtab_match *match)
{
	const struct symtab_entry *rival;

	if (!symtab__find_latest(&dso->symbols, address, match, &rival))
		return false;
	if (rival)
		note_reuse(dso, address, rival->name, match->aliases->name);
	if (rival && !dso->commons->holds_warnings)
		dso__release_warnings(dso);
	return true;
}

/* Naming the stubs means reading every relocation, so that waits until one is hit. */
static bool find_stub(struct dso *dso, u64 address, struct symtab_match *match)
{
	const struct elf_file *file = dso->binary;

	if (!file || address < file->plt_start || address >= file->plt_end)
		return false;
	if (!dso->has_read_stubs) {
		LOCKED(&dso->files_lock);

		if (!dso->has_read_stubs) {
			elf_symbols__add_plt(file, &dso->symbols, &dso->stubs);
			vec_extend_to(&dso->made_stubs, dso->stubs.len, 0);
		}
		dso->has_read_stubs = true;
	}
	return symtab__find(&dso->stubs, NULL, address, match);
}

/* Where the symbol for the match is kept; NULL if nothing matches. */
static symbol_slot *find_entry(struct dso *dso, u64 address, struct symtab_match *match)
{
	bool is_found;

	if (dso__has_jit_map(dso))
		is_found = find_in_jit_map(dso, address, match);
	else if (find_stub(dso, address, match))
		return &dso->made_stubs.items[match->sized - dso->stubs.items];
	else
		is_found = symtab__find(&dso->symbols, &dso->index, address, match);
	return is_found ? &dso->made.items[match->sized - dso->symbols.items] : NULL;
}

/* Another symbol may start inside this one, and a stub or a JIT's later function may hide it. */
static u64 extent_of(const struct dso *dso, u64 address, const struct symtab_match *match)
{
	const struct symtab_entry *next = match->aliases + match->count;
	const struct elf_file *file = dso->binary;

	if (dso__has_jit_map(dso) || match->end <= address ||
	    (file && match->end > file->plt_start && address < file->plt_end))
		return 1;
	if (next == dso->symbols.items + dso->symbols.len)
		return match->end - address;
	return next->start > address ? MIN(match->end, next->start) - address : 1;
}

struct symbol *dso__find_extent(struct dso *dso, u64 address, u64 *extent)
{
	struct symtab_match match;
	struct given_symbol *given;
	u64 link_address;
	symbol_slot *slot = dso__link_address(dso, address, &link_address) ?
				    find_entry(dso, link_address, &match) :
				    NULL;

	if (extent)
		*extent = slot ? extent_of(dso, link_address, &match) : 1;
	if (slot)
		return *slot ?:
			       make_symbol(dso, &match,
					   address - (link_address - match.aliases->start), slot);
	given = dso__given_symbol(dso, address);
	return given ? &given->symbol : NULL;
}

struct symbol *dso__find_symbol(struct dso *dso, u64 address)
{
	return dso__find_extent(dso, address, NULL);
}

bool symbol__is_called(const struct symbol *symbol, const char *name)
{
	struct dso *dso = symbol->dso;
	struct symtab_match match;
	u64 address;

	return str_equal(symbol->name, name) ||
	       (symbol->is_folded && dso__link_address(dso, symbol->start, &address) &&
		symtab__find(&dso->symbols, NULL, address, &match) &&
		aliases__include(dso, &match, name));
}

struct cfi_table *dso__cfi_table(struct dso *dso)
{
	if (dso->has_opened_cfi || (dso->kind != DSO_FILE && dso->kind != DSO_VDSO))
		return dso->cfi;
	dso__load(dso);
	LOCKED(&dso->files_lock);
	if (!dso->has_opened_cfi && (dso->binary || dso->debug))
		dso->cfi = cfi_table__open(dso->binary ? dso->binary->elf : NULL,
					   dso->debug ? dso->debug->elf : NULL, dso->go);
	dso->has_opened_cfi = true;
	return dso->cfi;
}
