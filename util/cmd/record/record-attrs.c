#include "cmd/record/record-attrs.h"

#include "arch/host.h"
#include "base/log.h"
#include "cmd/record/go-target.h"
#include "format/event/modifiers.h"

/* Enough to get out of the C library, which every wait is in and which has no frame pointers. */
#define WAIT_STACK_SIZE 2048

static u64 bits_if(bool condition, u64 bits)
{
	return condition ? bits : 0;
}

static bool is_read_by_leader(const struct evsel *evsel)
{
	return !evsel__is_leader(evsel) && evsel->leader->sample_read;
}

/* In order: the event's terms, -c or -F, the event's own default, and ours. */
static void configure_rate(const struct record_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;
	bool has_own = evsel->terms.period || evsel->terms.frequency;
	u64 period = has_own ? evsel->terms.period : options->period;
	u64 frequency = has_own ? evsel->terms.frequency : options->frequency;

	if (period || frequency) {
		attr->freq = !period;
		attr->sample_period = period ? period : frequency;
	} else if (evsel->terms.usual_period || attr->type == PERF_TYPE_TRACEPOINT) {
		attr->sample_period = MAX(evsel->terms.usual_period, 1);
	} else {
		attr->freq = 1;
		attr->sample_freq =
			options->heap_interval ? FREQUENCY_BESIDE_HEAP : DEFAULT_FREQUENCY;
	}
	/* Asked for the period of a tracepoint, the kernel samples every hit, whatever -c says. */
	if (tristate_or(options->sample.period, attr->freq || (attr->type == PERF_TYPE_TRACEPOINT &&
							       attr->sample_period == 1)))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (is_read_by_leader(evsel) && !has_own)
		attr->freq = attr->sample_period = 0;
	if (options->no_samples)
		attr->sample_period = 0;
}

struct error *record_attrs__limit_frequencies(const struct record_options *options)
{
	u64 highest = highest_sampling_frequency(), asked = 0;

	evlist__for_each(evsel, &options->evlist) {
		if (evsel->attr.freq && evsel->attr.sample_freq > highest) {
			asked = evsel__is_dummy(evsel) ? asked : evsel->attr.sample_freq;
			evsel->attr.sample_freq = highest;
		}
	}
	if (asked && options->strict_frequency)
		return error__remedy(
			error__new("the kernel allows %llu Hz, not %llu", highest, asked),
			"sysctl kernel.perf_event_max_sample_rate=%llu", asked);
	if (asked)
		log_warning("sampling at %llu Hz, not %llu, which "
			    "kernel.perf_event_max_sample_rate forbids",
			    highest, asked);
	return NULL;
}

static struct error *choose_call_graph(const struct record_options *options,
				       const struct event_terms *terms,
				       struct call_graph_request *request)
{
	*request = options->call_graph;
	if (terms->call_graph)
		TRY(option_call_graph_mode(request, terms->call_graph));
	else if (terms->max_stack)
		TRY(option_call_graph_on(request, NULL));
	if (request->mode == CALL_GRAPH_AUTO && options->call_graph.mode != CALL_GRAPH_AUTO)
		return error__remedy(error__new("the call graph mode auto is for all events"),
				     "use --call-graph auto, and call-graph=no for the others");
	if (terms->stack_size) {
		autofree char *size = xasprintf("%u", terms->stack_size);

		TRY(option_stack_size(&request->stack_size, size));
	}
	if (terms->max_stack)
		request->max_frames = (u16)MIN(terms->max_stack, UINT16_MAX);
	return NULL;
}

static struct error *configure_hardware_stack(struct perf_event_attr *attr)
{
	if (attr->branch_sample_type)
		return error__new("--call-graph lbr needs the branch records that -b and -j use");
	if (attr->exclude_user)
		return error__new("--call-graph lbr sees only user space, which is excluded");
	attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
				   PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
				   PERF_SAMPLE_BRANCH_HW_INDEX;
	return NULL;
}

static void copy_stack(struct perf_event_attr *attr, u32 size)
{
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user |= arch_unwind_register_mask();
	attr->sample_stack_user = size;
}

static void add_walk_for_go(const struct record_options *options, struct evsel *evsel)
{
	evsel->has_spare_walk = target__may_run_go(&options->target, options->command);
	evsel->attr.exclude_callchain_user = !evsel->has_spare_walk;
}

