#include "cmd/record/wait-writer.h"

#include <math.h>

#include "binary/unwind/unwind.h"
#include "format/abi/wait-cause.h"
#include "model/machine/machine.h"

/* A window with more slack is split, since a range can lose twice that. */
#define MOST_SLACK_NS (100 * NSEC_PER_MSEC)
#define LONGEST_WINDOW_NS UINT32_MAX

struct short_wait {
	u64 start, end;
	s32 tid;
	u32 sum;
};

struct wait_sum {
	u64 period;
	u32 count;
};

/* An empty chain gives address 0 in user space. */
static void take_leaf_from_chain(struct sample *sample)
{
	sample->ip = 0;
	sample->cpumode = PERF_RECORD_MISC_USER;
	for (size_t i = 0; i < sample->callchain_length && !sample->ip; i++) {
		u64 address = sample->callchain[i];

		if (address < PERF_CONTEXT_MAX)
			sample->ip = address;
		else
			sample->cpumode = address == PERF_CONTEXT_KERNEL ? PERF_RECORD_MISC_KERNEL :
									   PERF_RECORD_MISC_USER;
	}
}

/* @cause is encoded, or empty. */
static void encode(const struct wait_writer *writer, const struct sample *sample,
		   const struct strbuf *cause, struct strbuf *out)
{
	size_t start = out->len;

	sample__encode(writer->layout, sample, out);
	if (cause->len)
		strbuf__add(out, cause->data, cause->len);
	else if (writer->layout->sample_type & PERF_SAMPLE_RAW)
		wait_cause__encode(&NO_WAIT_CAUSE, out);
	if (writer->layout->sample_type & PERF_SAMPLE_CGROUP)
		strbuf__add_u64(out, sample->details->cgroup);
	record__end(out, start);
}

static void add_to_sum(struct wait_writer *writer, struct sample sample, const struct strbuf *cause)
{
	struct short_wait wait = { sample.time - sample.period, sample.time, .tid = sample.tid };

	sample.time = sample.period = 0;
	strbuf__clear(&writer->scratch);
	encode(writer, &sample, cause, &writer->scratch);
	wait.sum = intern__add(&writer->summed, writer->scratch.data, writer->scratch.len);
	vec_append(&writer->short_waits, &wait, 1);
}

static void write_part(struct wait_writer *writer, const struct wait *wait, u64 start, u64 end,
		       u16 state)
{
	static const u64 not_sampled[] = { PERF_CONTEXT_USER,
					   CUT_STACK_MARKER + STACK_NOT_SAMPLED };
	static const struct strbuf no_cause;
	const struct strbuf *cause = state == MISC_WAIT_RUNNABLE ? &no_cause : &wait->cause;
	struct sample_details details = { .cgroup = wait->cgroup };
	struct sample sample = { .details = &details,
				 .pid = wait->pid,
				 .tid = wait->tid,
				 .cpu = wait->cpu,
				 .time = end,
				 .period = end - start,
				 .id = writer->switches->ids.items[0],
				 .callchain = wait->chain.items,
				 .callchain_length = wait->chain.len };

	if (!sample.period || !wait->counts)
		return;
	if (!sample.callchain_length && writer->switches->attr.exclude_kernel) {
		sample.callchain = not_sampled;
		sample.callchain_length = ARRAY_SIZE(not_sampled);
	}
	take_leaf_from_chain(&sample);
	sample.misc = sample.cpumode | state;
	writer->totals.waited_ns += sample.period;
	writer->totals.unknown_ns += state == MISC_WAIT_UNKNOWN ? sample.period : 0;
	if (sample.period < MIN(writer->threshold_ns, LONGEST_WINDOW_NS) && !wait->is_piece)
		add_to_sum(writer, sample, cause);
	else
		encode(writer, &sample, cause, writer->out);
}

