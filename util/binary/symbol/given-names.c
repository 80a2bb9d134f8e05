#include "binary/symbol/given-names.h"

#include "base/intern.h"
#include "binary/symbol/demangle.h"

struct given_names {
	struct intern_table keys;
	VEC(struct given_symbol *) symbols; /* in step with keys */
	struct hashmap symbol_by_address;
};

static struct given_symbol *make_symbol(struct dso *dso, const struct given_name *given)
{
	bool is_mangled = dso->kind != DSO_SCRIPT && !dso->options->no_demangle;
	struct given_symbol *made = arena__zalloc(&dso->storage, sizeof(*made));
	STRBUF(name);

	if (is_mangled)
		demangle_name(given->name, dso->options->with_parameters, &name);
	else
		strbuf__add_str(&name, given->name);
	made->symbol = (struct symbol){
		.name = arena__keep_printable(&dso->storage, strbuf__str(&name)),
		.start = given->start,
		.end = given->start + (dso->line_mask ? dso->line_mask + 1 : 0),
		.dso = dso,
	};
	made->symbol.name_length = (u32)strlen(made->symbol.name);
	made->file = given->file ? arena__strdup(&dso->storage, given->file) : NULL;
	made->line = given->line;
	return made;
}

void dso__give_name(struct dso *dso, u64 address, const struct given_name *given)
{
	STRBUF(key);
	u32 index;
	LOCKED(&dso->names_lock);

	if (!dso->given)
		dso->given = xcalloc(1, sizeof(*dso->given));
	strbuf__add_u64(&key, given->start);
	strbuf__add_str(&key, given->name);
	index = intern__add(&dso->given->keys, key.data, key.len);
	if (index == dso->given->symbols.len)
		vec_push(&dso->given->symbols, make_symbol(dso, given));
	hashmap__put(&dso->given->symbol_by_address, address, 0, index);
}

static struct given_symbol *find(const struct dso *dso, u64 address)
{
	u32 index = dso->given ? hashmap__get(&dso->given->symbol_by_address,
					      address & ~dso->line_mask, 0) :
				 NO_ID;

	return index == NO_ID ? NULL : dso->given->symbols.items[index];
}

/* Only a runtime's names arrive while workers look others up. */
struct given_symbol *dso__given_symbol(struct dso *dso, u64 address)
{
	if (!dso->line_mask)
		return find(dso, address);
	LOCKED(&dso->names_lock);
	return find(dso, address);
}

void given_names__free(struct given_names *names)
{
	if (!names)
		return;
	intern__free(&names->keys);
	vec_free(&names->symbols);
	hashmap__free(&names->symbol_by_address);
	free(names);
}