/* The kernel's walk skips the caller of a function that has not saved its return address. */
static void sample_link_register(struct perf_event_attr *attr)
{
	const struct isa *isa = arch_isa();

	if (!isa__can_unwind(isa) || !isa__has_link_register(isa))
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER;
	attr->sample_regs_user |= REGISTER_BIT(isa->sampled_as[isa->return_column]);
}

static struct error *configure_call_graph(const struct record_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;
	struct call_graph_request request;

	TRY(choose_call_graph(options, &evsel->terms, &request));
	if (request.mode == CALL_GRAPH_NONE)
		return NULL;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = request.max_frames;
	attr->exclude_callchain_kernel = options->user_callchains;
	attr->exclude_callchain_user = options->kernel_callchains;
	if (options->kernel_callchains)
		return NULL;
	if (request.mode == CALL_GRAPH_FP) {
		sample_link_register(attr);
		/* The halves of a chain are separate records, and one could outlast the other. */
		attr->defer_callchain = request.is_deferred && !attr->write_backward;
		return NULL;
	}
	if (request.mode == CALL_GRAPH_LBR)
		return configure_hardware_stack(attr);
	if (!arch_unwind_register_mask())
		return error__remedy(error__new("perf cannot unwind programs for this processor"),
				     "use --call-graph fp");
	copy_stack(attr, request.stack_size);
	attr->exclude_callchain_user = 1;
	evsel->is_unwound_early = request.mode == CALL_GRAPH_AUTO;
	if (evsel->is_unwound_early)
		add_walk_for_go(options, evsel);
	/* Upstream's unwinder looks for a binary's tables through its data mappings. */
	if (request.mode == CALL_GRAPH_DWARF)
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	return NULL;
}

static struct error *configure_branches(const struct record_options *options, struct evsel *evsel)
{
	const char *own = evsel->terms.branch_type;
	u64 branches = own ? 0 : options->sample.branches;

	if (own && strcmp(own, "no") != 0)
		TRY(option_branches(&branches, own));
	if (branches && !(branches & ~(u64)PERF_SAMPLE_BRANCH_PLM_ALL)) {
		log_warning("a branch filter without a kind of branch means 'any' at the privilege "
			    "levels of '%s'; to limit them, write it as in any,u",
			    evsel__name(evsel));
		branches = PERF_SAMPLE_BRANCH_ANY;
	}
	evsel->attr.branch_sample_type = branches;
	evsel->attr.sample_type |= bits_if(branches, PERF_SAMPLE_BRANCH_STACK);
	return NULL;
}

/* The fields that every record has. */
static u64 identity_fields(const struct record_options *options, const struct evsel *evsel)
{
	const struct sample_request *request = &options->sample;

	return PERF_SAMPLE_IP | PERF_SAMPLE_TID |
	       bits_if(tristate_or(evsel->terms.time, tristate_or(request->time, true)),
		       PERF_SAMPLE_TIME) |
	       bits_if(request->cpu || target__is_cpu_wide(&options->target), PERF_SAMPLE_CPU) |
	       bits_if(request->identifier, PERF_SAMPLE_IDENTIFIER);
}

static void configure_sample_fields(const struct sample_request *request,
				    struct perf_event_attr *attr)
{
	attr->sample_type |= bits_if(request->raw || attr->type == PERF_TYPE_TRACEPOINT,
				     PERF_SAMPLE_RAW | PERF_SAMPLE_CPU) |
			     bits_if(request->address, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC) |
			     bits_if(request->data_source, PERF_SAMPLE_DATA_SRC) |
			     bits_if(request->cgroup, PERF_SAMPLE_CGROUP) |
			     bits_if(request->physical_address, PERF_SAMPLE_PHYS_ADDR) |
			     bits_if(request->data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE) |
			     bits_if(request->code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE) |
			     bits_if(request->weight, PERF_SAMPLE_WEIGHT_STRUCT) |
			     bits_if(request->transaction, PERF_SAMPLE_TRANSACTION) |
			     bits_if(request->user_registers, PERF_SAMPLE_REGS_USER) |
			     bits_if(request->interrupt_registers, PERF_SAMPLE_REGS_INTR);
	attr->sample_regs_user = request->user_registers;
	attr->sample_regs_intr = request->interrupt_registers;
}

static bool inherits_by_default(const struct record_options *options)
{
	return !options->no_inherit &&
	       (options->inherit || options->target.pids.len || !options->target.tids.len);
}

