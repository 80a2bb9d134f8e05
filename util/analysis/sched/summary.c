#include "analysis/sched/summary.h"

#include "analysis/sched/times.h"

#define TABLE_WIDTH 117
/* Upstream lists tasks by the last byte of their ids first. */
#define ORDER_BUCKETS 256

void summary__observe(struct sched_summary *summary, const struct timeline *timeline,
		      const struct sched_event *event, const struct handover *handover)
{
	struct cpu_summary *cpu;
	u64 since = handover->ended.arrived_at;
	bool was_idle;

	if (event->kind == SCHED_OTHER_EVENT || event->kind == SCHED_LOSS)
		return;
	vec_extend_to(&summary->cpus, event->cpu + 1U, 0);
	cpu = &summary->cpus.items[event->cpu];
	was_idle = task__is_idle(tasks__at(&timeline->tasks, event->current));
	cpu->was_busy |= !was_idle;
	if (event->kind != SCHED_SWITCH)
		return;
	summary->first_switch = summary->first_switch ? summary->first_switch : event->time;
	summary->last_switch = MAX(summary->last_switch, event->time);
	if (!cpu->has_switched && !cpu->was_busy &&
	    !timeline->history.cpus.items[event->cpu].lost_until)
		since = summary->first_switch;
	if (was_idle)
		cpu->idle += time_within(&summary->window, since, event->time);
	cpu->has_switched = true;
	summary->saw_idle_end |= was_idle;
}

static struct task_summary *summary_of(struct sched_summary *summary, task_id task)
{
	vec_extend_to(&summary->tasks, task + 1UL, 0);
	return &summary->tasks.items[task];
}

void summary__add_stay(struct sched_summary *summary, task_id id, const struct stay_times *times)
{
	struct task_summary *task = summary_of(summary, id);

	task->nr_stays++;
	task->delay += times->delay;
	if (times->waited_as == 'R')
		task->preempted += times->wait;
	else if (times->waited_as == 'D')
		task->io_wait += times->wait;
	else
		task->sleep += times->wait;
	if (!times->run_is_known)
		return;
	task->run += times->run;
	task->shortest_run = task->runs.count ? MIN(task->shortest_run, times->run) : times->run;
	task->longest_run = MAX(task->longest_run, times->run);
	running_mean__add(&task->runs, (double)times->run);
}

void summary__add_migration(struct sched_summary *summary, task_id task)
{
	summary_of(summary, task)->nr_migrations++;
}

struct summary_layout {
	bool waits;
	int label_width;
};

static void add_heading(struct strbuf *out, struct summary_layout layout)
{
	strbuf__addf(out, "\n%s summary\n%*s  parent   sched-in     run-time",
		     layout.waits ? "Wait-time" : "Runtime", layout.label_width, "comm");
	strbuf__add_str(out, layout.waits ?
				     "      sleep      iowait     preempt       delay\n" :
				     "    min-run     avg-run     max-run  stddev  migrations\n");
	strbuf__addf(out, "%*s       (msec)     (msec)      (msec)      (msec)       %s\n",
		     layout.label_width + 19, "(count)", layout.waits ? "(msec)" : "%");
	strbuf__fill(out, '-', TABLE_WIDTH);
	strbuf__add_char(out, '\n');
}

static void add_row(struct strbuf *out, const struct task_table *tasks, task_id id,
		    const struct task_summary *row, struct summary_layout layout)
{
	const struct task *task = tasks__at(tasks, id);

	strbuf__addf(out, "%*s   %5d  %9llu", layout.label_width, tasks__text(tasks, task->label),
		     tasks->ids_differ ? -1 : task->parent, row->nr_stays);
	add_milliseconds(out, row->run, 12);
	add_milliseconds(out, layout.waits ? row->sleep : row->shortest_run, 10);
	add_milliseconds(out, layout.waits ? row->io_wait : (u64)row->runs.mean, 11);
	add_milliseconds(out, layout.waits ? row->preempted : row->longest_run, 11);
	if (layout.waits) {
		add_milliseconds(out, row->delay, 11);
		strbuf__add_str(out, " \n");
	} else {
		strbuf__addf(out, "   %5.2f   %5llu\n", running_mean__error_percent(&row->runs),
			     row->nr_migrations);
	}
}

static int compare_tasks(const void *left, const void *right, void *all)
{
	task_id a = *(const task_id *)left, b = *(const task_id *)right;
	u32 a_tid = (u32)((struct task *)all)[a].tid, b_tid = (u32)((struct task *)all)[b].tid;

	return COMPARE(a_tid % ORDER_BUCKETS, b_tid % ORDER_BUCKETS) ?:
		       COMPARE(a_tid, b_tid)			     ?:
								       COMPARE(a, b);
}

