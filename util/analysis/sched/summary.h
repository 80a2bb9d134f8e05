/* The tables that end perf sched timehist: each task's runs or waits, and each CPU's idle time. */
#pragma once

#include "analysis/sched/timeline.h"
#include "base/output.h"
#include "base/statistics/running.h"

#define LABEL_WIDTH 30 /* at least */

struct task_summary {
	u64 nr_stays, nr_migrations;
	struct running_mean runs; /* the stays whose length is known */
	u64 run, shortest_run, longest_run;
	u64 sleep, io_wait, preempted, delay;
};

struct cpu_summary {
	u64 idle;
	bool was_busy;
	bool has_switched;
};

/* All zeroes but @window is empty. */
struct sched_summary {
	struct time_range window; /* what lies outside it is not counted */
	VEC(struct task_summary) tasks;
	VEC(struct cpu_summary) cpus;
	u64 first_switch, last_switch;
	bool saw_idle_end;
};

/* A line of the history. What is not known is 0. */
struct stay_times {
	u64 wait, delay, run;
	bool run_is_known;
	char waited_as; /* the task's state */
};

/* Takes every event, shown or not. */
void summary__observe(struct sched_summary *summary, const struct timeline *timeline,
		      const struct sched_event *event, const struct handover *handover);
void summary__add_stay(struct sched_summary *summary, task_id task, const struct stay_times *times);
void summary__add_migration(struct sched_summary *summary, task_id task);

/* With @waits, the kinds of wait in place of the lengths of runs. */
void summary__print_tasks(const struct sched_summary *summary, const struct timeline *timeline,
			  bool waits, struct output *out);
/* Idle times and totals. @cpus is empty for all. */
void summary__print_machine(const struct sched_summary *summary, const struct timeline *timeline,
			    const int_vec *cpus, struct strbuf *out);
void summary__free(struct sched_summary *summary);
