#include "model/runtime/lua/lua-code.h"

#include "binary/symbol/given-names.h"
#include "model/machine/mappings.h"
#include "model/runtime/lua/lua-names.h"
#include "model/runtime/lua/native-code.h"

#define ADDRESSES_OF_A_KIND (1ULL << 32)

static u64 first_address(enum lua_code_kind kind)
{
	return FIRST_LUA_ADDRESS + kind * ADDRESSES_OF_A_KIND;
}

void lua_code__init(struct lua_code *code, struct machine *machine)
{
	static const char *const names[NR_LUA_CODE_KINDS] = { "[lua]", "[lua-trace]",
							      "[lua-builtin]" };

	*code = (struct lua_code){ 0 };
	for (enum lua_code_kind kind = 0; kind < NR_LUA_CODE_KINDS; kind++) {
		code->maps[kind] = machine__keep_map(
			machine, &(struct map){ first_address(kind),
						first_address(kind) + ADDRESSES_OF_A_KIND,
						.dso = machine__add_described_dso(
							machine, DSO_SCRIPT, names[kind], NULL) });
	}
}

void lua_code__claim_frame(const struct lua_code *code, struct frame *frame)
{
	u64 kind = (frame->ip - FIRST_LUA_ADDRESS) / ADDRESSES_OF_A_KIND;

	if (kind >= NR_LUA_CODE_KINDS)
		return;
	frame->kind = FRAME_INTERPRETED;
	frame->map = code->maps[kind];
	frame->symbol = frame__find_symbol(frame);
}

void lua_code__free(struct lua_code *code)
{
	for (enum lua_code_kind kind = 0; kind < NR_LUA_CODE_KINDS; kind++)
		intern__free(&code->labels[kind]);
	intern__free(&code->texts);
	vec_free(&code->prototypes);
	vec_free(&code->traces);
	hashmap__free(&code->prototype_by_address);
	hashmap__free(&code->trace_by_number);
	hashmap__free(&code->builtin_by_id);
	hashmap__free(&code->stripped_by_address);
}

void lua_code__define_prototype(struct lua_code *code, u64 prototype, const struct strbuf *chunk,
				u64 line)
{
	u32 index = hashmap__add(&code->prototype_by_address, prototype, 0, code->prototypes.len);
	STRBUF(name);

	lua_names__add_chunk(&name, strbuf__str(chunk), chunk->len);
	vec_extend_to(&code->prototypes, index + 1, 0);
	code->prototypes.items[index] = (struct lua_prototype){
		{ intern__add(&code->texts, name.data, name.len), NO_ID, 0 }, line, 0
	};
}

void lua_code__define_trace(struct lua_code *code, u64 number, u64 prototype, u64 line)
{
	u32 index = hashmap__add(&code->trace_by_number, number, 0, code->traces.len);

	vec_extend_to(&code->traces, index + 1, 0);
	code->traces.items[index] = (struct lua_trace){ .prototype = prototype, .line = line };
}

/* The same label always gives the same address. */
static u64 address_of(struct lua_code *code, enum lua_code_kind kind, struct given_name given)
{
	size_t known = intern__count(&code->labels[kind]);

	given.start = intern__add_str(&code->labels[kind], given.name);
	if (given.start == known)
		dso__give_name(code->maps[kind]->dso, given.start, &given);
	return first_address(kind) + given.start;
}

/* Appends "[NAME ]CHUNK:LINE". A line of -1 is left out. */
static struct given_name add_place(const struct lua_code *code, struct strbuf *label,
				   struct lua_origin origin, u64 line)
{
	const char *file = intern__bytes(&code->texts, origin.chunk);
	bool is_named = origin.name != NO_ID;

	if (is_named)
		strbuf__addf(label, "%s ", (const char *)intern__bytes(&code->texts, origin.name));
	strbuf__add_str(label, file);
	if (origin.number) {
		strbuf__addf(label, code->naming.for_comparison ? " [function]" : " [function %u]",
			     origin.number);
		return (struct given_name){ .file = file };
	}
	if (line > INT32_MAX)
		return (struct given_name){ 0 };
	if (!is_named || !code->naming.for_comparison)
		strbuf__addf(label, ":%llu", line);
	return (struct given_name){ .file = file, .line = (u32)line };
}

