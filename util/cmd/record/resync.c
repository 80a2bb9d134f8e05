#include "cmd/record/resync.h"

#include "base/clock.h"
#include "cmd/record/preamble.h"

/* Reading /proc takes at most a tenth of the time of a recorder that is behind already. */
#define REST_FOR_EACH_NS 10

void resync__note(struct resync *resync, const struct ring *ring, const struct loss *gap)
{
	resync->latest = MAX(resync->latest, ring->latest_time);
	if (!ring->has_mappings || !gap)
		return;
	if (!resync->is_owed || gap->since < resync->gap_start)
		resync->gap_start = gap->since;
	resync->is_owed = true;
}

static void add_at(const struct sample_layout *layout, const struct strbuf *found, u64 time,
		   u32 flags, struct strbuf *batch)
{
	struct comm_record comm;
	struct mmap_record mmap;

	records__for_each(record, found, 0) {
		size_t start;

		if (record->type == PERF_RECORD_MMAP2 && record__decode_mmap(record, &mmap)) {
			mmap.flags |= flags;
			start = record__begin_mmap(batch, record->type, record->misc, &mmap);
		} else if (record->type == PERF_RECORD_COMM && !flags &&
			   record__decode_comm(record, &comm)) {
			start = record__begin_comm(batch, &comm);
		} else {
			continue;
		}
		sample_layout__add_trailer(layout, &(struct sample){ .time = time }, batch);
		record__end(batch, start);
	}
}

void resync__end_round(struct resync *resync, struct sink *sink, const int_vec *offspring,
		       bool is_last, struct strbuf *batch)
{
	u64 began = monotonic_ns(), since = MAX(resync->gap_start, resync->round_start);
	struct synthesizer synthesizer;
	STRBUF(found);

	resync->round_start = resync->latest;
	if (!resync->is_owed || (!is_last && began < resync->next_allowed_ns))
		return;
	synthesizer = sink__synthesizer(sink, &found);
	preamble__synthesize_processes(sink->options, synthesizer, offspring);
	add_at(synthesizer.layout, &found, since + 1, MAPPING_IN_DOUBT, batch);
	add_at(synthesizer.layout, &found, MAX(resync->latest, since) + 2, 0, batch);
	resync->is_owed = false;
	resync->next_allowed_ns = began + (monotonic_ns() - began) * REST_FOR_EACH_NS;
}
