#include "model/runtime/lua/native-code.h"

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/given-names.h"
#include "model/machine/mappings.h"

#define NO_OBJECT "[native]"
/* Symbols have no sizes. An address further than this from one is taken to be in unnamed code. */
#define LARGEST_FUNCTION (1U << 20)

void native_code__init(struct native_code *code, struct machine *machine, struct process *process)
{
	struct dso *dso = machine__add_described_dso(machine, DSO_MEMORY, NO_OBJECT, NULL);

	*code = (struct native_code){ .machine = machine, .process = process };
	machine__add_map(machine, &process->space, 1, FIRST_LUA_ADDRESS - 1, 1, dso);
}

void native_code__free(struct native_code *code)
{
	vec_free(&code->symbols);
	intern__free(&code->names);
	vec_free(&code->places);
	hashmap__free(&code->place_by_address);
}

void native_code__add_symbol(struct native_code *code, u64 start, const struct strbuf *name)
{
	/* The writer hides this name from Tarantool's reader, as in luajit`lua_cpcall. */
	const char *text =
		str_ends_with(strbuf__str(name), "`lua_cpcall") ? "lua_cpcall" : strbuf__str(name);

	vec_push(&code->symbols, { start, intern__add_str(&code->names, text), ++code->version });
}

static int compare_symbols(const void *left, const void *right)
{
	const struct native_symbol *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) :
				      COMPARE(a->sequence, b->sequence);
}

/* Sorts the symbols that came since the last time, and merges them in from the end. */
static void sort_symbols(struct native_code *code)
{
	struct native_symbol *symbols = code->symbols.items;
	size_t older = code->nr_sorted, newer = code->symbols.len - older;
	autofree struct native_symbol *late = NULL;

	if (!newer)
		return;
	late = memcpy(xcalloc(newer, sizeof(*late)), symbols + older, newer * sizeof(*late));
	qsort(late, newer, sizeof(*late), compare_symbols);
	while (newer) {
		struct native_symbol *last = &symbols[older + newer - 1];

		if (older && symbols[older - 1].start > late[newer - 1].start)
			*last = symbols[--older];
		else
			*last = late[--newer];
	}
	code->nr_sorted = code->symbols.len;
}

static size_t count_symbols_below(struct native_code *code, u64 address)
{
	size_t count = 0;

	sort_symbols(code);
	for (size_t most = code->symbols.len; count < most;) {
		size_t middle = count + (most - count) / 2;

		if (code->symbols.items[middle].start < address)
			count = middle + 1;
		else
			most = middle;
	}
	return count;
}

void native_code__add_object(struct native_code *code, const struct native_object *object)
{
	/* Without a build id, nothing would show that the file has changed since. */
	bool can_be_opened = object->build_id.size && *object->path == '/';
	struct dso *dso =
		machine__add_described_dso(code->machine, can_be_opened ? DSO_FILE : DSO_MEMORY,
					   object->path, &object->build_id);
	size_t first = count_symbols_below(code, object->start);
	size_t after = count_symbols_below(code, object->end);

	if (first < after)
		memmove(code->symbols.items + first, code->symbols.items + after,
			(code->symbols.len - after) * vec_item_size(&code->symbols));
	code->nr_sorted = code->symbols.len -= after - first;
	code->version++;
	machine__add_map(code->machine, &code->process->space, object->start,
			 object->end - object->start, object->start - object->bias, dso);
}

