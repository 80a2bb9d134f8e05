#include "analysis/sched/latency.h"

#include "analysis/sched/delay-histogram.h"
#include "analysis/sched/timeline.h"
#include "analysis/sched/times.h"
#include "base/suggest.h"
#include "base/text.h"

#define NAME_WIDTH 24
#define TABLE_WIDTH 139

enum latency_key {
	KEY_AVERAGE,
	KEY_LONGEST,
	KEY_SWITCHES,
	KEY_RUNTIME,
	KEY_PID,
	NR_KEYS
};

static const char *const key_names[NR_KEYS] = { "avg", "max", "switch", "runtime", "pid" };

/* A task, or all the tasks of one name. */
struct latency_row {
	const char *name;
	s32 tid;
	u32 nr_tasks;
	u64 runtime;	 /* as the kernel accounts it */
	u64 time_on_cpu; /* from switch to switch */
	u64 nr_switches; /* to the task */
	u64 nr_delays;	 /* those of them whose delay is known */
	u64 total_delay;
	u64 longest_from, longest_to;
};

typedef VEC(struct latency_row) latency_rows;

struct latency {
	struct timeline timeline;
	const struct latency_options *options;
	struct time_range window;
	latency_rows by_task;
	struct delay_histogram histogram;
};

struct error *option_latency_sort(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int_vec *keys = target;

	keys->len = 0;
	text_split(argument, ", ", &names);
	vec_for_each(name, &names) {
		struct suggestion nearest = { .typed = *name };
		int key = 0;

		for (; key < NR_KEYS && !str_equal(*name, key_names[key]); key++)
			suggestion__offer(&nearest, key_names[key]);
		if (key == NR_KEYS)
			return suggestion__error(&nearest, "sort key",
						 "give avg, max, switch, runtime or pid");
		vec_push(keys, key);
	}
	return NULL;
}

struct error *option_histogram_mode(void *target, const char *argument)
{
	struct latency_options *options = target;

	if (!str_is_among(argument, "log linear"))
		return error__new("'%s' is neither log nor linear", argument);
	options->histogram = true;
	options->linear_histogram = str_equal(argument, "linear");
	return NULL;
}

static u64 longest_delay(const struct latency_row *row)
{
	return row->longest_to - row->longest_from;
}

static u64 average_delay(const struct latency_row *row)
{
	return row->nr_delays ? row->total_delay / row->nr_delays : 0;
}

static void offer_longest(struct latency_row *row, u64 from, u64 to)
{
	if (elapsed(from, to) > longest_delay(row)) {
		row->longest_from = from;
		row->longest_to = to;
	}
}

static void count_arrival(struct latency_row *row, const struct stay *stay)
{
	row->nr_switches++;
	if (stay->ready_at == TIME_UNKNOWN)
		return;
	row->nr_delays++;
	row->total_delay += elapsed(stay->ready_at, stay->arrived_at);
	offer_longest(row, stay->ready_at, stay->arrived_at);
}

static void visit(struct timeline *timeline, const struct sched_event *event,
		  const struct handover *handover)
{
	struct latency *latency = container_of(timeline, struct latency, timeline);
	const int_vec *cpus = &latency->options->cpus;
	bool is_in_window =
		event->time >= latency->window.first && event->time <= latency->window.last;
	const struct stay *begun = &handover->begun;
	struct latency_row *rows;
	u16 cpu = event->cpu;
	u64 run;

	if (event->kind != SCHED_SWITCH && event->kind != SCHED_RUNTIME)
		return;
	/* One CPU may account for what runs on another. */
	if (event->kind == SCHED_RUNTIME &&
	    timeline->history.tasks.items[event->subject].is_running)
		cpu = timeline->history.tasks.items[event->subject].cpu;
	if (cpus->len && !int_vec__contains(cpus, cpu))
		return;
	vec_extend_to(&latency->by_task, timeline->tasks.all.len, 0);
	rows = latency->by_task.items;
	if (event->kind == SCHED_RUNTIME) {
		/* It accounts for the time just before it. */
		run = event->runtime;
		if (latency->options->time)
			run = time_within(&latency->window,
					  MAX(event->time - MIN(event->time, run), 1), event->time);
		rows[event->subject].nr_tasks |= is_in_window || run;
		rows[event->subject].runtime += run;
		return;
	}
	run = time_within(&latency->window, handover->ended.arrived_at, event->time);
	rows[event->current].nr_tasks |= is_in_window || run;
	rows[event->current].time_on_cpu += run;
	if (!is_in_window)
		return;
	rows[event->subject].nr_tasks = 1;
	count_arrival(&rows[event->subject], begun);
	if (latency->options->histogram && begun->ready_at != TIME_UNKNOWN &&
	    !task__is_idle(tasks__at(&timeline->tasks, event->subject)))
		delay_histogram__add(&latency->histogram,
				     elapsed(begun->ready_at, begun->arrived_at));
}

static void merge_row(struct latency_row *sum, const struct latency_row *row)
{
	sum->tid = MAX(sum->tid, row->tid);
	sum->nr_tasks += row->nr_tasks;
	sum->runtime += row->runtime;
	sum->nr_switches += row->nr_switches;
	sum->nr_delays += row->nr_delays;
	sum->total_delay += row->total_delay;
	offer_longest(sum, row->longest_from, row->longest_to);
}

