#include "output/text/branch-notes-text.h"

#include "output/text/record-text.h"

#define BRANCH_TYPE_SHIFT 20
#define NR_PLAIN_TYPES 15 /* the next says that another field has the type */

static void add_kinds(struct strbuf *words, const struct branch_note *note)
{
	if (note->traits & BRANCH_FORWARD)
		strbuf__add_str(words, " COND_FWD");
	if (note->traits & BRANCH_BACKWARD)
		strbuf__add_str(words, " COND_BWD");
	for (u64 type = 0; type < NR_PLAIN_TYPES; type++) {
		struct branch_entry branch = { .flags = type << BRANCH_TYPE_SHIFT };

		if (note->types & 1U << type)
			strbuf__addf(words, " %s", branch_type_name(&branch));
	}
	if (note->traits & BRANCH_CROSSES_4K)
		strbuf__add_str(words, " CROSS_4K");
	if (note->traits & BRANCH_CROSSES_2M)
		strbuf__add_str(words, " CROSS_2M");
}

void branch_note__print(struct strbuf *text, const struct branch_note *note)
{
	STRBUF(words);

	add_kinds(&words, note);
	if (note->nr_predicted < note->nr_judged)
		strbuf__addf(&words, " predicted:%.1f%%",
			     100.0 * (double)note->nr_predicted / (double)note->nr_judged);
	if (note->nr_aborted)
		strbuf__addf(&words, " abort:%.1f%%",
			     100.0 * (double)note->nr_aborted / (double)note->nr_taken);
	if (note->nr_timed)
		strbuf__addf(&words, " cycles:%llu", note->cycles / note->nr_timed);
	if (note->nr_loops)
		strbuf__addf(&words, " iter:%llu", note->nr_iterations / note->nr_loops);
	if (note->loop_cycles)
		strbuf__addf(&words, " avg_cycles:%llu", note->loop_cycles / note->nr_iterations);
	if (words.len)
		strbuf__addf(text, " (%s)", words.data + 1);
}