static enum native_role role_of(const char *name)
{
	static const struct {
		const char *prefix;
		enum native_role role;
	} roles[] = {
		/* Arithmetic helpers share the prefix of the VM's entry points. */
		{ "lj_vm_call", ROLE_VM },
		{ "lj_vm_pcall", ROLE_VM },
		{ "lj_vm_cpcall", ROLE_VM },
		{ "lj_vm_resume", ROLE_VM },
		{ "lj_vm_return", ROLE_VM },
		{ "lj_vm_leave_", ROLE_VM },
		{ "lj_vm_unwind_", ROLE_VM },
		{ "lj_vm_growstack", ROLE_VM },
		{ "lj_vm_record", ROLE_VM },
		{ "lj_vm_hot", ROLE_VM },
		{ "lj_vm_inshook", ROLE_VM },
		{ "lj_vm_rethook", ROLE_VM },
		{ "lj_vm_exit_", ROLE_VM },
		{ "lj_vmeta_", ROLE_VM },
		{ "lj_BC_", ROLE_VM },
		{ "lj_ff_", ROLE_VM },
		{ "lj_fff_", ROLE_VM },
		{ "lj_cont_", ROLE_VM },
		{ VM_SYMBOL, ROLE_VM },
		{ "lua_call", ROLE_CALLS_LUA },
		{ "lua_pcall", ROLE_CALLS_LUA },
		{ "lua_cpcall", ROLE_CALLS_LUA },
		{ "lua_resume", ROLE_CALLS_LUA },
		{ "lua_loadx", ROLE_ENTERS_IDLE },
		{ "lj_cparse", ROLE_ENTERS_IDLE },
		{ "lj_trace_ins", ROLE_ENTERS_IDLE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (str_starts_with(name, roles[i].prefix))
			return roles[i].role;
	}
	return ROLE_NONE;
}

static struct native_place look_up(struct native_code *code, u64 address)
{
	struct native_place place = { .address = address, .name = NO_ID, .version = code->version };
	size_t count = count_symbols_below(code, address + 1);
	const struct native_symbol *symbol = count ? &code->symbols.items[count - 1] : NULL;
	const char *name = symbol ? intern__bytes(&code->names, symbol->name) : "";

	if (address >= code->vm_start && address < code->vm_end) {
		place.start = code->vm_start;
		place.name = intern__add_str(&code->names, VM_SYMBOL);
		place.role = ROLE_VM;
	} else if (symbol && *name &&
		   (code->has_fillers ?
			    *name != '[' :
			    *name == '[' || address - symbol->start < LARGEST_FUNCTION)) {
		place.start = symbol->start;
		place.name = symbol->name;
		place.role = role_of(name);
		place.is_filler = *name == '[';
	}
	return place;
}

/* A frame keeps its name, so an address whose name changes needs a DSO of its own from then on. */
static void tell_machine(struct native_code *code, struct native_place *place,
			 const struct native_place *before)
{
	const struct span *span = space__find(code->process->space, place->address);
	struct given_name given = { 0 };
	struct dso *dso;
	u64 address;

	if (!span)
		return;
	place->dso = dso = span->map->dso;
	address = map__dso_address(span->map, place->address);
	if (before->dso == dso && before->name == place->name && before->start == place->start)
		return;
	if (before->dso == dso) {
		place->dso = dso =
			machine__add_described_dso(code->machine, DSO_MEMORY, dso->path, NULL);
		machine__add_map(code->machine, &code->process->space, place->address, 1, address,
				 dso);
	}
	if (place->name == NO_ID)
		return;
	given.name = intern__bytes(&code->names, place->name);
	given.start = address - (place->address - place->start);
	dso__give_name(dso, address, &given);
}

struct native_place native_code__find(struct native_code *code, u64 address)
{
	u32 index = hashmap__get(&code->place_by_address, address, 0);
	struct native_place place;

	if (likely(index != NO_ID && code->places.items[index].version == code->version))
		return code->places.items[index];
	if (address >= FIRST_LUA_ADDRESS)
		return (struct native_place){ .name = NO_ID };
	if (index == NO_ID) {
		index = (u32)code->places.len;
		vec_push(&code->places, { 0 });
		hashmap__put(&code->place_by_address, address, 0, index);
	}
	place = look_up(code, address);
	tell_machine(code, &place, &code->places.items[index]);
	return code->places.items[index] = place;
}