void record_attrs__configure_basics(const struct record_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	attr->sample_type = identity_fields(options, evsel);
	attr->read_format =
		PERF_FORMAT_ID | PERF_FORMAT_LOST |
		bits_if(options->thread_counts || options->running_time,
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	attr->pinned |= options->pins_events && evsel__is_leader(evsel);
	attr->sample_id_all = 1;
	attr->inherit = tristate_or(evsel->terms.inherit, inherits_by_default(options));
	attr->disabled = evsel__is_leader(evsel);
	attr->enable_on_exec = attr->disabled && target__is_workload(&options->target) &&
			       !options->delay.starts_disabled;
	attr->wakeup_events = options->no_buffering;
	attr->use_clockid = options->clock.given;
	attr->clockid = options->clock.id;
}

static void configure_counts(const struct record_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	attr->inherit_stat = options->thread_counts;
	if (!evsel->sample_read && !is_read_by_leader(evsel))
		return;
	if (attr->inherit && evsel__is_leader(evsel) && !target__is_cpu_wide(&options->target))
		log_warning("with :S, '%s' is not measured in threads and processes that start "
			    "later; -i accepts that",
			    evsel__name(evsel));
	/* Kernels before 6.12 refuse to put inherited counts in a sample. */
	attr->inherit = 0;
	attr->sample_type |= PERF_SAMPLE_READ;
	attr->read_format |= bits_if(evsel->leader->nr_members > 1, PERF_FORMAT_GROUP);
}

static bool names_guest_or_host(struct evsel *evsel)
{
	const char *name = evsel__name(evsel);
	const char *modifiers = strrchr(name, strchr(name, '/') ? '/' : ':');

	return modifiers && !evsel->tracepoint && strpbrk(modifiers, "GH");
}

static void configure_exclusions(const struct record_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (options->all_user || options->all_kernel)
		modifiers_override_privilege(evsel, options->all_user);
	if (options->samples_of != SAMPLES_OF_HOST && !names_guest_or_host(evsel)) {
		attr->exclude_host = options->samples_of == SAMPLES_OF_GUEST;
		attr->exclude_guest = 0;
	}
}

struct error *record_attrs__configure(const struct record_options *options, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (evsel->tool != TOOL_NONE)
		return error__remedy(error__new("it is not an event that can be sampled"),
				     "use it with perf stat");
	record_attrs__configure_basics(options, evsel);
	/* The kernel maps no buffer for an inherited event that is not bound to a CPU. */
	if (options->target.per_thread && (attr->inherit || options->inherit))
		return error__new("--per-thread cannot follow new threads, as inherit asks");
	configure_rate(options, evsel);
	configure_counts(options, evsel);
	configure_exclusions(options, evsel);
	if (evsel__is_dummy(evsel))
		return NULL;
	attr->write_backward = tristate_or(evsel->terms.overwrite, options->overwrite);
	if (attr->write_backward && options->call_graph.mode == CALL_GRAPH_AUTO)
		return error__remedy(
			error__new("overwritten samples cannot be unwound as they come"),
			"use --call-graph dwarf or fp with --overwrite");
	if (options->sample.user_registers && options->call_graph.mode == CALL_GRAPH_AUTO)
		return error__remedy(error__new("--call-graph auto stores no registers"),
				     "use --call-graph dwarf or fp with --user-regs");
	configure_sample_fields(&options->sample, attr);
	TRY(configure_branches(options, evsel));
	return configure_call_graph(options, evsel);
}

/* A copy of the stack at each switch would make a file of gigabytes, so none is stored. */
void record_attrs__configure_wait_stacks(const struct record_options *options,
					 struct evsel *switches)
{
	const struct call_graph_request *request = &options->call_graph;
	struct perf_event_attr *attr = &switches->attr;
	bool unwinds_all = request->mode >= CALL_GRAPH_DWARF;

	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = request->max_frames;
	attr->exclude_callchain_kernel =
		options->user_callchains || options->all_user || attr->exclude_kernel;
	attr->exclude_callchain_user = options->kernel_callchains || options->all_kernel;
	if (attr->exclude_callchain_user || !arch_unwind_register_mask())
		return;
	copy_stack(attr, unwinds_all ? request->stack_size : WAIT_STACK_SIZE);
	if (unwinds_all)
		add_walk_for_go(options, switches);
	switches->is_unwound_early = true;
}

void record_attrs__configure_heap_stacks(const struct record_options *options, struct evsel *evsel)
{
	evsel->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	evsel->attr.exclude_callchain_user = 1;
	copy_stack(&evsel->attr, options->call_graph.stack_size);
	evsel->is_unwound_early = true;
}
