#include "cmd/record/stack-sample.h"

#include "arch/isa.h"
#include "model/machine/unwinder.h"

static void add_registers(const struct evsel *evsel, const struct user_state *state,
			  struct strbuf *records)
{
	const struct isa *isa = isa__can_unwind(state->isa) ? state->isa : NULL;
	u64 sampled[ISA_SAMPLED_REGISTERS] = { 0 };

	if (!isa) {
		strbuf__add_u64(records, PERF_SAMPLE_REGS_ABI_NONE);
		return;
	}
	strbuf__add_u64(records,
			isa->word_size == 4 ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
	for (size_t number = 0; number < isa->nr_registers; number++)
		sampled[isa->sampled_as[number]] = state->registers[number];
	for (u64 left = evsel->attr.sample_regs_user; left; left &= left - 1)
		strbuf__add_u64(records, sampled[__builtin_ctzll(left)]);
}

/* Its capacity, that many bytes, and how many of them are used. A full one was cut. */
static void add_stack(const struct user_state *state, struct strbuf *records)
{
	size_t size = MIN(state->stack_size, LARGEST_COPY) / sizeof(u64) * sizeof(u64);
	size_t spare = size && (state->is_stack_cut || size == LARGEST_COPY) ? 0 : sizeof(u64);

	strbuf__add_u64(records, size + spare);
	strbuf__add(records, state->stack, size);
	strbuf__fill(records, 0, spare);
	strbuf__add_u64(records, size);
}

void stack_sample__add(const struct evsel *evsel, const struct sample *sample,
		       const struct user_state *state, struct strbuf *records)
{
	size_t start = records->len;

	sample__encode(&evsel->layout, sample, records);
	if (evsel__samples(evsel, PERF_SAMPLE_RAW)) {
		strbuf__add_u32(records, sample->details->raw_size);
		strbuf__add(records, sample->details->raw, sample->details->raw_size);
	}
	if (evsel__samples(evsel, PERF_SAMPLE_STACK_USER)) {
		add_registers(evsel, state, records);
		add_stack(state, records);
	}
	if (evsel__samples(evsel, PERF_SAMPLE_CGROUP))
		strbuf__add_u64(records, sample->details ? sample->details->cgroup : 0);
	record__end(records, start);
}
