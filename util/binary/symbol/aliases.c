#include "binary/symbol/aliases.h"

#include "base/intern.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/elf-symbols.h"

#define MOST_FOLDED_SHOWN 3
#define FOLDED_START " (or "
#define GNAT_RUNTIME_PREFIX "__gnat_"

static bool mentions_gnat(const struct elf_file *file)
{
	struct elf_symbol_section symbols;

	return file && elf_symbol_section__open(&symbols, file, file->symtab ?: file->dynsym) &&
	       memmem(symbols.names, symbols.names_size, GNAT_RUNTIME_PREFIX,
		      strlen(GNAT_RUNTIME_PREFIX));
}

/* It looks only at tables that loading has read, since libelf is for one thread. */
static bool has_ada_code(struct dso *dso)
{
	if (!dso->has_looked_for_ada)
		dso->has_ada = mentions_gnat(dso->named_by) ||
			       (dso->binary && !dso->binary->symtab && mentions_gnat(dso->binary));
	dso->has_looked_for_ada = true;
	return dso->has_ada;
}

static bool demangles(const struct dso *dso)
{
	return dso__is_kernel(dso) ? dso->options->demangle_kernel : !dso->options->no_demangle;
}

void dso__add_shown_name(struct dso *dso, const char *link_name, struct strbuf *name)
{
	if (!demangles(dso))
		strbuf__add_str(name, link_name);
	else if (may_be_ada_name(link_name) && has_ada_code(dso))
		demangle_ada_name(link_name, name);
	else
		demangle_name(link_name, dso->options->with_parameters, name);
}

static bool spans_match(const struct symtab_entry *entry, const struct symtab_match *match)
{
	return entry->size && entry->start + entry->size == match->end;
}

/* Of the aliases without a size, only the last is taken to reach the next symbol. */
static int alias_rank(const struct symtab_entry *entry, const struct symtab_match *match)
{
	bool is_last = entry + 1 == match->aliases + match->count;

	return spans_match(entry, match) * 16 + !(entry->flags & SYMTAB_UNTYPED) * 8 +
	       (entry->size || is_last) * 4 + !(entry->flags & SYMTAB_WEAK) * 2 +
	       !!(entry->flags & SYMTAB_GLOBAL);
}

static bool is_better_name(const struct strbuf *name, const struct strbuf *rival)
{
	size_t underscores = strspn(strbuf__str(name), "_");
	size_t rival_underscores = strspn(strbuf__str(rival), "_");

	return underscores != rival_underscores ? underscores < rival_underscores :
						  name->len > rival->len;
}

const struct symtab_entry *aliases__choose(struct dso *dso, const struct symtab_match *match,
					   struct strbuf *best)
{
	const struct symtab_entry *chosen = match->aliases;
	int best_rank = -1;
	STRBUF(name);

	for (size_t i = 0; i < match->count; i++) {
		const struct symtab_entry *entry = &match->aliases[i];
		int rank = alias_rank(entry, match);

		if (rank < best_rank)
			continue;
		strbuf__clear(&name);
		dso__add_shown_name(dso, entry->name, &name);
		if (entry->flags & SYMTAB_PLT)
			strbuf__add_str(&name, "@plt");
		if (rank > best_rank || is_better_name(&name, best)) {
			strbuf__clear(best);
			strbuf__add(best, name.data, name.len);
			best_rank = rank;
			chosen = entry;
		}
	}
	return chosen;
}

static bool is_mangled(const char *name)
{
	return str_starts_with(name, "_Z") || str_starts_with(name, "_R");
}

/*
 * Nothing in a symbol table marks an alias that a programmer asked for. But C libraries make theirs
 * weak or reserved, as with "__libc_malloc", and those are all one function.
 */
static bool looks_deliberate(const struct symtab_match *match)
{
	for (size_t i = 0; i < match->count; i++) {
		const struct symtab_entry *entry = &match->aliases[i];

		if (spans_match(entry, match) && !is_mangled(entry->name) &&
		    (entry->name[0] == '_' || entry->flags & (SYMTAB_WEAK | SYMTAB_IFUNC)))
			return true;
	}
	return false;
}

/* Versions, clones and the variants of a constructor are one function. */
static bool is_new_function(struct intern_table *seen, const char *link_name)
{
	size_t before = intern__count(seen);
	STRBUF(identity);

	if (is_mangled(link_name))
		demangle_signature(link_name, &identity);
	else
		strbuf__add(&identity, link_name, strcspn(link_name, ".@"));
	return intern__add_str(seen, strbuf__str(&identity)) == before;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_folded(struct dso *dso, const struct symtab_match *match,
			const struct symtab_entry *chosen, const char *chosen_name, str_vec *others)
{
	__cleanup(intern__free) struct intern_table seen = { 0 };

	is_new_function(&seen, chosen->name);
	for (size_t i = 0; i < match->count; i++) {
		const struct symtab_entry *entry = &match->aliases[i];
		STRBUF(name);

		if (!spans_match(entry, match) || entry->flags & SYMTAB_UNTYPED ||
		    !is_new_function(&seen, entry->name))
			continue;
		dso__add_shown_name(dso, entry->name, &name);
		if (!str_equal(strbuf__str(&name), chosen_name))
			vec_push(others, strbuf__detach(&name));
	}
	vec_sort(others, compare_names);
}

void aliases__add_folded(struct dso *dso, const struct symtab_match *match,
			 const struct symtab_entry *chosen, struct strbuf *name)
{
	__cleanup(str_vec__free) str_vec others = { 0 };
	bool has_twin = false;

	/* Most functions are listed twice, among the dynamic symbols too. */
	for (size_t i = 0; i < match->count && !has_twin; i++)
		has_twin = !str_equal(match->aliases[i].name, chosen->name);
	if (!has_twin || dso->kind != DSO_FILE || looks_deliberate(match))
		return;
	list_folded(dso, match, chosen, strbuf__str(name), &others);
	for (size_t i = 0; i < MIN(others.len, MOST_FOLDED_SHOWN); i++)
		strbuf__addf(name, "%s%s", i ? ", " : FOLDED_START, others.items[i]);
	if (others.len > MOST_FOLDED_SHOWN)
		strbuf__addf(name, ", %zu more", others.len - MOST_FOLDED_SHOWN);
	if (others.len)
		strbuf__add_char(name, ')');
}

bool aliases__include(struct dso *dso, const struct symtab_match *match, const char *name)
{
	for (size_t i = 0; i < match->count; i++) {
		STRBUF(shown);

		dso__add_shown_name(dso, match->aliases[i].name, &shown);
		if (str_equal(strbuf__str(&shown), name))
			return true;
	}
	return false;
}
