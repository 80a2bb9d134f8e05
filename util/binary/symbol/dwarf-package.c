#include "binary/symbol/dwarf-package.h"

#include <dwarf.h>

#include "base/cursor.h"

/* DWARF 5 and GNU's earlier index agree on these, and the earlier one has no range lists. */
enum {
	SECTION_INFO = 1,
	SECTION_ABBREVIATIONS = 3,
	SECTION_STRING_OFFSETS = 6,
	SECTION_RANGE_LISTS = 8,
};

#define RANGE_LISTS_HEADER_SIZE 12
#define NR_VIEWS 6

struct section_view {
	const char *name;
	const u8 *bytes;
	size_t size;
};

static u32 find_row(const u8 *ids, const u8 *rows, u32 nr_slots, u64 unit_id)
{
	u64 slot = unit_id, step = unit_id >> 32 | 1;

	for (u32 tries = 0; tries < nr_slots; tries++, slot += step) {
		size_t at = slot & (nr_slots - 1);
		u32 row = load_u32(rows + at * sizeof(u32));

		if (!row || load_u64(ids + at * sizeof(u64)) == unit_id)
			return row;
	}
	return 0;
}

bool package_index__find(const void *index, size_t size, u64 unit_id,
			 struct package_part parts[PACKAGE_SECTIONS])
{
	struct cursor cursor = cursor__over(index, size, false);
	const void *version = cursor__take(&cursor, sizeof(u32));
	u64 nr_columns = cursor__u32(&cursor), nr_units = cursor__u32(&cursor);
	u32 nr_slots = cursor__u32(&cursor), row;
	const u8 *ids = cursor__take_array(&cursor, nr_slots, sizeof(u64));
	const u8 *rows = cursor__take_array(&cursor, nr_slots, sizeof(u32));
	const u8 *sections = cursor__take_array(&cursor, nr_columns, sizeof(u32));
	const u8 *offsets = cursor__take_array(&cursor, nr_columns * nr_units, sizeof(u32));
	const u8 *sizes = cursor__take_array(&cursor, nr_columns * nr_units, sizeof(u32));

	memset(parts, 0, PACKAGE_SECTIONS * sizeof(*parts));
	if (!version || !sizes)
		return false;
	row = find_row(ids, rows, nr_slots, unit_id);
	if (!row || row > nr_units)
		return false;
	for (size_t column = 0; column < nr_columns; column++) {
		u32 section = load_u32(sections + column * sizeof(u32));
		size_t cell = ((row - 1) * nr_columns + column) * sizeof(u32);

		if (section < PACKAGE_SECTIONS)
			parts[section] = (struct package_part){ load_u32(offsets + cell),
								load_u32(sizes + cell) };
	}
	return true;
}

/* As much of that part of the file's section as there is. */
static struct section_view view_of(const char *name, const struct elf_file *file,
				   const char *section, u64 offset, u64 size)
{
	const Elf_Data *data = elf_file__section_bytes(file, section, NULL);

	if (!data || offset >= data->d_size)
		return (struct section_view){ .name = name };
	return (struct section_view){ name, (const u8 *)data->d_buf + offset,
				      MIN(size, data->d_size - offset) };
}

static struct section_view part_of(const struct elf_file *package, const char *name,
				   struct package_part part)
{
	return view_of(name, package, name, part.offset, part.size);
}

/* A file with only these sections, which copies none of their bytes. */
static struct elf_file *file_of_views(const struct elf_file *package,
				      const struct section_view views[NR_VIEWS])
{
	const char *names[NR_VIEWS + 2] = { "", [NR_VIEWS + 1] = "" };
	Elf64_Shdr placeholders[NR_VIEWS + 2] = { 0 };
	Elf64_Ehdr header = package->header;
	struct elf_file *file;
	STRBUF(image);

	header.e_ident[EI_CLASS] = ELFCLASS64;
	header.e_ehsize = sizeof(header);
	header.e_phnum = 0;
	for (size_t i = 0; i < NR_VIEWS; i++) {
		names[i + 1] = views[i].name;
		placeholders[i + 1] =
			(Elf64_Shdr){ .sh_type = SHT_PROGBITS, .sh_size = !!views[i].size };
	}
	strbuf__extend(&image, sizeof(header));
	elf_image__add_sections(&image, header, placeholders, names, ARRAY_SIZE(names));
	file = elf_file__from_memory(&image, package->path);
	for (size_t i = 0; file && i < NR_VIEWS; i++) {
		if (views[i].size)
			elf_section__set_bytes(elf_getscn(file->elf, i + 1), views[i].bytes,
					       views[i].size);
	}
	return file;
}

