#include "output/text/script-json.h"

#include "arch/isa.h"
#include "format/abi/vm-state.h"
#include "format/abi/wait-cause.h"
#include "format/data/tracepoint-text.h"
#include "output/text/record-text.h"

static void add_frame(struct json *json, const char *key, const struct event_plan *plan,
		      frame_id frame)
{
	const struct frame_text *text = frame_style__text(plan->alone, frame);

	json__raw(json, key, text->text, text->length);
}

static void add_time(struct json *json, struct script_printer *printer, u64 recorded)
{
	bool is_negative;
	u64 time = script__time(printer, recorded, &is_negative);

	if (is_negative)
		json__s64(json, "time_ns", (s64)-time);
	else
		json__u64(json, "time_ns", time);
}

static void add_code(struct json *json, struct script_printer *printer,
		     const struct event_plan *plan, const struct session_event *event)
{
	size_t depth = 0;
	const frame_id *frames = script__stack(printer, plan, event, &depth);

	if (evsel__samples(event->evsel, PERF_SAMPLE_IP))
		add_frame(json, "location", plan, session_event__leaf(event));
	if (!frames)
		return;
	json__open(json, "stack", '[');
	for (size_t i = 0; i < depth; i++)
		add_frame(json, NULL, plan, frames[i]);
	json__close(json, ']');
}

static void add_branches(struct json *json, struct script_printer *printer,
			 const struct event_plan *plan, const struct session_event *event)
{
	const struct sample_details *details = event->sample.details;

	json__open(json, "branches", '[');
	for (u64 i = 0; i < details->nr_branches; i++) {
		const struct branch_entry *branch = &details->branches[i];

		json__open(json, NULL, '{');
		add_frame(json, "from", plan, session_event__frame_anywhere(event, branch->from));
		add_frame(json, "to", plan, session_event__frame_anywhere(event, branch->to));
		if (branch->flags & (BRANCH_PREDICTED | BRANCH_MISPREDICTED))
			json__bool(json, "predicted", branch->flags & BRANCH_PREDICTED);
		if (branch__cycles(branch))
			json__u64(json, "cycles", branch__cycles(branch));
		if (*branch_type_name(branch))
			json__string(json, "type", branch_type_name(branch));
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_registers(struct json *json, const char *key, const char *architecture,
			  const struct sampled_registers *registers)
{
	const unaligned_u64 *value = registers->values;

	if (!value)
		return;
	json__open(json, key, '[');
	for (u64 left = registers->mask; left; left &= left - 1) {
		json__open(json, NULL, '{');
		json__string(
			json, "name",
			sampled_register_name(architecture, (unsigned int)__builtin_ctzll(left)));
		json__address(json, "value", *value++);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_memory(struct json *json, u64 type, const struct sample *sample)
{
	const struct sample_details *details = sample->details;

	if (type & PERF_SAMPLE_ADDR)
		json__address(json, "addr", sample->addr);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		json__address(json, "phys_addr", details->physical_address);
	if (type & PERF_SAMPLE_DATA_SRC)
		json__address(json, "data_src", details->data_source);
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		json__u64(json, "weight", details->weight);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		json__u64(json, "ins_lat", details->instruction_latency);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		json__u64(json, "data_page_size", details->data_page_size);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		json__u64(json, "code_page_size", details->code_page_size);
}

static void add_cause(struct json *json, const struct sample *sample)
{
	const struct wait_cause cause = wait_cause__decode(sample);

	if (*cause.call)
		json__string(json, "call", cause.call);
	if (*cause.object_name)
		json__string(json, "object", cause.object_name);
	if (cause.summed)
		json__u64(json, "summed", cause.summed);
	if (cause.waker == WAKER_UNKNOWN)
		return;
	json__open(json, "waker", '{');
	json__string(json, "kind", waker_kind__name(cause.waker));
	if (cause.tid > 0) {
		json__s64(json, "pid", cause.pid);
		json__s64(json, "tid", cause.tid);
	}
	if (*cause.waker_name)
		json__string(json, "comm", cause.waker_name);
	json__close(json, '}');
}

void script_json__sample(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event)
{
	const struct machine *machine = &printer->session->machine;
	const struct sample *sample = &event->sample;
	const struct sample_details *details = sample->details;
	struct json json = { .out = printer->text };
	u64 type = event->evsel->attr.sample_type;

	json__open(&json, NULL, '{');
	json__string(&json, "event", evsel__name(event->evsel));
	if (type & PERF_SAMPLE_TID) {
		json__string(&json, "comm", event->thread->name);
		json__s64(&json, "pid", sample->pid);
		json__s64(&json, "tid", sample->tid);
	}
	if (type & PERF_SAMPLE_CPU)
		json__s64(&json, "cpu", sample->cpu);
	if (type & PERF_SAMPLE_TIME)
		add_time(&json, printer, sample->time);
	json__u64(&json, "period", sample->period);
	if (event->state != STATE_RUNNING)
		json__string(&json, "state", run_state__name(event->state));
	if (event->evsel->is_off_cpu)
		add_cause(&json, sample);
	if (session__has_vm_states(printer->session))
		json__string(&json, "vmstate", vm_state__name(sample__vm_state(sample)));
	if (type & PERF_SAMPLE_CGROUP)
		json__string(&json, "cgroup", machine__cgroup_name(machine, details->cgroup));
	if (event->evsel->format) {
		json__open(&json, "trace", '{');
		tracepoint__add_json(&json, event->evsel, details->raw, details->raw_size);
		json__close(&json, '}');
	}
	add_memory(&json, type, sample);
	add_code(&json, printer, plan, event);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		add_branches(&json, printer, plan, event);
	add_registers(&json, "iregs", printer->architecture, &details->intr_regs);
	add_registers(&json, "uregs", printer->architecture, &details->user_regs);
	json__close(&json, '}');
	json__end_line(&json);
}
