#include "model/profile/labels.h"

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

u64 label__time_slice(const struct labelled *item)
{
	u64 time = item->event->sample.time;

	return (time - MIN(time, item->time_origin)) / item->time_step;
}