static Dwarf_Word offset_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static struct elf_file *view_of_unit(const struct elf_file *package, const struct elf_file *program,
				     Dwarf_Die *skeleton, bool is_standard,
				     const struct package_part *parts)
{
	u64 addresses =
		offset_attribute(skeleton, is_standard ? DW_AT_addr_base : DW_AT_GNU_addr_base);
	const struct section_view views[NR_VIEWS] = {
		part_of(package, ".debug_info.dwo", parts[SECTION_INFO]),
		part_of(package, ".debug_abbrev.dwo", parts[SECTION_ABBREVIATIONS]),
		part_of(package, ".debug_str_offsets.dwo", parts[SECTION_STRING_OFFSETS]),
		view_of(".debug_str.dwo", package, ".debug_str.dwo", 0, ~0ULL),
		view_of(".debug_addr.dwo", program, ".debug_addr", addresses, ~0ULL),
		is_standard ? part_of(package, ".debug_rnglists.dwo", parts[SECTION_RANGE_LISTS]) :
			      view_of(".debug_ranges.dwo", program, ".debug_ranges", 0, ~0ULL),
	};

	return file_of_views(package, views);
}

static bool find_split_unit(struct packed_unit *unit)
{
	Dwarf_CU *handle = NULL;
	u8 type;

	while (dwarf_get_units(unit->dwarf, handle, &handle, NULL, &type, &unit->die, NULL) == 0) {
		if (type == DW_UT_split_compile || type == DW_UT_compile)
			return true;
	}
	return false;
}

struct packed_unit *packed_unit__open(const struct elf_file *package,
				      const struct elf_file *program, Dwarf_Die *skeleton)
{
	const Elf_Data *index = elf_file__section_bytes(package, ".debug_cu_index", NULL);
	struct package_part parts[PACKAGE_SECTIONS];
	struct packed_unit *unit;
	Dwarf_Half version;
	uint64_t id;

	if (!index || dwarf_cu_info(skeleton->cu, &version, NULL, NULL, NULL, &id, NULL, NULL) ||
	    !package_index__find(index->d_buf, index->d_size, id, parts))
		return NULL;
	unit = xcalloc(1, sizeof(*unit));
	unit->version = version;
	unit->ranges_base = offset_attribute(skeleton, DW_AT_GNU_ranges_base);
	dwarf_lowpc(skeleton, &unit->base_address);
	unit->view = view_of_unit(package, program, skeleton, version >= 5, parts);
	unit->dwarf = unit->view ? dwarf_begin_elf(unit->view->elf, DWARF_C_READ, NULL) : NULL;
	if (!unit->dwarf || !find_split_unit(unit)) {
		packed_unit__close(unit);
		return NULL;
	}
	unit->range_lists = elf_file__section_bytes(unit->view, ".debug_rnglists.dwo", NULL);
	return unit;
}

void packed_unit__close(struct packed_unit *unit)
{
	if (!unit)
		return;
	dwarf_end(unit->dwarf);
	elf_file__close(unit->view);
	free(unit);
}

/* Where the entry's list starts in the unit's section of ranges. */
static u64 range_list_offset(const struct packed_unit *unit, Dwarf_Die *die, unsigned int form)
{
	u64 value = offset_attribute(die, DW_AT_ranges);
	struct cursor table;

	if (unit->version < 5)
		return unit->ranges_base + value;
	if (form != DW_FORM_rnglistx || !unit->range_lists)
		return value;
	table = cursor__over(unit->range_lists->d_buf, unit->range_lists->d_size, false);
	cursor__take(&table, RANGE_LISTS_HEADER_SIZE);
	cursor__take_array(&table, value, sizeof(u32));
	value = cursor__u32(&table);
	return table.failed ? 0 : RANGE_LISTS_HEADER_SIZE + value;
}

ptrdiff_t packed_unit__ranges(const struct packed_unit *unit, Dwarf_Die *die, ptrdiff_t next,
			      Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute attribute;

	if (next || !dwarf_attr(die, DW_AT_ranges, &attribute))
		return dwarf_ranges(die, next, base, start, end);
	*base = unit->base_address;
	next = (ptrdiff_t)range_list_offset(unit, die, attribute.form);
	if (next)
		return dwarf_ranges(die, next, base, start, end);
	/* For a list at offset 0 libdw sets the base itself, and knows none. */
	next = dwarf_ranges(die, 0, base, start, end);
	if (!*base) {
		*base = unit->base_address;
		*start += *base;
		*end += *base;
	}
	return next;
}
