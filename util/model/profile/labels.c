#include "model/profile/labels.h"

#include "base/text.h"
#include "model/stacks/application.h"

u64 label__event_and_comm(const struct labelled *item)
{
	return pack_ids(item->event->evsel->index, item->event->thread->comm);
}

u64 label__thread(const struct labelled *item)
{
	return pack_ids((u32)item->event->sample.tid, item->event->thread->comm);
}

u64 label__task(const struct labelled *item)
{
	return pack_ids((u32)item->event->sample.pid, (u32)item->event->sample.tid);
}

u64 label__process(const struct labelled *item)
{
	return pack_ids((u32)item->event->sample.pid, item->event->thread->process_comm);
}

u64 label__process_comm(const struct labelled *item)
{
	return item->event->thread->process_comm;
}

u64 label__program(const struct labelled *item)
{
	return pack_ids(item->event->thread->program, item->event->thread->process_comm);
}

u64 label__parallelism(const struct labelled *item)
{
	return item->event->state == STATE_RUNNING ? item->event->thread->parallelism : 1;
}

u64 label__cpu(const struct labelled *item)
{
	return (u64)(s64)item->event->sample.cpu;
}

u64 label__run_state(const struct labelled *item)
{
	return item->event->state;
}

static char *describe_waking_thread(const struct session_event *event,
				    const struct wait_cause *cause)
{
	const struct resolver *resolver = &event->worker->resolver;
	const u32_vec *frames = session_event__waker_stack(event, cause);
	autofree char *function = NULL;
	struct application_code own;

	if (!frames || !frames->len)
		return xasprintf("(%s)", event->waker ? event->waker->name : cause->waker_name);
	own = stack__find_application(resolver, frames);
	function = own.jumped ? xstrdup(own.jumped->name) :
				frame__describe(resolver__at(
					resolver, frames->items[own.index % frames->len]));
	return xasprintf("%s (%s)", function, event->waker->name);
}

u64 label__waker(const struct labelled *item)
{
	const struct session_event *event = item->event;
	autofree char *text = NULL;
	struct wait_cause cause;

	if (event->state == STATE_RUNNING || event->state == STATE_RUNNABLE)
		return NO_ID;
	cause = wait_cause__decode(&event->sample);
	if (cause.waker != WAKER_THREAD)
		return intern__add_str(item->bytes,
				       cause.goes_on ? "nothing" : waker_kind__name(cause.waker));
	text = describe_waking_thread(event, &cause);
	return intern__add_str(item->bytes, text);
}

u64 label__lock(const struct labelled *item)
{
	struct wait_cause cause =
		item->event->state ? wait_cause__decode(&item->event->sample) : NO_WAIT_CAUSE;
	autofree char *own = NULL;

	if (cause.object != OBJECT_FUTEX || !*cause.object_name)
		return NO_ID;
	/* Like a function, a variable is one row for all processes. An address is not. */
	if (!cause.is_shared && str_starts_with(cause.object_name, "0x"))
		own = xasprintf("%s (%d)", cause.object_name, item->event->sample.pid);
	return intern__add_str(item->bytes, own ?: cause.object_name);
}

u64 label__branch_notes(const struct labelled *item)
{
	return item->branch_notes;
}

u64 label__time_slice(const struct labelled *item)
{
	u64 time = item->event->sample.time;

	return (time - MIN(time, item->time_origin)) / item->time_step;
}