void wait_writer__add(void *writer, const struct wait *wait)
{
	write_part(writer, wait, wait->start, wait->asleep_until, 0);
	write_part(writer, wait, wait->asleep_until, wait->runnable_from, MISC_WAIT_UNKNOWN);
	write_part(writer, wait, wait->runnable_from, wait->end, MISC_WAIT_RUNNABLE);
}

static void write_sum(struct wait_writer *writer, u32 id, struct wait_window window, u64 time)
{
	struct wait_sum sum = writer->sums.items[id];
	struct sample_details details;
	struct wait_cause cause;
	struct sample sample;

	writer->sums.items[id] = (struct wait_sum){ 0 };
	if (!sum.count ||
	    !sample__decode(writer->layout, intern__bytes(&writer->summed, id), &sample, &details))
		return;
	sample.time = time;
	sample.period = sum.period;
	cause = wait_cause__decode(&sample);
	cause.summed = sum.count;
	cause.window = window;
	strbuf__clear(&writer->scratch);
	wait_cause__encode(&cause, &writer->scratch);
	encode(writer, &sample, &writer->scratch, writer->out);
}

/* How far the waits run ahead of an even pace, and how far behind it, in time on the clock. */
static u64 slack_of(const struct short_wait *first, const struct short_wait *end)
{
	u64 length = end[-1].end - first->start, total = 0, waited = 0;
	double ahead = 0, behind = 0, stretch;

	for (const struct short_wait *wait = first; wait < end; wait++)
		total += wait->end - wait->start;
	stretch = (double)length / (double)total;
	for (const struct short_wait *wait = first; wait < end; wait++) {
		behind = fmax(behind,
			      (double)(wait->start - first->start) - (double)waited * stretch);
		waited += wait->end - wait->start;
		ahead = fmax(ahead, (double)waited * stretch - (double)(wait->end - first->start));
	}
	return (u64)ceil(ahead + behind);
}

/* The end of the next window, which is halved until its waits are even enough. */
static const struct short_wait *end_of_window(const struct short_wait *first,
					      const struct short_wait *end)
{
	while (end - first > 1 && (end[-1].end - first->start > LONGEST_WINDOW_NS ||
				   slack_of(first, end) > MOST_SLACK_NS)) {
		u64 middle = first->start + (end[-1].start - first->start) / 2;

		while (--end > first + 1 && end[-1].start > middle)
			;
	}
	return end;
}

static void write_window(struct wait_writer *writer, const struct short_wait *first,
			 const struct short_wait *end, u64 now)
{
	u64 last = end[-1].end, time = MAX(now, last);
	const struct wait_window window = { time - last, (u32)(last - first->start),
					    (u32)slack_of(first, end) };

	for (const struct short_wait *wait = first; wait < end; wait++) {
		writer->sums.items[wait->sum].period += wait->end - wait->start;
		writer->sums.items[wait->sum].count++;
	}
	for (const struct short_wait *wait = first; wait < end; wait++)
		write_sum(writer, wait->sum, window, time);
}

static int compare_short_waits(const void *left, const void *right)
{
	const struct short_wait *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->start, b->start);
}

void wait_writer__flush(struct wait_writer *writer, u64 now)
{
	const struct short_wait *waits = writer->short_waits.items;

	vec_sort(&writer->short_waits, compare_short_waits);
	vec_extend_to(&writer->sums, intern__count(&writer->summed), 0);
	for (size_t first = 0, end = 0; first < writer->short_waits.len; first = end) {
		while (end < writer->short_waits.len && waits[end].tid == waits[first].tid)
			end++;
		for (const struct short_wait *from = waits + first, *to; from < waits + end;
		     from = to) {
			to = end_of_window(from, waits + end);
			write_window(writer, from, to, now);
		}
	}
	writer->short_waits.len = 0;
	intern__free(&writer->summed);
}

void wait_writer__free(struct wait_writer *writer)
{
	intern__free(&writer->summed);
	vec_free(&writer->sums);
	vec_free(&writer->short_waits);
	strbuf__free(&writer->scratch);
}
