#include "cmd/record/wakeups.h"

#include <sys/stat.h>

#include "base/log.h"
#include "base/number.h"
#include "cmd/record/unwind-records.h"
#include "cmd/record/wait-marks.h"
#include "format/event/tracefs.h"

#define FIRST_PID_NAMESPACE_INODE 0xeffffffc
/* Room for 25,000 wake-ups on each CPU between two drains. */
#define RING_SIZE (4UL << 20)
/* It shows who released a lock, and costs little beside the waiter's copy. */
#define WAKER_STACK_SIZE 4096U
#define INTERRUPT_FRAMES 40

/* The bits of a tracepoint's common_flags for a hard and a soft interrupt. */
#define IN_ANY_INTERRUPT "common_flags & 24"
#define IN_NO_INTERRUPT "!(common_flags & 24)"
#define IN_NO_HARD_INTERRUPT "!(common_flags & 8)"

/* The place of that tracepoint among the events that are everywhere. */
#define WAKING 1

static bool is_in_first_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) || status.st_ino == FIRST_PID_NAMESPACE_INODE;
}

/* Its samples will become marks of the kind @mark, about the thread whose id is called @field. */
static struct error *add_tracepoint(struct wakeups *wakeups, int clock, enum wait_mark mark,
				    const char *name, const char *field, const char *filter)
{
	autofree char *path = xasprintf("events/sched/%s/format", name);
	autofree char *label = xasprintf("pid_t %s;\toffset:", field);
	autofree char *format = tracefs_peek(path);
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = ATTR_SIZE,
					.config = number_after(format, "\nID: "),
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
						       PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
					.read_format = PERF_FORMAT_ID,
					.sample_id_all = 1,
					.disabled = 1,
					.use_clockid = 1,
					.clockid = clock };

	vec_push(&wakeups->meanings, { mark, number_after(format, label) });
	if (!attr.config || !vec_last(&wakeups->meanings).id_offset)
		return error__new("the tracepoint sched:%s is out of reach", name);
	evlist__add(&wakeups->everywhere.events, &attr, name)->filter =
		filter ? xstrdup(filter) : NULL;
	return NULL;
}

static struct error *open_source(struct wakeup_source *source, const struct target *target,
				 size_t ring_size)
{
	TRY(counters__open(&source->counters, &source->events, target, COUNTERS_SAMPLE));
	return rings__map(&source->rings, &source->counters, ring_size, true);
}

static void close_source(struct wakeup_source *source)
{
	rings__unmap(&source->rings);
	counters__close(&source->counters);
	evlist__free(&source->events);
}

/* Its rings are as many samples long as the switches', twice over, so those end each round. */
static struct error *open_stacks(struct wakeups *wakeups, const struct evsel *switches,
				 const struct target *target, size_t switches_ring_size)
{
	struct perf_event_attr attr = evlist__at(&wakeups->everywhere.events, WAKING)->attr;
	size_t ring_size = switches_ring_size;
	struct evsel *evsel;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr.sample_regs_user = switches->attr.sample_regs_user;
	attr.sample_stack_user = MIN(switches->attr.sample_stack_user, WAKER_STACK_SIZE);
	attr.exclude_callchain_kernel = 1;
	attr.exclude_callchain_user = switches->attr.exclude_callchain_user;
	attr.inherit = switches->attr.inherit;
	attr.enable_on_exec = switches->attr.enable_on_exec;
	evsel = evlist__add(&wakeups->in_targets.events, &attr, "sched_waking");
	evsel->filter = xstrdup(IN_NO_HARD_INTERRUPT);
	evsel->is_unwound_early = true;
	evsel->has_spare_walk = switches->has_spare_walk;
	while (ring_size / 4 * switches->attr.sample_stack_user >=
	       switches_ring_size * attr.sample_stack_user)
		ring_size /= 2;
	TRY(open_source(&wakeups->in_targets, target, ring_size));
	vec_for_each(ring, &wakeups->in_targets.rings)
		ring->copy_record = add_without_unused_stack;
	wakeups->waker_event = evsel;
	return NULL;
}

/* sched_wakeup may fire on the woken thread's CPU. These fire in whoever wakes it. */
static struct error *add_wakings(struct wakeups *wakeups, int clock)
{
	struct perf_event_attr *attr;

	TRY(add_tracepoint(wakeups, clock, WAIT_MARK_WAKING, "sched_waking", "pid",
			   IN_NO_INTERRUPT));
	TRY(add_tracepoint(wakeups, clock, WAIT_MARK_INTERRUPT, "sched_waking", "pid",
			   IN_ANY_INTERRUPT));
	attr = &evlist__at(&wakeups->everywhere.events, WAKING + 1)->attr;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = INTERRUPT_FRAMES;
	attr->exclude_callchain_user = 1;
	return NULL;
}

