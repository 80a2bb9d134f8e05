/* Reads bytes as a program that Go built, and asks its table all that it can tell. */
#include <gelf.h>

#include "binary/go/locate.h"
#include "binary/unwind/go-callers.h"
#include "tests/fuzz/fuzz.h"

#define TRIED_FUNCTIONS 8
#define TRIED_ADDRESSES 40

static void read_string(const char *text)
{
	static volatile size_t length;

	length += text ? strlen(text) : 0;
}

static void ask_about(const struct go_table *table, const struct cfi_table *rules,
		      const struct go_function *function)
{
	read_string(function->name);
	go_function__end(table, function);
	for (u64 address = function->start; address - function->start < TRIED_ADDRESSES;
	     address++) {
		struct go_place place = { .call = address };
		struct eh_frame_row row;

		/* This ends, since each call comes before those in it. */
		do {
			place = go_function__place(table, function, place.call);
			read_string(place.file);
			read_string(place.inlined);
		} while (place.inlined);
		if (!rules)
			continue;
		if (cfi_table__find(rules, address, &row))
			cfi_table__narrow(rules, address, &row);
		go_callers__find_call(rules, go_callers__maker_of_closure(rules, address), address);
	}
	if (rules)
		go_callers__find_call(rules, function->start, table->text);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	autofree char *copy = memcpy(xmalloc(size + 1), bytes, size);
	autofree struct go_table *table = NULL;
	struct go_function function;
	struct cfi_table *rules;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_memory(copy, size);
	error__free(go_table__locate(elf, &table));
	rules = table ? cfi_table__open(elf, NULL, table) : NULL;
	for (u32 i = 0; table && i < TRIED_FUNCTIONS; i++) {
		if (go_table__function(table, i, &function))
			ask_about(table, rules, &function);
	}
	cfi_table__close(rules);
	elf_end(elf);
	return 0;
}
