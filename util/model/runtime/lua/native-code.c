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

	return COMPARE(a->start, b->start) ?: COMPARE(a->sequence, b->sequence);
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

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	while (*prefixes && !str_starts_with(name, *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

static enum native_role role_of(const char *name)
{
	/* Arithmetic helpers share the prefix of the VM's entry points. */
	static const char *const vm[] = {
		"lj_vm_call",	 "lj_vm_pcall",	  "lj_vm_cpcall",    "lj_vm_resume", "lj_vm_return",
		"lj_vm_leave_",	 "lj_vm_unwind_", "lj_vm_growstack", "lj_vm_record", "lj_vm_hot",
		"lj_vm_inshook", "lj_vm_rethook", "lj_vm_exit_",     "lj_vmeta_",    "lj_BC_",
		"lj_ff_",	 "lj_fff_",	  "lj_cont_",	     VM_SYMBOL,	     NULL
	};
	static const char *const calls_lua[] = { "lua_call", "lua_pcall", "lua_cpcall",
						 "lua_resume", NULL };
	static const char *const enters_idle[] = { "lua_loadx", "lj_cparse", "lj_trace_ins", NULL };

	return starts_with_any(name, vm)	  ? ROLE_VM :
	       starts_with_any(name, calls_lua)	  ? ROLE_CALLS_LUA :
	       starts_with_any(name, enters_idle) ? ROLE_ENTERS_IDLE :
						    ROLE_NONE;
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
	struct native_place place = { .name = NO_ID };
	u32 index;

	if (address >= FIRST_LUA_ADDRESS)
		return place;
	index = hashmap__add(&code->place_by_address, address, 0, code->places.len);
	if (likely(index < code->places.len && code->places.items[index].version == code->version))
		return code->places.items[index];
	vec_extend_to(&code->places, index + 1UL, 0);
	place = look_up(code, address);
	tell_machine(code, &place, &code->places.items[index]);
	return code->places.items[index] = place;
}
