#include "cmd/record/wakeups.h"

#include <sys/stat.h>

#include "base/number.h"
#include "cmd/record/wait-marks.h"
#include "format/event/tracefs.h"

#define FIRST_PID_NAMESPACE_INODE 0xeffffffc
/* Room for 30,000 wake-ups on each CPU between two drains. */
#define RING_SIZE (2UL << 20)

static bool is_in_first_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) || status.st_ino == FIRST_PID_NAMESPACE_INODE;
}

/* Sets @offset to the place of the thread id that is called @field. */
static struct error *add_tracepoint(struct wakeups *wakeups, int clock, const char *name,
				    const char *field, u64 *offset)
{
	autofree char *path = xasprintf("events/sched/%s/format", name);
	autofree char *label = xasprintf("pid_t %s;\toffset:", field);
	autofree char *format = tracefs_peek(path);
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = ATTR_SIZE,
					.config = number_after(format, "\nID: "),
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
						       PERF_SAMPLE_RAW,
					.disabled = 1,
					.use_clockid = 1,
					.clockid = clock };

	*offset = number_after(format, label);
	if (!attr.config || !*offset || probe_event(&attr))
		return error__new("the tracepoint sched:%s is out of reach", name);
	evlist__add(&wakeups->events, &attr, name);
	return NULL;
}

struct error *wakeups__open(struct wakeups *wakeups, int clock)
{
	TRY(add_tracepoint(wakeups, clock, "sched_wakeup", "pid", &wakeups->woken_id_offset));
	/* A sample of a switch has both ids of the thread that leaves: ours, and the global one. */
	wakeups->needs_global_ids = !is_in_first_pid_namespace();
	if (wakeups->needs_global_ids)
		TRY(add_tracepoint(wakeups, clock, "sched_switch", "prev_pid",
				   &wakeups->leaving_id_offset));
	wakeups->all_cpus.all_cpus = true;
	TRY(target__resolve(&wakeups->all_cpus, 0));
	TRY(counters__open(&wakeups->counters, &wakeups->events, &wakeups->all_cpus,
			   COUNTERS_SAMPLE));
	TRY(rings__map(&wakeups->rings, &wakeups->counters, RING_SIZE, true));
	wakeups->is_open = true;
	return NULL;
}

struct error *wakeups__start(struct wakeups *wakeups)
{
	return wakeups->is_open ? counters__enable(&wakeups->counters, true) : NULL;
}

static void add_mark(const struct wakeups *wakeups, const struct sample *sample,
		     struct strbuf *marks)
{
	const char *raw = sample->details->raw;
	u64 size = sample->details->raw_size;
	/* Raw data starts with the id of its tracepoint. */
	bool is_wakeup =
		size >= sizeof(u16) &&
		*(const u16 *)sample->details->raw == evlist__at(&wakeups->events, 0)->attr.config;
	u64 offset = is_wakeup ? wakeups->woken_id_offset : wakeups->leaving_id_offset;

	if (size < offset + sizeof(u32))
		return;
	if (is_wakeup)
		wait_mark__add(marks, WAIT_MARK_WOKEN, sample->time,
			       .value = load_u32(raw + offset));
	else if (sample->tid > 0)
		wait_mark__add(marks, WAIT_MARK_GLOBAL_ID, sample->time,
			       .value = load_u32(raw + offset), .tid = sample->tid);
}

bool wakeups__drain(struct wakeups *wakeups, struct strbuf *marks)
{
	struct sample_details details;
	bool is_whole = true;
	struct sample sample;
	struct loss loss;
	STRBUF(round);

	rings__drain(&wakeups->rings, &round);
	records__for_each(record, &round, 0) {
		if (loss__decode(record, &loss) && loss.until) {
			wait_mark__add(marks, WAIT_MARK_WAKEUPS_LOST, loss.since);
			wait_mark__add(marks, WAIT_MARK_WAKEUPS_LOST, loss.until);
			is_whole = false;
		} else if (record->type == PERF_RECORD_SAMPLE &&
			   sample__decode(&evlist__at(&wakeups->events, 0)->layout, record, &sample,
					  &details)) {
			add_mark(wakeups, &sample, marks);
		}
	}
	return is_whole;
}

void wakeups__close(struct wakeups *wakeups)
{
	rings__unmap(&wakeups->rings);
	counters__close(&wakeups->counters);
	target__free(&wakeups->all_cpus);
	evlist__free(&wakeups->events);
	*wakeups = (struct wakeups){ 0 };
}
