#include "analysis/lock/callers.h"

#include "base/text.h"

static struct address_range find_section(const struct dso *kernel, const char *start_name,
					 const char *end_name)
{
	const struct symtab_entry *start = symtab__find_name(&kernel->symbols, start_name);
	const struct symtab_entry *end = symtab__find_name(&kernel->symbols, end_name);

	return start && end ? (struct address_range){ start->start, end->start } :
			      (struct address_range){ 0 };
}

bool caller_finder__is_locking(struct caller_finder *finder, const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);
	struct dso *dso = frame__dso(frame);
	u64 address;

	if (!symbol || dso->kind != DSO_KERNEL ||
	    !dso__link_address(dso, frame__address(frame), &address))
		return false;
	if (finder->kernel != dso)
		*finder = (struct caller_finder){
			dso,
			{ find_section(dso, "__sched_text_start", "__sched_text_end"),
			  find_section(dso, "__lock_text_start", "__lock_text_end") }
		};
	for (size_t i = 0; i < ARRAY_SIZE(finder->locking); i++) {
		if (address >= finder->locking[i].start && address < finder->locking[i].end)
			return true;
	}
	return str_ends_with(symbol->name, "contention_begin");
}

void frame__add_name_and_offset(const struct frame *frame, struct strbuf *out)
{
	const struct symbol *symbol = frame__find_symbol(frame);

	if (!symbol)
		return;
	strbuf__add_str(out, symbol->name);
	if (frame__address(frame) != symbol->start)
		strbuf__addf(out, "+%#llx", frame__address(frame) - symbol->start);
}
