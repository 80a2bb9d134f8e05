#include "binary/symbol/source.h"

#include <dwarf.h>

#include "binary/go/table.h"
#include "binary/symbol/dwarf-files.h"

#define DEEPEST_NESTING 512

/* Ranges nest but do not otherwise overlap, so each knows the one around it. */
struct code_range {
	u64 start, end;
	u32 owner; /* a unit, or a function */
	u32 enclosing;
};

typedef VEC(struct code_range) range_list;

/* A function, or one inlined call of it. */
struct function {
	Dwarf_Die die;
	u32 caller; /* NO_ID unless it is inlined */
};

struct unit {
	Dwarf_Die die; /* has the line table */
	Dwarf_CU *handle;
	struct packed_unit *packed; /* or NULL */
	bool indexed;
	bool has_code_in_types; /* Rust defines methods in their type; C++ only in a local class */
	VEC(struct function) functions;
	range_list ranges;
};

struct source_index {
	struct dwarf_files files;
	VEC(struct unit) units;
	range_list ranges;
	const struct go_table *go; /* for the code that no unit has; or NULL */
};

/* Returns whether the entry has any code. */
static bool add_ranges(range_list *ranges, const struct packed_unit *packed, Dwarf_Die *die,
		       size_t owner)
{
	size_t before = ranges->len;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0;
	     (next = packed ? packed_unit__ranges(packed, die, next, &base, &start, &end) :
			      dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
		/* The linker points discarded code at 0 or 1. */
		if (start > 1 && start < end)
			vec_push(ranges, { start, end, (u32)owner, NO_ID });
	}
	return ranges->len > before;
}

/* Outer ranges first; among equal ones, a caller comes before what it inlines. */
static int compare_ranges(const void *left, const void *right)
{
	const struct code_range *a = left, *b = right;

	return COMPARE(a->start, b->start)     ?:
		       COMPARE(b->end, a->end) ?:
						 COMPARE(a->owner, b->owner);
}

static u32 innermost_around(const range_list *ranges, u32 candidate, u64 address)
{
	while (candidate != NO_ID && ranges->items[candidate].end <= address)
		candidate = ranges->items[candidate].enclosing;
	return candidate;
}

static void sort_ranges(range_list *ranges)
{
	vec_sort(ranges, compare_ranges);
	for (u32 i = 1; i < ranges->len; i++)
		ranges->items[i].enclosing =
			innermost_around(ranges, i - 1, ranges->items[i].start);
}

static u32 find_range(const range_list *ranges, u64 address)
{
	u32 after = 0;

	for (u32 high = (u32)ranges->len; after < high;) {
		u32 middle = after + (high - after) / 2;

		if (ranges->items[middle].start <= address)
			after = middle + 1;
		else
			high = middle;
	}
	return innermost_around(ranges, after - 1, address);
}

/* Not from .debug_aranges, which clang leaves out. */
static void index_units(struct source_index *index)
{
	Dwarf_CU *handle = NULL;
	Dwarf_Die die;
	u8 type;

	while (dwarf_get_units(index->files.dwarf, handle, &handle, NULL, &type, &die, NULL) == 0) {
		if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
		    add_ranges(&index->ranges, NULL, &die, index->units.len))
			vec_push(&index->units, { .die = die, .handle = handle });
	}
	sort_ranges(&index->ranges);
}

struct source_index *source_index__open(struct dso *dso)
{
	autofree struct source_index *index = xcalloc(1, sizeof(*index));

	if (dwarf_files__open(&index->files, dso))
		index_units(index);
	else if (!dso->go)
		return NULL;
	index->go = dso->go;
	return steal(index);
}

void source_index__close(struct source_index *index)
{
	if (!index)
		return;
	vec_for_each(unit, &index->units) {
		packed_unit__close(unit->packed);
		vec_free(&unit->functions);
		vec_free(&unit->ranges);
	}
	vec_free(&index->units);
	vec_free(&index->ranges);
	dwarf_files__close(&index->files);
	free(index);
}

