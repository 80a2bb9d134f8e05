/* The sort keys for a sample's optional fields. */
#include "analysis/hist/sort-key.h"
#include "base/text.h"
#include "format/abi/vm-state.h"

CAPTURE_DETAIL(capture_weight, weight)
CAPTURE_DETAIL(capture_instruction_latency, instruction_latency)
CAPTURE_DETAIL(capture_pipeline_cycles, pipeline_cycles)
CAPTURE_DETAIL(capture_transaction, transaction)
CAPTURE_DETAIL(capture_code_page_size, code_page_size)
CAPTURE_DETAIL(capture_cgroup, cgroup)

static void describe_cost(struct cell_draft *cell, u64 cost)
{
	strbuf__add_decimal(&cell->text, cost, 0, ' ');
	cell->number = cost;
	cell__order_by_number(cell, ~cost);
}

/* -1 if the recording does not say. */
static s32 socket_of(const struct feature_set *features, s32 cpu)
{
	struct cursor counts = features__cursor(features, FEATURE_NRCPUS);
	struct cursor topology = features__cursor(features, FEATURE_CPU_TOPOLOGY);

	if ((u32)cpu >= cursor__u32(&counts))
		return -1;
	/* Two lists of siblings come before each CPU's core and socket. */
	for (int list = 0; list < 2; list++) {
		for (u32 left = cursor__u32(&topology); left && cursor__left(&topology); left--)
			feature_read_string(&topology);
	}
	cursor__take_array(&topology, 2 * (u64)cpu + 1, sizeof(u32));
	return cursor__left(&topology) >= sizeof(u32) ? (s32)cursor__u32(&topology) : -1;
}

static void describe_socket(struct cell_draft *cell, u64 cpu)
{
	cell__describe_cpu(cell, (u64)(s64)socket_of(cell->session->features, (s32)cpu));
}

static void describe_transaction(struct cell_draft *cell, u64 flags)
{
	static const char *const names[] = { "EL ",    "TX ",  "SYNC ",	     "ASYNC ",
					     "RETRY ", "CON ", "CAP-WRITE ", "CAP-READ " };

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (flags & 1ULL << bit)
			strbuf__add_str(&cell->text, names[bit]);
	}
	if (flags && !(flags & (PERF_TXN_SYNC | PERF_TXN_ASYNC)))
		strbuf__add_str(&cell->text, "NEITHER ");
	if (flags >> PERF_TXN_ABORT_SHIFT)
		strbuf__addf(&cell->text, ":%llx", flags >> PERF_TXN_ABORT_SHIFT);
	cell__order_by_number(cell, ~flags);
}

static void describe_cgroup(struct cell_draft *cell, u64 id)
{
	const char *name = id ? machine__cgroup_name(&cell->session->machine, id) : "N/A";

	name = name ? name : "unknown";
	text_add_printable(&cell->text, name, strlen(name));
	cell__order_by_number(cell, id);
}

/* The origin is 0, or the epoch, which lies before 0. */
static u64 capture_time_slice(const struct labelled *item)
{
	return (item->event->sample.time - item->time_origin) / item->time_step;
}

static void add_whole_seconds(struct cell_draft *cell, time_t seconds)
{
	char date[64];
	struct tm local;

	if (cell->profile->plan->time_origin && localtime_r(&seconds, &local) &&
	    strftime(date, sizeof(date), "%FT%T", &local))
		strbuf__add_str(&cell->text, date);
	else
		strbuf__addf(&cell->text, "%lld", (long long)seconds);
}

static void describe_time(struct cell_draft *cell, u64 slice)
{
	u64 time = slice * cell->profile->plan->time_step;
	bool exact = cell->style->nanoseconds;

	add_whole_seconds(cell, (time_t)(time / NSEC_PER_SEC));
	strbuf__addf(&cell->text, ".%0*llu", exact ? 9 : 6,
		     time % NSEC_PER_SEC / (exact ? 1 : 1000));
	cell->width = cell->profile->plan->time_origin ? cell->text.len : exact ? 16 : 12;
	cell__order_by_number(cell, time);
}

static void describe_state(struct cell_draft *cell, u64 state)
{
	cell__describe_text(cell, run_state__name((enum run_state)state));
}

static u64 capture_vm_state(const struct labelled *item)
{
	return sample__vm_state(&item->event->sample);
}

static void describe_vm_state(struct cell_draft *cell, u64 state)
{
	cell__describe_text(cell, vm_state__name((enum vm_state)state));
}

static void describe_no_ipc(struct cell_draft *cell, u64 frame)
{
	strbuf__add_str(&cell->text, "-      -");
}

#define COST_KEY(name, heading, field, summed)                                                  \
	{                                                                                       \
		name, heading, .label.capture = (field), .describe = describe_cost,             \
			       .least_width = 12, .times_samples = (summed), .never_cut = true, \
			       .is_cost = true                                                  \
	}

const struct sort_key sample_sort_keys[] = {
	{ "socket", "Socket", .label.capture = label__cpu, .describe = describe_socket,
	  .right_aligned = true },
	COST_KEY("local_weight", "Local Weight", capture_weight, false),
	COST_KEY("weight", "Weight", capture_weight, true),
	{ "transaction", "Transaction                ", .label.capture = capture_transaction,
	  .describe = describe_transaction },
	{ "cgroup", "Cgroup", .label.capture = capture_cgroup, .describe = describe_cgroup,
	  .ragged = true },
	{ "ipc_null", "IPC   [IPC Coverage]", .describe = describe_no_ipc, .is_filler = true },
	{ "time", "Time", .label.capture = capture_time_slice, .describe = describe_time,
	  .ragged = true },
	{ "code_page_size", "Code Page Size", .label.capture = capture_code_page_size,
	  .describe = cell__describe_page_size },
	COST_KEY("local_ins_lat", "Local INSTR Latency", capture_instruction_latency, false),
	COST_KEY("ins_lat", "INSTR Latency", capture_instruction_latency, true),
	COST_KEY("local_p_stage_cyc", "Local Pipeline Stage Cycle", capture_pipeline_cycles, false),
	COST_KEY("p_stage_cyc", "Pipeline Stage Cycle", capture_pipeline_cycles, true),
	{ "state", "State", .label.capture = label__run_state, .describe = describe_state },
	{ "vmstate", "VM State", .label.capture = capture_vm_state, .describe = describe_vm_state },
	{ .name = NULL },
};
