#include "binary/symbol/jit-details.h"

#include "base/text.h"
#include "binary/unwind/eh-frame.h"

/* V8 adds the size of the ELF header that it expects "perf inject" to put before the code. */
#define V8_LINE_SHIFT 0x40
#define SAME_FILE "\xff"
/* Any address will do for the entries, if no function comes to start at 0. */
#define ENTRIES_ADDRESS (1ULL << 40)

static int compare_with_code(const void *address, const void *item)
{
	const struct jit_details *details = item;
	u64 wanted = *(const u64 *)address;

	return wanted < details->code_offset ? -1 : wanted - details->code_offset >= details->size;
}

static const struct jit_details *details_at(const struct jitdump *dump, u64 address)
{
	return dump->details.len ? bsearch(&address, dump->details.items, dump->details.len,
					   sizeof(struct jit_details), compare_with_code) :
				   NULL;
}

/* Whether what follows is the record's padding, or an address in the function. */
static bool may_end_entry(struct cursor rest, const struct jit_details *details)
{
	return cursor__left(&rest) < sizeof(u64) ||
	       cursor__u64(&rest) - details->address - V8_LINE_SHIFT <= details->size;
}

/*
 * V8 often frees a script's name before it writes it, and the allocator has then put two pointers,
 * zeroes and all, over its start. Returns NULL if too little is left to tell the file.
 */
static const char *read_v8_file(struct cursor *entries, const struct jit_details *details)
{
	const char *name = cursor__cstring(entries), *script = details->script;
	size_t length, lost;

	while (!entries->failed && !may_end_entry(*entries, details))
		cursor__cstring(entries);
	if (entries->failed)
		return NULL;
	length = (size_t)((const char *)entries->next - name) - 1;
	if (str_equal(name, SAME_FILE) || text_is_printable(name, length))
		return name;
	lost = MIN(length, 2 * sizeof(u64));
	if (script && strlen(script) == length && str_equal(script + lost, name + lost))
		return script;
	return strchr(name + lost, '/') ? name + lost : NULL;
}

/* Each entry holds up to the next one. The first also stands for the code before it. */
void jitdump__find_line(const struct jitdump *dump, u64 address, source_frames *frames)
{
	const struct jit_details *details = details_at(dump, address);
	struct source_frame found = { 0 };
	const char *file = NULL;
	struct cursor entries;

	frames->len = 0;
	if (!details)
		return;
	entries = details->lines;
	address += details->address - details->code_offset + (dump->is_by_v8 ? V8_LINE_SHIFT : 0);
	for (u64 left = cursor__u64(&entries); left; left--) {
		u64 start = cursor__u64(&entries);
		u32 line = cursor__u32(&entries);
		const char *name;

		cursor__u32(&entries); /* the column */
		name = dump->is_by_v8 ? read_v8_file(&entries, details) : cursor__cstring(&entries);
		if (entries.failed || (found.line && start > address))
			break;
		file = name && str_equal(name, SAME_FILE) ? file : name;
		found = (struct source_frame){ .file = file, .line = line };
	}
	if (found.file)
		vec_push(frames, found);
}

/* JITs differ in where they take the entries to lie, so the first is put at the code's start. */
const struct unwind_rule *jitdump__find_rule(const struct jitdump *dump, const struct isa *isa,
					     u64 address, struct rule_storage *storage)
{
	const struct jit_details *details = details_at(dump, address);
	struct listed_function function, next;
	struct eh_frame tables = { .functions = &function,
				   .nr_functions = 1,
				   .is_32_bit = isa->word_size == 4 };
	const struct unwind_rule *rule;
	struct eh_frame_row row;
	u64 offset = 0;

	if (!details || dump->machine != isa->elf_machine)
		return NULL;
	tables.entries = (struct section_copy){ ENTRIES_ADDRESS, details->eh_frame.next,
						cursor__left(&details->eh_frame) };
	if (!eh_frame__next_function(&tables, &offset, &function))
		return NULL;
	address += function.start - details->code_offset;
	while (eh_frame__next_function(&tables, &offset, &next) && next.start <= address)
		function = next;
	rule = eh_frame__find(&tables, isa, address, &row);
	if (!rule)
		return NULL;
	*storage = row.storage;
	rule_storage__rule(storage)->expressions = rule->expressions ? storage->expressions : NULL;
	return rule_storage__rule(storage);
}
