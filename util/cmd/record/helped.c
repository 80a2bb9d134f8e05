#include "cmd/record/helped.h"

#include <errno.h>

#include "arch/host.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/event-clock.h"
#include "cmd/record/stack-sample.h"
#include "cmd/record/ticked-threads.h"
#include "format/event/cgroup.h"
#include "model/runtime/runtimes.h"

/* The kernel's clock events tick no faster. */
#define SHORTEST_TICK_NS 10000ULL
/* So the helper's ticks drift past the event's own, and never keep falling on their work. */
#define DRIFT_DIVISOR 128

#define FIELDS_WE_CAN_FILL                                                               \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |  \
	 PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CGROUP)

static bool can_be_ticked(const struct evsel *evsel)
{
	return evsel__is_clock(evsel) && evsel->is_unwound_early && evsel->attr.sample_period &&
	       !evsel->attr.exclude_user && evsel->attr.inherit &&
	       evsel__samples(evsel, PERF_SAMPLE_TIME) &&
	       !evsel__samples(evsel, ~(u64)FIELDS_WE_CAN_FILL);
}

static struct error *choose_ticks(struct helped *helped, struct helper_settings *settings)
{
	const struct perf_event_attr trial = { .type = PERF_TYPE_SOFTWARE,
					       .size = ATTR_SIZE,
					       .config = PERF_COUNT_SW_DUMMY,
					       .exclude_kernel = 1,
					       .exclude_hv = 1,
					       .remove_on_exec = 1 };
	const struct perf_event_attr *attr;
	u64 period;

	evlist__for_each(evsel, &helped->options->evlist) {
		if (!helped->ticked && can_be_ticked(evsel))
			helped->ticked = evsel;
	}
	if (!helped->ticked && helped->options->no_inherit)
		return error__remedy(
			error__new("without BPF they need new threads to be followed"),
			"leave out --no-inherit and --per-thread, or run perf as root");
	if (!helped->ticked)
		return error__remedy(error__new("without BPF they come only with plain samples of "
						"cpu-clock or task-clock"),
				     "leave out -e, or run perf as root");
	if (probe_event(&trial) == EINVAL)
		return error__remedy(error__new("without BPF they need Linux 5.13"),
				     "run perf as root");
	attr = &helped->ticked->attr;
	period = MAX(attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period,
		     SHORTEST_TICK_NS);
	settings->tick_ns = period + period / DRIFT_DIVISOR;
	return NULL;
}

struct error *helped__open(struct helped *helped, const struct record_options *options,
			   struct error **no_ticks)
{
	int clock = options->clock.id;
	struct helper_settings settings = { .clock = clock,
					    .clock_offset = event_clock_offset(clock),
					    .heap_interval = options->heap_interval,
					    .stack_size = options->call_graph.stack_size,
					    .reads_python = runtime_choice__has(options->runtimes,
										RUNTIME_PYTHON) };
	struct error *error;

	helped->options = options;
	helped->cgroup_root = options->sample.cgroup ? cgroup_mount_point() : NULL;
	*no_ticks = options->ticks_python ? choose_ticks(helped, &settings) : NULL;
	if (!settings.tick_ns && !settings.heap_interval)
		return NULL;
	error = helper__open(&helped->helper, settings);
	if (error && settings.heap_interval)
		return error__context(error, "--heap");
	*no_ticks = error__first(*no_ticks, error);
	helped__pause(helped, options->delay.starts_disabled);
	return NULL;
}

void helped__pause(struct helped *helped, bool is_paused)
{
	if (helped->helper.channel)
		helped->helper.channel->is_paused = is_paused;
}

bool helped__ticks(const struct helped *helped, const char *event_name)
{
	return helped->ticked && str_equal(evsel__name(helped->ticked), event_name);
}

static void announce(struct helped *helped)
{
	if (!helped->has_announced)
		log_status("[ perf record: a helper is loaded into Python to read its frames%s ]",
			   helped->ticked->attr.exclude_kernel ?
				   "" :
				   ", which time in the kernel has only as root");
	helped->has_announced = true;
}

