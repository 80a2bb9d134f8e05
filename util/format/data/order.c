#include "format/data/order.h"

#include "base/search.h"

static void forget_released(struct order_queue *queue)
{
	queued_records *records = &queue->records;

	if (queue->released) {
		records->len -= queue->released;
		memmove(records->items, records->items + queue->released,
			records->len * sizeof(*records->items));
		queue->sorted -= queue->released;
		queue->released = 0;
	}
}

void order__add_slowly(struct order_queue *queue, const struct record *record, u64 time)
{
	const struct record_header *header = record->header;

	forget_released(queue);
	if (record->transient) {
		struct arena *copies = &queue->copies[queue->round % 2];

		if (!queue->copied_bytes)
			arena__reset(copies);
		queue->copied_bytes += header->size;
		header = memcpy(arena__alloc(copies, header->size), header, header->size);
	}
	vec_push(&queue->records, { time, header, record->offset });
}

static size_t run_end(const struct queued_record *records, size_t start, size_t count)
{
	size_t end = MIN(start + 1, count);

	while (end < count && records[end - 1].time <= records[end].time)
		end++;
	return end;
}

static void merge_runs(const struct queued_record *from, size_t start, size_t middle, size_t end,
		       struct queued_record *to)
{
	size_t left = start, right = middle;

	to += start;
	while (left < middle && right < end)
		*to++ = from[right].time < from[left].time ? from[right++] : from[left++];
	memcpy(to, from + left, (middle - left) * sizeof(*to));
	memcpy(to + (middle - left), from + right, (end - right) * sizeof(*to));
}

/* Returns whichever of the two arrays holds the result. */
static struct queued_record *merge_all_runs(struct queued_record *from, struct queued_record *to,
					    size_t count)
{
	for (;;) {
		struct queued_record *merged = to;
		size_t merges = 0;

		for (size_t start = 0, end; start < count; start = end, merges++) {
			size_t middle = run_end(from, start, count);

			if (middle - start == count)
				return from;
			end = run_end(from, middle, count);
			merge_runs(from, start, middle, end, to);
		}
		if (merges == 1)
			return merged;
		to = from;
		from = merged;
	}
}

/* From the end, so that it stops where the new records begin to matter. */
static void merge_into(struct queued_record *records, size_t old, const struct queued_record *new,
		       size_t count)
{
	while (old && count) {
		struct queued_record *to = &records[old + count - 1];

		*to = new[count - 1].time < records[old - 1].time ? records[--old] : new[--count];
	}
	memcpy(records, new, count * sizeof(*new));
}

static void sort_records(struct order_queue *queue)
{
	struct queued_record *added, *spare;
	size_t count;

	forget_released(queue);
	count = queue->records.len - queue->sorted;
	if (!count)
		return;
	vec_reserve(&queue->scratch, count);
	added = queue->records.items + queue->sorted;
	spare = queue->scratch.items;
	if (merge_all_runs(added, spare, count) == added)
		memcpy(spare, added, count * sizeof(*added));
	merge_into(queue->records.items, queue->sorted, spare, count);
	queue->sorted = queue->records.len;
	queue->newest_time = vec_last(&queue->records).time;
}

static size_t release(struct order_queue *queue, size_t count)
{
	const struct queued_record *records = queue->records.items;

	for (size_t i = 0; i < count && records[i].time < queue->released_time; i++)
		queue->late_records++;
	if (count)
		queue->released_time = MAX(queue->released_time, records[count - 1].time);
	queue->released = count;
	return count;
}

size_t order__end_round(struct order_queue *queue)
{
	size_t nr_due;

	sort_records(queue);
	nr_due = vec_count_until(&queue->records, time, queue->previous_round_time);
	queue->previous_round_time = queue->newest_time;
	queue->round++;
	queue->copied_bytes = 0;
	return release(queue, nr_due);
}

size_t order__drain(struct order_queue *queue)
{
	sort_records(queue);
	return release(queue, queue->records.len);
}

void order__free(struct order_queue *queue)
{
	vec_free(&queue->records);
	vec_free(&queue->scratch);
	arena__free(&queue->copies[0]);
	arena__free(&queue->copies[1]);
}
