/* The sort keys for what other records tell of the processes. */
#include "analysis/hist/sort-key.h"

static struct program program_of(const struct cell_draft *cell, u64 word)
{
	return programs__find(&cell->session->machine.threads.programs, (program_id)(word >> 32));
}

static void describe_or_name(struct cell_draft *cell, const char *text, u64 word)
{
	cell__describe_text(cell, text ?: comms__name(cell->profile->comms, (comm_id)word));
}

static void describe_title(struct cell_draft *cell, u64 word)
{
	describe_or_name(cell, program_of(cell, word).title, word);
}

static void describe_arguments(struct cell_draft *cell, u64 word)
{
	describe_or_name(cell, program_of(cell, word).arguments, word);
}

static void describe_parallelism(struct cell_draft *cell, u64 threads)
{
	strbuf__add_decimal(&cell->text, threads, 0, ' ');
	cell__order_by_number(cell, threads);
}

const struct sort_key process_sort_keys[] = {
	{ "title", "Title", .label = { label__program, LABEL_COMM }, .describe = describe_title },
	{ "arguments", "Arguments", .label = { label__program, LABEL_COMM },
	  .describe = describe_arguments, .ragged = true },
	{ "parallelism", "Parallelism", .label.capture = label__parallelism,
	  .describe = describe_parallelism, .right_aligned = true },
	{ .name = NULL },
};