static void add_sample(const struct evsel *evsel, const struct helper_report *report,
		       struct sample sample, struct strbuf *batch)
{
	static const struct helper_snapshot none = { .cpu = 0 };
	const struct helper_snapshot *snapshot = report->snapshot ?: &none;
	const struct user_state state = { arch_isa(), snapshot->registers, report->stack,
					  snapshot->stack_size, snapshot->is_stack_cut };

	sample.ip = snapshot->registers[state.isa->program_counter];
	sample.pid = report->header.pid;
	sample.tid = report->header.tid;
	sample.time = report->header.time;
	sample.cpu = snapshot->cpu;
	sample.id = evsel->ids.items[0];
	sample.misc |= PERF_RECORD_MISC_USER;
	if (snapshot->python_size)
		runtime_note__add(batch,
				  (struct runtime_note){ .runtime = LIVE_PYTHON,
							 .time = sample.time,
							 .pid = sample.pid,
							 .tid = sample.tid },
				  report->python, snapshot->python_size);
	stack_sample__add(evsel, &sample, &state, batch);
}

/* A process that is gone by now is taken to have been where the last one was. */
static u64 cgroup_of(struct helped *helped, s32 pid)
{
	if (helped->cgroup_root && pid != helped->last_pid)
		helped->last_cgroup =
			cgroup_of_thread(helped->cgroup_root, pid) ?: helped->last_cgroup;
	helped->last_pid = pid;
	return helped->last_cgroup;
}

static void add_heap_sample(struct helped *helped, const struct helper_report *report,
			    struct strbuf *batch)
{
	struct heap_range range;
	struct sample_details details = { .raw = &range,
					  .raw_size = sizeof(range),
					  .cgroup = cgroup_of(helped, report->header.pid) };
	struct sample sample = { .details = &details };
	const struct evsel *evsel =
		heap_capture__weigh(&helped->heap, helped->options, report, &sample, &range);

	add_sample(evsel, report, sample, batch);
}

static void take_report(struct helped *helped, const struct helper_report *report,
			struct strbuf *batch)
{
	const struct helper_message *header = &report->header;

	if (header->kind == HELPER_TICKS_BEGIN && helped->ticked) {
		announce(helped);
		ticked_threads__add_mark(batch, helped->ticked, header->tid, header->time);
	} else if (header->kind == HELPER_TICK && helped->ticked) {
		struct sample_details details = { .cgroup = cgroup_of(helped, header->pid) };

		add_sample(helped->ticked, report,
			   (struct sample){ .period = helped->helper.channel->settings.tick_ns,
					    .misc = MISC_FROM_HELPER,
					    .details = &details },
			   batch);
	} else if (header->kind >= HELPER_ALLOCATE && header->kind <= HELPER_UNMAP &&
		   helped->options->heap_interval) {
		add_heap_sample(helped, report, batch);
	}
}

void helped__drain(struct helped *helped, struct losses *losses, struct strbuf *batch, size_t start)
{
	const struct helper_channel *channel = helped->helper.channel;
	struct helper_report report;
	struct cursor messages;
	u64 lost;

	if (!channel)
		return;
	heap_capture__note_records(&helped->heap, batch, start);
	/* Before the messages, so that no free is known to be lost only after later ones are
	 * stored. */
	if (helped->options->heap_interval)
		heap_capture__add_losses(&helped->heap, helped->options, channel, batch);
	strbuf__clear(&helped->messages);
	helped->last_pid = 0;
	helper__drain(&helped->helper, &helped->messages);
	messages = cursor__over(helped->messages.data, helped->messages.len, false);
	while (helper_report__next(&report, &messages))
		take_report(helped, &report, batch);
	lost = channel->lost_ticks - helped->lost_ticks;
	helped->lost_ticks += lost;
	if (lost && helped->ticked) {
		losses__add_foreign(helped->ticked, lost, batch);
		losses->total += lost;
	}
}

void helped__warn(const struct helped *helped)
{
	if (helped->options->heap_interval)
		heap_capture__warn(&helped->heap, helped->options, helped->helper.channel);
}

void helped__close(struct helped *helped)
{
	helper__close(&helped->helper);
	strbuf__free(&helped->messages);
	free(steal(helped->cgroup_root));
}