static void collect_rows(const struct latency *latency, latency_rows *rows)
{
	const struct task_table *tasks = &latency->timeline.tasks;
	autovec u32_vec row_of_name = { 0 };

	vec_extend_to(&row_of_name, intern__count(&tasks->labels), 0xff);
	for (task_id id = 0; id < latency->by_task.len; id++) {
		const struct task *task = tasks__at(tasks, id);
		struct latency_row row = latency->by_task.items[id];

		if (!row.nr_tasks || task__is_idle(task))
			continue;
		row.name = tasks__text(tasks, task->name);
		row.tid = task->tid;
		/* Before Linux 6.8 the kernel reports none for real-time tasks. */
		row.runtime = row.runtime ? row.runtime : row.time_on_cpu;
		if (latency->options->by_thread || row_of_name.items[task->name] == NO_ID) {
			row_of_name.items[task->name] = (u32)rows->len;
			vec_push(rows, row);
		} else {
			merge_row(&rows->items[row_of_name.items[task->name]], &row);
		}
	}
}

static u64 key_of(const struct latency_row *row, enum latency_key key)
{
	const u64 values[NR_KEYS] = { average_delay(row), longest_delay(row), row->nr_switches,
				      row->runtime, (u32)row->tid };

	return values[key];
}

/* The largest first. */
static int compare_rows(const void *left, const void *right, void *context)
{
	const struct latency_options *options = context;
	const int_vec *keys = &options->sort_keys;
	const struct latency_row *a = left, *b = right;

	for (size_t i = 0; i < (keys->len ? keys->len : KEY_PID); i++) {
		enum latency_key key = keys->len ? (size_t)keys->items[i] : i;

		if (key_of(a, key) != key_of(b, key))
			return COMPARE(key_of(b, key), key_of(a, key));
	}
	return options->by_thread ? COMPARE(b->tid, a->tid) : strcmp(b->name, a->name);
}

static double in_milliseconds(u64 nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_MSEC;
}

static void add_rule(struct strbuf *out, size_t length)
{
	strbuf__add_char(out, ' ');
	strbuf__fill(out, '-', length);
	strbuf__add_char(out, '\n');
}

static void add_row(struct strbuf *out, const struct latency_row *row)
{
	size_t start = out->len;

	if (row->nr_tasks > 1)
		strbuf__addf(out, "  %s:(%u) ", row->name, row->nr_tasks);
	else
		strbuf__addf(out, "  %s:%d ", row->name, row->tid);
	strbuf__pad(out, start, NAME_WIDTH);
	strbuf__addf(out, "|%11.3f ms |%9llu | avg:%8.3f ms | max:%8.3f ms | max start: ",
		     in_milliseconds(row->runtime), row->nr_switches,
		     in_milliseconds(average_delay(row)), in_milliseconds(longest_delay(row)));
	add_seconds(out, row->longest_from, 12);
	strbuf__add_str(out, " s | max end: ");
	add_seconds(out, row->longest_to, 12);
	strbuf__add_str(out, " s\n");
}

static void add_losses(struct strbuf *out, const struct session_totals *totals)
{
	u64 lost = MAX(totals->lost_in_rings, totals->lost_samples);
	u64 all = lost + totals->records[PERF_RECORD_SAMPLE];

	if (lost)
		strbuf__addf(out, "  INFO: %.3f%% lost events (%llu out of %llu, in %llu chunks)\n",
			     100.0 * (double)lost / (double)all, lost, all,
			     MAX(totals->records[PERF_RECORD_LOST], 1));
}

static void print_table(const struct latency *latency, struct output *out)
{
	autovec latency_rows rows = { 0 };
	struct latency_row total = { 0 };
	struct strbuf *text = &out->text;

	collect_rows(latency, &rows);
	if (rows.len)
		qsort_r(rows.items, rows.len, sizeof(*rows.items), compare_rows,
			(void *)latency->options);
	strbuf__add_char(text, '\n');
	add_rule(text, TABLE_WIDTH);
	strbuf__add_str(text,
			"  Task                  |   Runtime ms  | Switches | Avg delay ms    | "
			"Max delay ms    | Max delay start           | "
			"Max delay end          |\n");
	add_rule(text, TABLE_WIDTH);
	vec_for_each(row, &rows) {
		if (!row->nr_switches && !row->runtime)
			continue;
		add_row(text, row);
		merge_row(&total, row);
		output__relieve(out);
	}
	add_rule(text, 113);
	strbuf__addf(text, "  TOTAL:                |%11.3f ms |%9llu |\n",
		     in_milliseconds(total.runtime), total.nr_switches);
	add_rule(text, 51);
	add_losses(text, &latency->timeline.session->totals);
	strbuf__add_char(text, '\n');
	if (latency->options->histogram)
		delay_histogram__print(&latency->histogram, text);
}

struct error *latency__print(struct session *session, const struct latency_options *options,
			     struct output *out)
{
	struct latency latency = { .timeline.visit = visit,
				   .options = options,
				   .histogram.is_linear = options->linear_histogram };
	struct error *error =
		timeline__open(&latency.timeline, session, &options->cpus) ?:
			timeline__choose_window(&latency.timeline, options->time, &latency.window) ?:
			timeline__run(&latency.timeline);

	if (!error)
		print_table(&latency, out);
	timeline__free(&latency.timeline);
	vec_free(&latency.by_task);
	return error;
}
