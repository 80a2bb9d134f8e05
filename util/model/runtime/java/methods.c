#include "model/runtime/java/methods.h"

#include <errno.h>

#include "base/hash.h"
#include "model/runtime/java/streams.h"

#define HAS_LINE_TABLE 1
#define LARGEST_METHOD (1 << 20)

static void add_symbol(struct vm *vm, u64 symbol, struct strbuf *text)
{
	STRBUF(body);

	remote__copy(&vm->memory, symbol + vm__place(vm, SYMBOL_BODY),
		     vm__get(vm, symbol, SYMBOL_LENGTH), &body);
	strbuf__add_str(text, strbuf__str(&body));
}

/* The lowest bits of an entry may be tags. */
static u64 pool_symbol(struct vm *vm, u64 pool, u64 index)
{
	return remote__number(&vm->memory, pool + vm__place(vm, POOL_SIZE) + index * sizeof(u64),
			      sizeof(u64)) &
	       ~3ULL;
}

/* A lambda's class ends in its address, which would make it another function in every run. */
static void add_class_name(struct vm *vm, u64 pool, struct strbuf *name)
{
	const char *hidden;

	add_symbol(vm, vm__get(vm, vm__get(vm, pool, POOL_HOLDER), CLASS_NAME), name);
	hidden = strstr(strbuf__str(name), "+0x");
	if (hidden)
		strbuf__set_len(name, (size_t)(hidden - name->data));
	for (char *slash = name->data; slash && (slash = strchr(slash, '/'));)
		*slash = '.';
}

/* As the sources lie by convention: in folders named after the package. */
static void add_source_path(struct vm *vm, u64 pool, const char *class_name, struct strbuf *path)
{
	const char *last_dot = strrchr(class_name, '.');
	u64 index = vm__get(vm, pool, POOL_SOURCE_INDEX);

	for (const char *at = class_name; index && last_dot && at <= last_dot; at++)
		strbuf__add_char(path, *at == '.' ? '/' : *at);
	if (index)
		add_symbol(vm, pool_symbol(vm, pool, index), path);
}

static void describe(struct method *method, struct vm *vm, struct frame_names *names, u64 constant,
		     const struct strbuf *header)
{
	u64 pool = vm__get_copied(vm, header, 0, CONSTANT_POOL);
	u64 size = vm__get_copied(vm, header, 0, CONSTANT_WORDS) * sizeof(u64), lines;
	size_t class_length;
	STRBUF(name);
	STRBUF(path);

	method->code_size = vm__get_copied(vm, header, 0, CONSTANT_CODE_SIZE);
	method->bytecodes = constant + header->len;
	lines = header->len + method->code_size;
	if (size > LARGEST_METHOD || lines > size)
		return;
	add_class_name(vm, pool, &name);
	class_length = name.len;
	add_source_path(vm, pool, strbuf__str(&name), &path);
	strbuf__add_char(&name, '.');
	add_symbol(vm, pool_symbol(vm, pool, vm__get_copied(vm, header, 0, CONSTANT_NAME_INDEX)),
		   &name);
	remote__copy(&vm->memory, constant + lines,
		     vm__get_copied(vm, header, 0, CONSTANT_FLAGS) & HAS_LINE_TABLE ? size - lines :
										      0,
		     &method->lines);
	if (!vm->memory.failure && class_length && name.len > class_length + 1)
		method->frame = frame_names__add(names, name.data, strbuf__str(&path));
}

/* What was known stands once the process has gone. */
static void check(struct method *method, struct vm *vm, struct frame_names *names, u64 address)
{
	u64 constant, fingerprint;
	STRBUF(header);

	vm->memory.failure = 0;
	constant = vm__get(vm, address, METHOD_CONSTANT);
	remote__copy(&vm->memory, constant, vm__place(vm, CONSTANT_SIZE), &header);
	method->checked_at = vm->now;
	fingerprint = hash_bytes(header.data, header.len) + constant;
	if (vm->memory.failure == ESRCH || (fingerprint == method->fingerprint && method->frame))
		return;
	method->frame = 0;
	method->fingerprint = fingerprint;
	if (!vm->memory.failure)
		describe(method, vm, names, constant, &header);
}

const struct method *method_table__find(struct method_table *table, struct vm *vm,
					struct frame_names *names, u64 address)
{
	u32 index = hashmap__get(&table->index, address, 0);
	struct method fresh = { 0 };

	if (index != NO_ID) {
		struct method *known = &table->methods.items[index];

		if (!known->frame || vm->now - known->checked_at > VM_TRUST_NS)
			check(known, vm, names, address);
		return known->frame ? known : NULL;
	}
	if (address && address % sizeof(u64) == 0)
		check(&fresh, vm, names, address);
	if (!fresh.frame) {
		strbuf__free(&fresh.lines);
		return NULL;
	}
	hashmap__put(&table->index, address, 0, (u32)table->methods.len);
	vec_push(&table->methods, fresh);
	return &vec_last(&table->methods);
}

u64 method__frame(const struct method *method, const struct vm *vm, u64 bytecode)
{
	return frame_at_line(method->frame, bytecode < method->code_size ?
						    line_table__find(&method->lines, (u32)bytecode,
								     vm->layout.version) :
						    0);
}

void method_table__free(struct method_table *table)
{
	vec_for_each(method, &table->methods)
		strbuf__free(&method->lines);
	vec_free(&table->methods);
	hashmap__free(&table->index);
}