static void print_rows(const struct sched_summary *summary, const struct task_table *tasks,
		       bool exited, struct summary_layout layout, struct output *out)
{
	autovec u32_vec ids = { 0 };

	for (task_id id = 0; id < summary->tasks.len; id++) {
		const struct task *task = tasks__at(tasks, id);

		if (summary->tasks.items[id].nr_stays && !task__is_idle(task) &&
		    task->has_exited == exited)
			vec_push(&ids, id);
	}
	if (!ids.len) {
		strbuf__addf(&out->text, "<no %s tasks>\n",
			     exited ? "terminated" : "still running");
		return;
	}
	qsort_r(ids.items, ids.len, sizeof(*ids.items), compare_tasks, tasks->all.items);
	vec_for_each(id, &ids) {
		add_row(&out->text, tasks, *id, &summary->tasks.items[*id], layout);
		output__relieve(out);
	}
}

void summary__print_tasks(const struct sched_summary *summary, const struct timeline *timeline,
			  bool waits, struct output *out)
{
	const struct task_table *tasks = &timeline->tasks;
	struct summary_layout layout = { waits, LABEL_WIDTH };

	for (task_id id = 0; id < summary->tasks.len; id++) {
		int width = (int)intern__size(&tasks->labels, tasks__at(tasks, id)->label);

		if (summary->tasks.items[id].nr_stays)
			layout.label_width = MAX(layout.label_width, width);
	}
	add_heading(&out->text, layout);
	print_rows(summary, tasks, false, layout, out);
	strbuf__add_str(&out->text, "\nTerminated tasks:\n");
	print_rows(summary, tasks, true, layout, out);
}

/* No switch ends the CPU's last rest, so it counts until the last switch of any CPU. */
static u64 last_rest(const struct sched_summary *summary, const struct timeline *timeline, u32 cpu)
{
	const struct sched_history *history = &timeline->history;

	if (!history->cpus.items[cpu].has_switched ||
	    !task__is_idle(tasks__at(&timeline->tasks, history->cpus.items[cpu].running)))
		return 0;
	return time_within(&summary->window, sched_history__running_since(history, cpu),
			   summary->last_switch);
}

static void add_idle_time(struct strbuf *out, const struct sched_summary *summary,
			  const struct timeline *timeline, u32 cpu, u64 span)
{
	const struct cpu_summary *state =
		cpu < summary->cpus.len ? &summary->cpus.items[cpu] : NULL;
	u64 idle;

	/* So it is in a recording of some tasks, which says nothing of the rest. */
	if (timeline->nr_skips && !summary->saw_idle_end) {
		strbuf__addf(out, "    CPU %2u idle time unknown\n", cpu);
		return;
	}
	if (!state || !(state->was_busy || state->has_switched)) {
		strbuf__addf(out, "    CPU %2u idle entire time window\n", cpu);
		return;
	}
	idle = state->idle + last_rest(summary, timeline, cpu);
	strbuf__addf(out, "    CPU %2u idle for", cpu);
	add_milliseconds(out, idle, 10);
	strbuf__addf(out, "  msec  (%6.2f%%)\n", span ? 100.0 * (double)idle / (double)span : 0);
}

void summary__print_machine(const struct sched_summary *summary, const struct timeline *timeline,
			    const int_vec *cpus, struct strbuf *out)
{
	u64 span = time_within(&summary->window, summary->first_switch, summary->last_switch);
	u64 nr_tasks = 0, nr_switches = 0, run = 0;

	strbuf__add_str(out, "\nIdle stats:\n");
	for (u32 cpu = 0; cpu < timeline->nr_cpus; cpu++) {
		if (!cpus->len || int_vec__contains(cpus, (int)cpu))
			add_idle_time(out, summary, timeline, cpu, span);
	}
	for (task_id id = 0; id < summary->tasks.len; id++) {
		const struct task_summary *task = &summary->tasks.items[id];

		nr_switches += task->nr_stays;
		if (task->nr_stays && !task__is_idle(tasks__at(&timeline->tasks, id))) {
			nr_tasks++;
			run += task->run;
		}
	}
	strbuf__addf(out, "\n    Total number of unique tasks: %llu\n", nr_tasks);
	strbuf__addf(out, "Total number of context switches: %llu\n", nr_switches);
	strbuf__add_str(out, "           Total run time (msec):");
	add_milliseconds(out, run, 6);
	strbuf__add_str(out, " \n    Total scheduling time (msec):");
	add_milliseconds(out, span, 6);
	strbuf__addf(out, "  (x %u)\n", timeline->nr_cpus);
}

void summary__free(struct sched_summary *summary)
{
	vec_free(&summary->tasks);
	vec_free(&summary->cpus);
}
