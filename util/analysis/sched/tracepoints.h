/* Reads the scheduler's tracepoints by their recorded formats, which differ between kernels. */
#pragma once

#include "base/error.h"
#include "format/event/evlist.h"

#define TASK_NAME_SIZE 16

enum sched_kind {
	SCHED_OTHER_EVENT,
	SCHED_SWITCH,
	SCHED_WAKEUP,
	SCHED_MIGRATION,
	SCHED_RUNTIME,
	SCHED_LOSS, /* a LOST record */
};

/* As the kernel names it: the id is that of the first PID namespace. */
struct task_mention {
	s32 tid;
	char name[TASK_NAME_SIZE]; /* it may lack a NUL */
};

struct sched_payload {
	s32 current_tid;
	struct task_mention outgoing; /* of a switch */
	struct task_mention subject;  /* switched in, woken, moved or charged */
	char state;		      /* of the outgoing task; 'R' while it can still run */
	u64 runtime;
	u16 from_cpu, to_cpu;
};

/* All zeroes is empty. */
struct sched_tracepoints {
	VEC(struct sched_format) by_event;
	bool has_wakeups;
};

/* Fails unless the events include every switch. They must outlive @tracepoints. */
struct error *sched_tracepoints__init(struct sched_tracepoints *tracepoints,
				      const struct evlist *evlist) __must_check;
void sched_tracepoints__free(struct sched_tracepoints *tracepoints);

enum sched_kind sched_tracepoints__kind(const struct sched_tracepoints *tracepoints,
					const struct evsel *evsel);
/* For an event of a kind other than SCHED_OTHER_EVENT. Returns false if the sample is too short. */
bool sched_tracepoints__read(const struct sched_tracepoints *tracepoints, const struct evsel *evsel,
			     const struct sample_details *sample, struct sched_payload *payload);
