/*
 * Demangling all of a large program's names would take seconds. But overloads' mangled names begin
 * alike, so only a name's neighbours in sorted order have to be demangled. Names are grouped by
 * their first identifiers, and a group is sorted when it is first needed.
 */
#include "binary/symbol/overloads.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/intern.h"
#include "base/text.h"
#include "binary/symbol/demangle.h"

#define RUST_HASH_START "17h"
#define RUST_HASH_LENGTH 17

struct listed_name {
	const char *name;
	u32 next; /* with the same stem, or NO_ID */
};

/* The first and the last, in sorted order, that the linker has for a name. */
struct inlined_names {
	const char *first, *last;
};

typedef VEC(const char *) name_list;

struct overloads {
	bool has_listed_symbols;
	VEC(struct listed_name) names;
	struct hashmap first_by_stem, group_by_stem;
	VEC(name_list) groups;
	struct intern_table inlined;		 /* by the name that is shown */
	VEC(struct inlined_names) inlined_names; /* in step with inlined */
	struct intern_table asked;
	name_list signatures; /* in step with asked; NULL where the name is enough */
};

/* Skips the "_ZN" and the qualifiers of a method, in which overloads can differ. */
static const char *after_qualifiers(const char *name)
{
	name += strlen("_Z");
	name += *name == 'L';
	return *name == 'N' ? name + 1 + strspn(name + 1, "rVKRO") : name;
}

static bool is_rust_hash(const char *at)
{
	return str_starts_with(at, RUST_HASH_START) &&
	       strspn(at + strlen(RUST_HASH_START), "0123456789abcdef") == RUST_HASH_LENGTH - 1;
}

/* The end of the scopes and the identifier that a name starts with, each after its length. */
static const char *stem_end(const char *name)
{
	const char *at = after_qualifiers(name);
	bool is_nested = name[strlen("_Z")] == 'N';

	at += str_starts_with(at, "St") ? strlen("St") : 0;
	do {
		size_t length = 0;

		at += at[0] == 'L' && isdigit((u8)at[1]);
		if (is_rust_hash(at))
			break;
		for (; isdigit((u8)*at); at++)
			length = length * 10 + (size_t)(*at - '0');
		at += strnlen(at, length);
	} while (is_nested && (isdigit((u8)*at) || (at[0] == 'L' && isdigit((u8)at[1]))));
	return at;
}

static u64 stem_hash(const char *name)
{
	const char *start = after_qualifiers(name);

	return hash_bytes(start, (size_t)(stem_end(name) - start));
}

static struct overloads *overloads_of(struct dso *dso)
{
	if (!dso->overloads)
		dso->overloads = xcalloc(1, sizeof(*dso->overloads));
	return dso->overloads;
}

static void list_symbols(struct overloads *overloads, const symtab *symbols)
{
	const size_t lookahead = 8;

	for (size_t i = 0; i < symbols->len; i++) {
		const char *name = symbols->items[i].name;
		u64 stem;

		prefetch(symbols->items[MIN(i + lookahead, symbols->len - 1)].name);
		if (!str_starts_with(name, "_Z"))
			continue;
		stem = stem_hash(name);
		vec_push(&overloads->names,
			 { name, hashmap__get(&overloads->first_by_stem, stem, 0) });
		hashmap__put(&overloads->first_by_stem, stem, 0, (u32)overloads->names.len - 1);
	}
	overloads->has_listed_symbols = true;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(after_qualifiers(*(const char *const *)a),
		      after_qualifiers(*(const char *const *)b));
}

static const name_list *group_of(struct overloads *overloads, const char *name)
{
	u64 stem = stem_hash(name);
	u32 index = hashmap__add(&overloads->group_by_stem, stem, 0, overloads->groups.len);
	name_list group = { 0 };

	if (index < overloads->groups.len)
		return &overloads->groups.items[index];
	for (u32 i = hashmap__get(&overloads->first_by_stem, stem, 0); i != NO_ID;
	     i = overloads->names.items[i].next)
		vec_push(&group, overloads->names.items[i].name);
	vec_sort(&group, compare_names);
	vec_push(&overloads->groups, group);
	return &vec_last(&overloads->groups);
}

