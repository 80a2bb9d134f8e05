#include "cmd/record/wait-writer.h"

#include "binary/unwind/unwind.h"
#include "format/abi/wait-cause.h"
#include "model/machine/machine.h"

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
	u64 period = sample.period;
	u32 id;

	sample.time = sample.period = 0;
	strbuf__clear(&writer->scratch);
	encode(writer, &sample, cause, &writer->scratch);
	id = intern__add(&writer->summed, writer->scratch.data, writer->scratch.len);
	vec_extend_to(&writer->sums, id + 1UL, 0);
	writer->sums.items[id].period += period;
	writer->sums.items[id].count++;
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
	if (sample.period < writer->threshold_ns && !wait->is_piece)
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

void wait_writer__flush(struct wait_writer *writer, u64 now)
{
	for (u32 id = 0; id < writer->sums.len; id++) {
		struct sample_details details;
		struct wait_cause cause;
		struct sample sample;

		if (!sample__decode(writer->layout, intern__bytes(&writer->summed, id), &sample,
				    &details))
			continue;
		sample.time = now;
		sample.period = writer->sums.items[id].period;
		cause = wait_cause__decode(&sample);
		cause.summed = writer->sums.items[id].count;
		strbuf__clear(&writer->scratch);
		wait_cause__encode(&cause, &writer->scratch);
		encode(writer, &sample, &writer->scratch, writer->out);
	}
	writer->sums.len = 0;
	intern__free(&writer->summed);
}

void wait_writer__free(struct wait_writer *writer)
{
	intern__free(&writer->summed);
	vec_free(&writer->sums);
	strbuf__free(&writer->scratch);
}