static u64 name_function(struct lua_code *code, struct lua_origin origin, u64 line)
{
	STRBUF(label);
	struct given_name given = add_place(code, &label, origin, line);

	given.name = label.data;
	return address_of(code, LUA_FUNCTIONS, given);
}

static struct lua_prototype *find_prototype(const struct lua_code *code, u64 address)
{
	u32 index = hashmap__get(&code->prototype_by_address, address, 0);

	return index == NO_ID ? NULL : &code->prototypes.items[index];
}

bool lua_code__name_prototype(struct lua_code *code, u64 prototype, const char *name)
{
	struct lua_prototype *defined = find_prototype(code, prototype);

	if (defined && code->naming.with_names) {
		defined->origin.name = intern__add_str(&code->texts, name);
		defined->address = 0;
	}
	return defined != NULL;
}

bool lua_code__mark_stripped(struct lua_code *code, u64 prototype)
{
	struct lua_prototype *defined = find_prototype(code, prototype);

	if (!defined)
		return false;
	defined->origin.number =
		hashmap__add(&code->stripped_by_address, prototype, 0, code->nr_stripped + 1);
	defined->address = 0;
	code->nr_stripped = MAX(code->nr_stripped, defined->origin.number);
	return true;
}

static u64 name_undefined(struct lua_code *code, u64 prototype, const u64 *line)
{
	char chunk[48];

	code->met_undefined = true;
	snprintf(chunk, sizeof(chunk), "[Lua function %#llx]", prototype);
	return name_function(code,
			     (struct lua_origin){ intern__add_str(&code->texts, chunk), NO_ID, 0 },
			     line ? *line : ~0ULL);
}

u64 lua_code__function(struct lua_code *code, u64 prototype, const u64 *line)
{
	struct lua_prototype *defined = find_prototype(code, prototype);

	if (unlikely(!defined))
		return name_undefined(code, prototype, line);
	if (unlikely(line && *line != defined->line))
		return name_function(code, (struct lua_origin){ defined->origin.chunk, NO_ID, 0 },
				     *line);
	if (unlikely(!defined->address))
		defined->address = name_function(code, defined->origin, defined->line);
	return defined->address;
}

static struct lua_trace *find_trace(const struct lua_code *code, u64 number)
{
	u32 index = hashmap__get(&code->trace_by_number, number, 0);

	return index == NO_ID ? NULL : &code->traces.items[index];
}

u64 lua_code__trace_start(const struct lua_code *code, u64 number)
{
	const struct lua_trace *trace = find_trace(code, number);

	return trace ? trace->prototype : 0;
}

/* Its chunk is looked up now, since a symbol table can list a trace before its prototype. */
u64 lua_code__trace(struct lua_code *code, u64 number, u64 running)
{
	const struct lua_trace *trace = find_trace(code, number);
	const struct lua_prototype *start = trace ? find_prototype(code, trace->prototype) : NULL;
	const struct lua_prototype *owner = running ? find_prototype(code, running) : NULL;
	struct given_name given = { 0 };
	STRBUF(label);

	if (start) {
		given = owner && owner != start ?
				add_place(code, &label, owner->origin, owner->line) :
				add_place(code, &label, start->origin, trace->line);
		strbuf__add_char(&label, ' ');
	}
	strbuf__addf(&label, code->naming.for_comparison ? "[trace]" : "[trace %llu]", number);
	given.name = label.data;
	return address_of(code, LUA_TRACES, given);
}

void lua_code__define_builtin(struct lua_code *code, u64 id, const char *name)
{
	u64 address = address_of(code, LUA_BUILTINS, (struct given_name){ .name = name });

	hashmap__put(&code->builtin_by_id, id, 0, (u32)(address - first_address(LUA_BUILTINS)));
}

u64 lua_code__builtin(struct lua_code *code, u64 id)
{
	if (unlikely(hashmap__get(&code->builtin_by_id, id, 0) == NO_ID)) {
		const char *usual = code->names_builtins ? NULL : lua_names__usual_builtin(id);
		autofree char *as_lua_prints_it = xasprintf("builtin#%llu", id);

		lua_code__define_builtin(code, id, usual ? usual : as_lua_prints_it);
	}
	return first_address(LUA_BUILTINS) + hashmap__get(&code->builtin_by_id, id, 0);
}
