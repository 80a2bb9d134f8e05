/* The sort keys for why a thread waited. */
#include "analysis/hist/sort-key.h"
#include "base/text.h"

static void describe_text(struct cell_draft *cell, u64 word)
{
	STRBUF(printable);

	if (cell__order_known_first(cell, (u32)word == NO_ID ? NULL : cell))
		text_add_printable(&printable, intern__bytes(&cell->profile->bytes, (u32)word),
				   intern__size(&cell->profile->bytes, (u32)word));
	cell__describe_text(cell, printable.len ? printable.data : "-");
}

const struct sort_key wait_sort_keys[] = {
	{ "waker", "Waker", .label = { label__waker, LABEL_BYTES }, .describe = describe_text,
	  .needs_symbols = true, .needs_address = true, .ragged = true },
	{ "lock", "Lock", .label = { label__lock, LABEL_BYTES }, .describe = describe_text,
	  .ragged = true },
	{ .name = NULL },
};
