/* The way from an address to a name, tried on perf's own code. */
#include "base/log.h"
#include "base/process.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/elf-symbols.h"
#include "capture/synthesize.h"
#include "cmd/selftest/self-watch.h"
#include "cmd/selftest/selftest.h"
#include "model/machine/changes.h"

static void map_own_process(struct machine *machine)
{
	struct sample_layout layout;
	STRBUF(records);

	sample_layout__init(&layout, &(struct perf_event_attr){ 0 });
	synthesize_process(&(struct synthesizer){ .out = &records, .layout = &layout }, getpid());
	records__for_each(record, &records, 0)
		machine__apply(machine, record);
}

/* Scripts read the list of -vv to learn whether perf has a name that they will look for. */
static struct error *check_functions(struct dso *dso, bool lists)
{
	struct elf_symbol_section section;
	const char *name;
	GElf_Sym entry;
	u64 offset;

	EXPECT(elf_symbol_section__open(&section, dso->named_by, dso->named_by->symtab),
	       "cannot read the symbols of %s", dso->long_name);
	for (size_t i = 0; (name = elf_symbol_section__get(&section, i, &entry)); i++) {
		const struct symbol *found;

		if (!entry.st_size || entry.st_shndx == SHN_UNDEF)
			continue;
		if (lists)
			log_debug(" %llx-%llx %s", (u64)entry.st_value,
				  (u64)(entry.st_value + entry.st_size), name);
		if (GELF_ST_TYPE(entry.st_info) != STT_FUNC ||
		    !elf_file__offset_of(dso->binary, entry.st_value, true, &offset))
			continue;
		found = dso__find_symbol(dso, offset);
		EXPECT(found && dso__find_symbol(dso, offset + entry.st_size - 1),
		       "a part of %s has no name", name);
		EXPECT(found != dso__find_symbol(dso, offset - 1),
		       "%s has the name of the code before it", name);
	}
	return NULL;
}

static struct error *check_own_code(struct machine *machine, struct test_context *context)
{
	const u64 address = (uintptr_t)selftest_symbols;
	const struct thread *self = threads__get(&machine->threads, getpid(), getpid());
	const struct span *span = space__find(self->process->space, address);
	const struct symbol *symbol;
	struct dso *dso;

	EXPECT(span, "nothing is mapped at %#llx, where this test's code is", address);
	dso = span->map->dso;
	dso__load(dso);
	EXPECT(dso->binary, "cannot read %s", dso->long_name);
	context->skipped = !dso->named_by || !dso->named_by->symtab;
	EXPECT(!context->skipped, "this perf is stripped");
	symbol = dso__find_symbol(dso, map__dso_address(span->map, address));
	EXPECT(symbol && symbol__is_called(symbol, "selftest_symbols"),
	       "this test's own code is named %s", symbol ? symbol->name : "nothing");
	return check_functions(dso, context->verbose > 1);
}

struct error *selftest_symbols(struct test_context *context)
{
	const struct symbol_options options = { .os_release = host_system()->release,
						.is_from_this_host = true,
						.no_debuginfod = true };
	struct dso_store store;
	struct machine machine;
	struct error *error;

	dso_store__init(&store);
	machine__init(&machine, &store, &options, host_system()->machine);
	map_own_process(&machine);
	error = check_own_code(&machine, context);
	machine__free(&machine);
	dso_store__free(&store);
	return error;
}
