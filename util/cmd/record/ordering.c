#include "cmd/record/ordering.h"

static void add_all(struct ordering *ordering, const struct evlist *events,
		    const struct strbuf *records)
{
	records__for_each(record, records, 0) {
		u32 type = record->type;
		/* One without a time of its own stays behind all that came before it. */
		u64 time = type >= RECORD_FIRST_MARK ?
				   load_u64((const u8 *)record + MARK_TIME_OFFSET) :
			   type < RECORD_FIRST_USER_TYPE ? evlist__time_of(events, record) :
							   ordering->newest_time;

		ordering->newest_time = MAX(ordering->newest_time, time);
		if (type == RECORD_FINISHED_ROUND)
			ordering->ends_round = true;
		else
			order__add(&ordering->queue, &(struct record){ .header = record }, time);
	}
}

size_t ordering__release(struct ordering *ordering, const struct evlist *events,
			 const struct strbuf *batch, u64 horizon)
{
	const struct queued_record *records;
	size_t count, released;

	/* All that earlier batches held is from before this one too. */
	horizon = MAX(horizon, ordering->newest_time);
	ordering->ends_round = false;
	strbuf__clear(&ordering->held_before);
	strbuf__move(&ordering->held_before, &ordering->held);
	add_all(ordering, events, &ordering->held_before);
	add_all(ordering, events, batch);
	released = count = order__drain(&ordering->queue);
	records = ordering->queue.records.items;
	while (released && records[released - 1].time > horizon)
		released--;
	for (size_t i = released; i < count; i++)
		strbuf__add(&ordering->held, records[i].header, records[i].header->size);
	return released;
}

void ordering__free(struct ordering *ordering)
{
	order__free(&ordering->queue);
	strbuf__free(&ordering->held);
	strbuf__free(&ordering->held_before);
}
