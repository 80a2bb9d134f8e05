/* The sort keys for what other records tell of the processes. */
#include "analysis/hist/sort-key.h"
#include "base/text.h"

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

static void describe_comm_without_digits(struct cell_draft *cell, u64 word)
{
	const char *comm = comms__name(cell->profile->comms, (comm_id)word);

	while (*comm) {
		size_t digits = strspn(comm, "0123456789");
		/* The digits of an escaped byte are no number. */
		size_t kept = strnlen(comm, str_starts_with(comm, "\\x") ? strlen("\\xNN") : 1);

		if (digits)
			strbuf__add_str(&cell->text, "<N>");
		else
			strbuf__add(&cell->text, comm, kept);
		comm += digits ?: kept;
	}
	cell__order_by_text(cell, strbuf__str(&cell->text));
}

const struct sort_key process_sort_keys[] = {
	{ "title", "Title", .label = { label__program, LABEL_COMM }, .describe = describe_title },
	{ "arguments", "Arguments", .label = { label__program, LABEL_COMM },
	  .describe = describe_arguments, .ragged = true },
	{ "parallelism", "Parallelism", .label.capture = label__parallelism,
	  .describe = describe_parallelism, .right_aligned = true },
	{ "tgid", "   Tgid:Command", .label = { label__process, LABEL_COMM },
	  .describe = cell__describe_task },
	{ "comm_nodigit", "CommandNoDigit", .label = { label__event_and_comm, LABEL_COMM },
	  .describe = describe_comm_without_digits },
	{ .name = NULL },
};
