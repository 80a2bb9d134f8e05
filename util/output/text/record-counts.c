#include "output/text/record-counts.h"

/* Types newer than perf 6.1 are listed only where they occur. */
static bool is_always_listed(u32 type)
{
	return record_type__name(type) && type != RECORD_CALLCHAIN_DEFERRED &&
	       type <= RECORD_FINISHED_INIT;
}

static void print_totals(struct strbuf *text, const struct session *session, bool skip_empty)
{
	const u64 *counts = session->totals.records;
	u64 total = 0;

	for (u32 type = 0; type < RECORD_TYPE_LIMIT; type++)
		total += counts[type];
	strbuf__add_str(text, "\nAggregated stats:");
	if (session->features->present[FEATURE_AUXTRACE])
		strbuf__add_str(text, " (excludes AUX area (e.g. instruction trace) decoded / "
				      "synthesized events)");
	strbuf__addf(text, "\n%16s events: %10llu\n", "TOTAL", total);
	for (u32 type = 0; type < RECORD_TYPE_LIMIT; type++) {
		autofree char *number = xasprintf("TYPE_%u", type);

		if (!counts[type] && (skip_empty || !is_always_listed(type)))
			continue;
		strbuf__addf(text, "%16s events: %10llu", record_type__name(type) ?: number,
			     counts[type]);
		if (total)
			strbuf__addf(text, "  (%4.1f%%)",
				     100.0 * (double)counts[type] / (double)total);
		strbuf__add_char(text, '\n');
	}
}

void record_counts__print(struct output *out, const struct session *session, bool skip_empty)
{
	struct strbuf *text = &out->text;

	print_totals(text, session, skip_empty);
	evlist__for_each(evsel, session->evlist) {
		struct event_totals totals = session__event_totals(session, evsel);

		if (skip_empty && !totals.samples && !totals.lost_records)
			continue;
		strbuf__addf(text, "%s stats:\n", evsel__name(evsel));
		if (totals.samples || !skip_empty)
			strbuf__addf(text, "%16s events: %10llu\n", "SAMPLE", totals.samples);
		if (totals.lost_records)
			strbuf__addf(text, "%16s events: %10llu\n", "LOST_SAMPLES",
				     totals.lost_records);
	}
}
