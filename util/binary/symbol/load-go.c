/* The names of a Go program's functions, from the table that it keeps for its own use. */
#include "binary/go/locate.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/loaders.h"

/* A symbol table may have lost only its local symbols, and an external linker makes Go's so. */
static bool names_go_functions(const struct dso *dso)
{
	struct symtab_match match;
	struct go_function function;

	return dso->named_by && go_table__function(dso->go, dso->go->nr_functions / 2, &function) &&
	       symtab__find(&dso->symbols, NULL, function.start, &match) &&
	       match.aliases->start == function.start;
}

static void add_functions(const struct go_table *table, symtab *symbols)
{
	struct go_function function;

	vec_reserve(symbols, table->nr_functions);
	for (u32 i = 0; i < table->nr_functions; i++) {
		if (go_table__function(table, i, &function) && function.start < function.limit)
			vec_push(symbols, { .start = function.start,
					    .name = function.name,
					    .size = (u32)(go_function__end(table, &function) -
							  function.start),
					    .flags = SYMTAB_GLOBAL });
	}
	symtab__sort(symbols);
}

/* @error is the reason, which this takes. */
static void explain_loss(struct dso *dso, struct error *error)
{
	const char *loss = dso->named_by ? "its stacks may lack callers" :
					   "its samples are shown as addresses";

	if (dso->go && elf_file__richness(dso->debug ?: dso->binary) & ELF_HAS_DEBUG_INFO) {
		error__free(error);
		return;
	}
	dso->was_explained |= !dso->go && !dso->named_by;
	dso->problem =
		error__context(error, "cannot read the Go table of %s, so %s", dso->long_name,
			       dso->go ? "inlined functions are not shown" : loss);
}

void dso__read_go_table(struct dso *dso)
{
	struct error *error = dso->binary ? go_table__locate(dso->binary->elf, &dso->go) : NULL;

	if (error)
		explain_loss(dso, error);
	if (dso->go && !names_go_functions(dso))
		add_functions(dso->go, &dso->symbols);
}