struct error *wakeups__open(struct wakeups *wakeups, const struct evsel *switches,
			    const struct target *target, size_t ring_size, bool with_wakers)
{
	int clock = switches->attr.clockid;

	TRY(add_tracepoint(wakeups, clock, WAIT_MARK_WOKEN, "sched_wakeup", "pid", NULL));
	if (with_wakers)
		TRY(add_wakings(wakeups, clock));
	/* A sample of a switch has both ids of the thread that leaves: ours, and the global one. */
	wakeups->needs_global_ids = !is_in_first_pid_namespace();
	if (wakeups->needs_global_ids)
		TRY(add_tracepoint(wakeups, clock, WAIT_MARK_GLOBAL_ID, "sched_switch", "prev_pid",
				   NULL));
	wakeups->all_cpus.all_cpus = true;
	TRY(target__resolve(&wakeups->all_cpus, 0));
	TRY(open_source(&wakeups->everywhere, &wakeups->all_cpus, RING_SIZE));
	wakeups->is_open = true;
	if (with_wakers && switches->is_unwound_early)
		error__warn(error__context(open_stacks(wakeups, switches, target, ring_size),
					   "wakers have no stacks"));
	return NULL;
}

struct error *wakeups__start(struct wakeups *wakeups)
{
	if (wakeups->waker_event && !wakeups->waker_event->attr.enable_on_exec)
		TRY(counters__enable(&wakeups->in_targets.counters, true));
	return wakeups->is_open ? counters__enable(&wakeups->everywhere.counters, true) : NULL;
}

/* @event is as in the list of those that are everywhere. */
static struct mark_record mark_of(const struct wakeups *wakeups, u32 event,
				  const struct sample *sample)
{
	u64 offset = wakeups->meanings.items[event].id_offset;
	const u8 *raw = sample->details->raw;

	return (struct mark_record){ .mark = wakeups->meanings.items[event].mark,
				     .time = sample->time,
				     .value = sample->details->raw_size >= offset + sizeof(u32) ?
						      load_u32(raw + offset) :
						      0,
				     .pid = sample->pid,
				     .tid = sample->tid };
}

static const struct evsel *decode(const struct wakeup_source *source,
				  const struct record_header *record, struct sample *sample,
				  struct sample_details *details)
{
	const struct evsel *evsel = record->type == PERF_RECORD_SAMPLE ?
					    evlist__event_of(&source->events, record) :
					    NULL;

	return evsel && sample__decode(&evsel->layout, record, sample, details) ? evsel : NULL;
}

/* A stack that is lost leaves its wake-up with a thread and no stack. */
static void drain_stacks(struct wakeups *wakeups, struct strbuf *marks)
{
	struct sample_details details;
	struct mark_record mark;
	struct sample sample;

	strbuf__clear(&wakeups->drained);
	rings__drain(&wakeups->in_targets.rings, &wakeups->drained);
	records__for_each(record, &wakeups->drained, 0) {
		if (!decode(&wakeups->in_targets, record, &sample, &details))
			continue;
		mark = mark_of(wakeups, WAKING, &sample);
		mark.mark = WAIT_MARK_WAKER_STACK;
		wait_mark__add_record(marks, mark, record, record->size);
	}
}

bool wakeups__drain(struct wakeups *wakeups, struct strbuf *marks)
{
	struct sample_details details;
	const struct evsel *evsel;
	bool is_whole = true;
	struct sample sample;
	struct loss loss;

	drain_stacks(wakeups, marks);
	strbuf__clear(&wakeups->drained);
	rings__drain(&wakeups->everywhere.rings, &wakeups->drained);
	records__for_each(record, &wakeups->drained, 0) {
		if (loss__decode(record, &loss) && loss.until) {
			wait_mark__add(marks, WAIT_MARK_WAKEUPS_LOST, loss.since);
			wait_mark__add(marks, WAIT_MARK_WAKEUPS_LOST, loss.until);
			is_whole = false;
		} else if ((evsel = decode(&wakeups->everywhere, record, &sample, &details)) &&
			   (wakeups->meanings.items[evsel->index].mark != WAIT_MARK_GLOBAL_ID ||
			    sample.tid > 0)) {
			wait_mark__add_record(marks, mark_of(wakeups, evsel->index, &sample),
					      sample.callchain,
					      sample.callchain_length * sizeof(u64));
		}
	}
	return is_whole;
}

void wakeups__close(struct wakeups *wakeups)
{
	close_source(&wakeups->in_targets);
	close_source(&wakeups->everywhere);
	target__free(&wakeups->all_cpus);
	vec_free(&wakeups->meanings);
	strbuf__free(&wakeups->drained);
	*wakeups = (struct wakeups){ 0 };
}
