#include "cmd/probe/lines.h"

#include <dwarf.h>

struct line_row {
	u64 address;
	const char *file;
	u32 line;
	int column;
	bool ends_prologue;
};

struct row_reader {
	Dwarf_Lines *lines;
	size_t count, next;
};

struct candidate {
	struct probe_site site;
	int column;
};

typedef VEC(struct candidate) candidate_list;

static struct row_reader read_rows(struct code_unit *unit)
{
	struct row_reader reader = { 0 };

	if (dwarf_getsrclines(&unit->with_lines, &reader.lines, &reader.count))
		reader.count = 0;
	return reader;
}

/* Only the rows that start a statement. The end of a sequence is a row with line 0. */
static bool next_row(struct row_reader *reader, struct line_row *row)
{
	while (reader->next < reader->count) {
		Dwarf_Line *line = dwarf_onesrcline(reader->lines, reader->next++);
		bool is_statement = false, is_end = false;
		Dwarf_Addr address = 0;
		int number = 0;

		dwarf_linebeginstatement(line, &is_statement);
		dwarf_lineendsequence(line, &is_end);
		if (!is_statement && !is_end)
			continue;
		dwarf_lineaddr(line, &address);
		dwarf_lineno(line, &number);
		*row = (struct line_row){ .address = address,
					  .file = dwarf_linesrc(line, NULL, NULL) ?: "",
					  .line = is_end ? 0 : (u32)number };
		dwarf_linecol(line, &row->column);
		dwarf_lineprologueend(line, &row->ends_prologue);
		return true;
	}
	return false;
}

/* Several functions can have code at one address; the line is in the last to begin before it. */
static bool find_owner(struct code_unit *unit, const struct line_row *row, Dwarf_Die *owner)
{
	autovec scope_chain scopes = { 0 };
	bool found = false;
	u32 best = 0;

	code_unit__scopes(unit, row->address, &scopes);
	vec_for_each(scope, &scopes) {
		u32 first_line;

		if (!die_is_function(scope))
			continue;
		first_line = function_line(scope);
		if (first_line > row->line || !source_path_fits(function_file(scope), row->file))
			first_line = 0;
		if (first_line >= best) {
			best = first_line;
			*owner = *scope;
			found = true;
		}
	}
	return found;
}

static void note_nearby(struct nearby_lines *nearby, u32 wanted, u32 line)
{
	nearby->has_file = true;
	if (line < wanted)
		nearby->before = MAX(nearby->before, line);
	else if (line > wanted && (!nearby->after || line < nearby->after))
		nearby->after = line;
}

static void gather(struct code_unit *unit, const struct line_query *query,
		   candidate_list *candidates, struct nearby_lines *nearby)
{
	const char *last_file = NULL;
	const void *last_owner = NULL; /* of the row before, if that was on the line too */
	bool is_wanted_file = false;
	struct line_row row;

	for (struct row_reader reader = read_rows(unit); next_row(&reader, &row);) {
		struct probe_site site = { .address = row.address };
		const void *previous = steal(last_owner);

		if (row.file != last_file)
			is_wanted_file = unit_file_fits(&unit->with_lines, row.file, query->file);
		last_file = row.file;
		if (!is_wanted_file || !row.line)
			continue;
		note_nearby(nearby, query->line, row.line);
		if (row.line != query->line || !find_owner(unit, &row, &site.copy))
			continue;
		last_owner = site.copy.addr;
		if (previous == last_owner ||
		    (query->function && !function_fit(&site.copy, query->function)))
			continue;
		site.function = function_name(&site.copy);
		site.is_inlined = dwarf_tag(&site.copy) == DW_TAG_inlined_subroutine;
		vec_push(candidates, { site, row.column });
	}
}

/* The line of a loop is entered again at its step and its condition, which lie further right. */
static bool is_leftmost(const candidate_list *candidates, const struct candidate *candidate)
{
	vec_for_each(other, candidates) {
		if (other->site.copy.addr == candidate->site.copy.addr &&
		    other->column < candidate->column)
			return false;
	}
	return true;
}