static size_t place_in(const name_list *group, const char *name)
{
	size_t low = 0;

	for (size_t high = group->len; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (compare_names(&group->items[middle], &name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct function {
	const char *link_name;
	struct strbuf name, signature; /* the second is filled on first need */
};

enum kinship {
	SAME_FUNCTION, /* as are its clones, and the variants of a constructor */
	OVERLOAD,
	OTHER_NAME,
};

static enum kinship kinship_with(struct function *function, const char *link_name)
{
	STRBUF(other);

	if (str_equal(link_name, function->link_name))
		return SAME_FUNCTION;
	demangle_name(link_name, false, &other);
	if (!str_equal(strbuf__str(&other), strbuf__str(&function->name)))
		return OTHER_NAME;
	if (!function->signature.len)
		demangle_signature(function->link_name, &function->signature);
	strbuf__clear(&other);
	demangle_signature(link_name, &other);
	return str_equal(strbuf__str(&other), strbuf__str(&function->signature)) ? SAME_FUNCTION :
										   OVERLOAD;
}

static bool has_listed_overload(struct overloads *overloads, struct function *function)
{
	const name_list *group = group_of(overloads, function->link_name);
	size_t place = place_in(group, function->link_name);
	enum kinship before = SAME_FUNCTION, after = SAME_FUNCTION;

	for (size_t i = place; i && before == SAME_FUNCTION; i--)
		before = kinship_with(function, group->items[i - 1]);
	for (size_t i = place; i < group->len && before != OVERLOAD && after == SAME_FUNCTION; i++)
		after = kinship_with(function, group->items[i]);
	return before == OVERLOAD || after == OVERLOAD;
}

static bool has_inlined_overload(const struct overloads *overloads, struct function *function)
{
	u32 index = intern__find(&overloads->inlined, function->name.data, function->name.len);

	return index != NO_ID &&
	       (kinship_with(function, overloads->inlined_names.items[index].first) == OVERLOAD ||
		kinship_with(function, overloads->inlined_names.items[index].last) == OVERLOAD);
}

static const char *signature_if_overloaded(struct dso *dso, const char *link_name)
{
	struct function function = { .link_name = link_name };
	const char *signature = NULL;

	if (!dso->overloads->has_listed_symbols)
		list_symbols(dso->overloads, &dso->symbols);
	demangle_name(link_name, false, &function.name);
	if (has_listed_overload(dso->overloads, &function) ||
	    has_inlined_overload(dso->overloads, &function))
		signature = arena__keep_printable(&dso->storage, strbuf__str(&function.signature));
	strbuf__free(&function.name);
	strbuf__free(&function.signature);
	return signature;
}

const char *symbol__distinct_name(const struct symbol *symbol)
{
	struct dso *dso = symbol->dso;
	struct overloads *overloads;
	u32 index;

	if (!symbol->mangled_name || symbol->is_folded || dso->options->no_demangle ||
	    dso->options->with_parameters || dso__is_kernel(dso) ||
	    str_ends_with(symbol->name, "@plt"))
		return symbol->name;
	LOCKED(&dso->names_lock);
	overloads = overloads_of(dso);
	index = intern__add_str(&overloads->asked, symbol->mangled_name);
	if (index == overloads->signatures.len)
		vec_push(&overloads->signatures,
			 signature_if_overloaded(dso, symbol->mangled_name));
	return overloads->signatures.items[index] ?: symbol->name;
}

const char *symbol__lasting_name(const struct symbol *symbol)
{
	return symbol->mangled_name && is_rust_hash(stem_end(symbol->mangled_name)) ?
		       symbol->name :
		       symbol__distinct_name(symbol);
}

void dso__note_inlined_function(struct dso *dso, const char *link_name, const char *name)
{
	LOCKED(&dso->names_lock);
	struct overloads *overloads = overloads_of(dso);
	struct inlined_names *names;
	u32 index;

	if (!str_starts_with(link_name, "_Z"))
		return;
	index = intern__add_str(&overloads->inlined, name);
	if (index == overloads->inlined_names.len)
		vec_push(&overloads->inlined_names, { link_name, link_name });
	names = &overloads->inlined_names.items[index];
	if (strcmp(link_name, names->first) < 0)
		names->first = link_name;
	if (strcmp(link_name, names->last) > 0)
		names->last = link_name;
}

void overloads__free(struct overloads *overloads)
{
	if (!overloads)
		return;
	vec_free(&overloads->names);
	hashmap__free(&overloads->first_by_stem);
	hashmap__free(&overloads->group_by_stem);
	vec_for_each(group, &overloads->groups)
		vec_free(group);
	vec_free(&overloads->groups);
	intern__free(&overloads->inlined);
	vec_free(&overloads->inlined_names);
	intern__free(&overloads->asked);
	vec_free(&overloads->signatures);
	free(overloads);
}