static bool may_hold_code(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
	       tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool is_class(int tag)
{
	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static void index_functions(struct unit *unit, Dwarf_Die *parent, u32 caller, bool in_function,
			    int depth)
{
	Dwarf_Die die;

	if (depth > DEEPEST_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);
		u32 number = (u32)unit->functions.len;

		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
			bool has_code = add_ranges(&unit->ranges, unit->packed, &die, number);

			if (has_code)
				vec_push(&unit->functions,
					 { die, tag == DW_TAG_subprogram ? NO_ID : caller });
			index_functions(unit, &die, has_code ? number : caller, true, depth + 1);
		} else if (may_hold_code(tag) ||
			   (is_class(tag) && (in_function || unit->has_code_in_types))) {
			index_functions(unit, &die, caller, in_function, depth + 1);
		}
	} while (dwarf_siblingof(&die, &die) == 0);
}

static void index_unit(struct source_index *index, struct unit *unit)
{
	Dwarf_Die split = { 0 };
	Dwarf_Die *top = &unit->die;
	u8 type = 0;

	/* With split DWARF the functions are in a .dwo file, which libdw looks for now. */
	if (dwarf_cu_info(unit->handle, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
	    type == DW_UT_skeleton && split.addr)
		top = &split;
	else if (type == DW_UT_skeleton)
		unit->packed = dwarf_files__open_packed_unit(&index->files, &unit->die);
	if (unit->packed)
		top = &unit->packed->die;
	unit->has_code_in_types = dwarf_srclang(top) == DW_LANG_Rust;
	index_functions(unit, top, NO_ID, false, 0);
	sort_ranges(&unit->ranges);
	unit->indexed = true;
}

static const char *function_name(Dwarf_Die *die)
{
	static const unsigned int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					      DW_AT_name };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		Dwarf_Attribute attribute;
		const char *name =
			dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));

		if (name)
			return name;
	}
	return "??";
}

static struct source_frame call_site(struct unit *unit, Dwarf_Die *call)
{
	struct source_frame frame = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) == 0)
		frame.line = (u32)number;
	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &number) == 0 &&
	    dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
		frame.file = dwarf_filesrc(files, number, NULL, NULL);
	return frame;
}

static struct source_frame line_at(struct unit *unit, u64 address)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
	int line = 0;

	if (!row || dwarf_lineno(row, &line))
		return (struct source_frame){ 0 };
	return (struct source_frame){ .file = dwarf_linesrc(row, NULL, NULL), .line = (u32)line };
}

/* The deepest call whose ranges hold the address. Functions are numbered outermost first. */
static u32 innermost_function(const struct unit *unit, u64 address)
{
	const range_list *ranges = &unit->ranges;
	u32 innermost = NO_ID;

	for (u32 range = find_range(ranges, address); range != NO_ID;
	     range = innermost_around(ranges, ranges->items[range].enclosing, address)) {
		if (innermost == NO_ID || ranges->items[range].owner > innermost)
			innermost = ranges->items[range].owner;
	}
	return innermost;
}

static void find_in_go_table(const struct go_table *table, u64 address, bool with_inlines,
			     source_frames *frames)
{
	struct go_function function;
	struct go_place place;

	if (!go_table__find(table, address, &function))
		return;
	do {
		place = go_function__place(table, &function, address);
		if (!with_inlines || frames->len == DEEPEST_NESTING)
			place.inlined = NULL;
		vec_push(frames, { place.inlined, place.file, place.line });
		address = place.call;
	} while (place.inlined);
}

void source_index__find(struct source_index *index, u64 address, bool with_inlines,
			source_frames *frames)
{
	u32 range = find_range(&index->ranges, address);
	struct source_frame frame;
	struct unit *unit;

	frames->len = 0;
	if (range == NO_ID && index->go)
		find_in_go_table(index->go, address, with_inlines, frames);
	if (range == NO_ID)
		return;
	unit = &index->units.items[index->ranges.items[range].owner];
	frame = line_at(unit, address);
	if (with_inlines && !unit->indexed)
		index_unit(index, unit);
	for (u32 number = with_inlines ? innermost_function(unit, address) : NO_ID;
	     number != NO_ID;) {
		struct function *function = &unit->functions.items[number];

		number = function->caller;
		if (number == NO_ID)
			break;
		frame.function = function_name(&function->die);
		vec_push(frames, frame);
		frame = call_site(unit, &function->die);
	}
	vec_push(frames, frame);
}

const char *source_index__folder(struct source_index *index, u64 address)
{
	u32 range = find_range(&index->ranges, address);
	Dwarf_Attribute attribute;

	if (range == NO_ID)
		return NULL;
	return dwarf_formstring(
		dwarf_attr(&index->units.items[index->ranges.items[range].owner].die,
			   DW_AT_comp_dir, &attribute));
}