void line_sites__find(Dwarf *dwarf, const struct line_query *query, site_list *sites,
		      struct nearby_lines *nearby)
{
	for (struct code_unit unit = { 0 }; code_unit__next(&unit, dwarf);) {
		autovec candidate_list candidates = { 0 };

		gather(&unit, query, &candidates, nearby);
		vec_for_each(candidate, &candidates) {
			if (is_leftmost(&candidates, candidate))
				vec_push(sites, candidate->site);
		}
	}
}

struct error *function_lacks_line(void)
{
	return error__remedy(
		error__new("the debug information does not say where the function starts"),
		"use FILE:LINE");
}

/* A function's first row is at its brace, but people look for it at its name. */
static void add_code_line(struct code_lines *lines, struct code_unit *unit,
			  const struct line_row *row, Dwarf_Die *function)
{
	u64 entry;
	bool is_first = function && function_line(function) && function_entry(function, &entry) &&
			entry == row->address && row->address != lines->last_address &&
			dwarf_tag(function) == DW_TAG_subprogram;

	if (!lines->path)
		lines->path = unit_whole_path(&unit->with_lines, row->file);
	lines->last_address = row->address;
	vec_push(&lines->numbers, (int)(is_first ? function_line(function) : row->line));
}

void code_lines__add_file(struct code_lines *lines, Dwarf *dwarf, const char *typed_file)
{
	for (struct code_unit unit = { 0 }; code_unit__next(&unit, dwarf);) {
		struct line_row row;
		Dwarf_Die owner = { 0 };

		/* Of several files of that name, the first is taken. */
		for (struct row_reader reader = read_rows(&unit); next_row(&reader, &row);) {
			if (!row.line ||
			    !unit_file_fits(&unit.with_lines, row.file, lines->path ?: typed_file))
				continue;
			if ((owner.addr && scope_holds(&owner, row.address)) ||
			    find_owner(&unit, &row, &owner))
				add_code_line(lines, &unit, &row, &owner);
		}
	}
}

void code_lines__add_function(struct code_lines *lines, Dwarf *dwarf, struct probe_site *entry)
{
	const char *file = function_file(&entry->copy);
	u32 first_line = function_line(&entry->copy);
	struct code_unit unit;
	struct line_row row;
	Dwarf_Die owner;

	if (!code_unit__find(&unit, dwarf, entry->address))
		return;
	add_code_line(lines, &unit, &(struct line_row){ .file = file, .line = first_line }, NULL);
	for (struct row_reader reader = read_rows(&unit); next_row(&reader, &row);) {
		if (row.line >= first_line && scope_holds(&entry->copy, row.address) &&
		    source_path_fits(file, row.file) && find_owner(&unit, &row, &owner) &&
		    owner.addr == entry->copy.addr)
			add_code_line(lines, &unit, &row, &owner);
	}
}

void code_lines__free(struct code_lines *lines)
{
	free(lines->path);
	vec_free(&lines->numbers);
}

u32 line_starting_at(struct code_unit *unit, Dwarf_Die *function, u64 address)
{
	struct line_row row;
	Dwarf_Die owner;

	for (struct row_reader reader = read_rows(unit); next_row(&reader, &row);) {
		if (row.address == address && row.line && find_owner(unit, &row, &owner) &&
		    owner.addr == function->addr)
			return row.line;
	}
	return 0;
}

u64 end_of_prologue(struct code_unit *unit, Dwarf_Die *function, u64 entry)
{
	struct line_row row;
	u64 second_row = entry;
	u32 first_line = 0;

	for (struct row_reader reader = read_rows(unit); next_row(&reader, &row);) {
		if (row.address < entry || !row.line || dwarf_haspc(function, row.address) <= 0)
			continue;
		if (!first_line)
			first_line = row.line;
		if (row.ends_prologue || (row.line != first_line && row.address > entry))
			return row.address;
		if (second_row == entry)
			second_row = row.address;
	}
	return second_row;
}
