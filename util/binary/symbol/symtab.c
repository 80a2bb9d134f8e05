#include "binary/symbol/symtab.h"

#include "base/text.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
/* As in upstream, a last symbol without a size ends on the second such boundary after it. */
#define GUESSED_EXTENT 4096
/* How many symbols inside a larger one are stepped over to find it. */
#define MOST_NESTED 16
#define OUTLIER_SHARE 32
/* Likewise for the dead code that a JIT has written over. */
#define MOST_OVERLAID 512

static void sort_by_digit(const symtab *from, struct symtab_entry *to, unsigned int shift)
{
	u32 position[DIGIT_VALUES + 1] = { 0 };

	vec_for_each(entry, from)
		position[(entry->start >> shift) % DIGIT_VALUES + 1]++;
	for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
		position[digit] += position[digit - 1];
	vec_for_each(entry, from)
		to[position[(entry->start >> shift) % DIGIT_VALUES]++] = *entry;
}

/* A radix sort: it is stable, and several times faster than qsort on a large program's symbols. */
void symtab__sort(symtab *table)
{
	autofree struct symtab_entry *spare = NULL;
	u64 differing_bits = 0;
	bool sorted = true;

	for (size_t i = 1; i < table->len; i++) {
		differing_bits |= table->items[i].start ^ table->items[0].start;
		sorted &= table->items[i - 1].start <= table->items[i].start;
	}
	if (sorted)
		return;
	spare = xreallocarray(NULL, table->len, sizeof(*spare));
	table->cap = table->len;
	for (unsigned int shift = 0; shift < 64; shift += DIGIT_BITS) {
		struct symtab_entry *unsorted = table->items;

		if ((differing_bits >> shift) % DIGIT_VALUES == 0)
			continue;
		sort_by_digit(table, spare, shift);
		table->items = spare;
		spare = unsorted;
	}
}

void symtab__mark_enclosed(symtab *table)
{
	u64 reach = 0;

	vec_for_each(entry, table) {
		if (!entry->size && entry->start < reach)
			entry->flags |= SYMTAB_ENCLOSED;
		reach = MAX(reach, entry->start + entry->size);
	}
}

/* Describes the aliases that come just before index @after, as they cover @address. */
static struct symtab_match aliases_before(const symtab *table, size_t after, u64 address)
{
	const struct symtab_entry *last = &table->items[after - 1];
	struct symtab_match match = { last + 1, 0, last->start, last };

	while (match.aliases > table->items && match.aliases[-1].start == last->start) {
		u64 end = last->start + (--match.aliases)->size;

		match.count++;
		if (end > address && match.end > address ? end < match.end : end > match.end) {
			match.end = end;
			match.sized = match.aliases;
		}
	}
	if (match.end == last->start) {
		match.end = after < table->len ?
				    last[1].start :
				    ALIGN_UP(last->start, GUESSED_EXTENT) + GUESSED_EXTENT;
		if (last->room)
			match.end = MIN(match.end, last->start + last->room);
	}
	return match;
}

/* The outermost entries are left out, since a few may lie far from all the rest. */
void symtab_index__build(struct symtab_index *index, const symtab *table)
{
	size_t entry = table->len / OUTLIER_SHARE;
	u64 length;

	index->first_after.len = 0;
	if (!entry)
		return;
	index->start = table->items[entry].start;
	length = table->items[table->len - entry].start - index->start;
	for (index->shift = 0; length >> index->shift > table->len;)
		index->shift++;
	while (entry && table->items[entry - 1].start == index->start)
		entry--;
	vec_reserve(&index->first_after, (length >> index->shift) + 1);
	for (u64 step = 0; step <= length >> index->shift; step++) {
		while (table->items[entry].start - index->start < step << index->shift)
			entry++;
		index->first_after.items[index->first_after.len++] = (u32)entry;
	}
}

void symtab_index__free(struct symtab_index *index)
{
	vec_free(&index->first_after);
}

static size_t first_after(const symtab *table, const struct symtab_index *index, u64 address)
{
	const struct symtab_entry *entries = table->items;
	size_t low = 0, count = table->len;

	if (index && index->first_after.len && address >= index->start &&
	    (address - index->start) >> index->shift < index->first_after.len - 1) {
		const u32 *step =
			&index->first_after.items[(address - index->start) >> index->shift];

		low = step[0];
		count = step[1] - low;
	}
	for (; count > 1; count -= count / 2)
		low += entries[low + count / 2 - 1].start <= address ? count / 2 : 0;
	return low + (count && entries[low].start <= address);
}

bool symtab__find_latest(const symtab *table, u64 address, struct symtab_match *match,
			 const struct symtab_entry **rival)
{
	size_t after = first_after(table, NULL, address);
	const struct symtab_entry *latest = NULL;

	*rival = NULL;
	for (size_t i = after - MIN(after, MOST_OVERLAID); i < after; i++) {
		const struct symtab_entry *entry = &table->items[i];

		if (address - entry->start >= entry->size)
			continue;
		if (latest && !str_equal(entry->name, latest->name))
			*rival = entry->name > latest->name ? latest : entry;
		if (!latest || entry->name > latest->name)
			latest = entry;
	}
	if (latest)
		*match = (struct symtab_match){ latest, 1, latest->start + latest->size, latest };
	return latest != NULL;
}

static bool has_size(const struct symtab_match *match)
{
	for (size_t i = 0; i < match->count; i++) {
		if (match->aliases[i].size)
			return true;
	}
	return false;
}

bool symtab__find(const symtab *table, const struct symtab_index *index, u64 address,
		  struct symtab_match *match)
{
	size_t after = first_after(table, index, address);
	struct symtab_match candidate;
	bool found = false;

	for (int tries = MOST_NESTED; tries && after; after -= candidate.count) {
		candidate = aliases_before(table, after, address);
		tries -= !(candidate.aliases->flags & SYMTAB_ENCLOSED);
		if (address >= candidate.end)
			continue;
		*match = candidate;
		found = true;
		/* A label gives way to a function around it. */
		if (has_size(&candidate))
			break;
	}
	return found;
}

const struct symtab_entry *symtab__find_name(const symtab *table, const char *name)
{
	vec_for_each(entry, table) {
		if (str_equal(entry->name, name))
			return entry;
	}
	return NULL;
}
