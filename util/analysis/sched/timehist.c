#include "analysis/sched/timehist.h"

#include "analysis/sched/summary.h"
#include "analysis/sched/times.h"
#include "base/text.h"

#define TIME_WIDTH 15
#define DURATION_WIDTH 10
#define DURATIONS_WIDTH (3 * (DURATION_WIDTH + 1))

struct timehist {
	struct timeline timeline;
	const struct timehist_options *options;
	const struct sample_filter *filter;
	struct output *out;
	struct sched_summary summary;
	u32 visual_width;
	size_t label_width; /* grows to the longest so far */
	bool hid_a_task;
	str_vec text_of_stack; /* NULL until it is needed */
};

static void add_heading(struct timehist *hist)
{
	static const char *const lines[][7] = {
		{ "time", "cpu", "task name", "wait time", "sch delay", "run time", "state" },
		{ "", "", "[tid/pid]", "(msec)", "(msec)", "(msec)", "" },
		{ "---------------", "------", "------------------------------", "---------",
		  "---------", "---------", "-----" },
	};
	struct strbuf *out = &hist->out->text;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		const char *const *cells = lines[i];

		strbuf__addf(out, "%*s %6s ", TIME_WIDTH, cells[0], cells[1]);
		if (hist->options->cpu_visual) {
			strbuf__add_char(out, ' ');
			for (u32 cpu = 0; cpu < hist->visual_width; cpu++)
				strbuf__add_char(out,
						 (i ? " -"[i - 1] : "0123456789abcdef"[cpu % 16]));
			strbuf__add_char(out, ' ');
		}
		strbuf__addf(out, " %-*s  %9s  %9s  %9s", LABEL_WIDTH, cells[2], cells[3], cells[4],
			     cells[5]);
		if (hist->options->state)
			strbuf__addf(out, "  %5s", cells[6]);
		strbuf__add_char(out, '\n');
	}
}

static const char *widen_for(struct timehist *hist, label_id label)
{
	const struct task_table *tasks = &hist->timeline.tasks;

	hist->label_width = MAX(hist->label_width, intern__size(&tasks->labels, label));
	return tasks__text(tasks, label);
}

static void add_left(struct timehist *hist, const char *prefix, const char *text)
{
	struct strbuf *out = &hist->out->text;
	size_t start = out->len;

	strbuf__add_str(out, prefix);
	strbuf__add_str(out, text);
	strbuf__pad(out, start, hist->label_width);
}

/* The time, the CPU, the @mark in its column, and the task. */
static void begin_line(struct timehist *hist, const struct sched_event *event, char mark)
{
	struct strbuf *out = &hist->out->text;

	add_seconds(out, MIN(event->time, hist->summary.window.last), TIME_WIDTH);
	strbuf__add_str(out, " [");
	strbuf__add_decimal(out, event->cpu, 4, '0');
	strbuf__add_str(out, "] ");
	if (hist->options->cpu_visual) {
		size_t margin = mark == 'm' ? 2 : 1;
		size_t width = MAX(hist->visual_width, event->cpu + 1U) + 2 * margin;

		strbuf__fill(out, ' ', width);
		out->data[out->len - width + margin + event->cpu] = mark;
	}
	strbuf__add_char(out, ' ');
	add_left(hist, "", mark == 'i' ? "<idle>" : widen_for(hist, event->current_label));
}

static void end_line(struct timehist *hist)
{
	strbuf__add_char(&hist->out->text, '\n');
	hist->timeline.session->stop = !output__relieve(hist->out);
}

static char *format_stack(const struct timeline *timeline, u32 stack)
{
	const frame_id *frames = intern__bytes(&timeline->stacks, stack);
	STRBUF(text);

	for (size_t i = 0; i < intern__size(&timeline->stacks, stack) / sizeof(*frames); i++) {
		const struct symbol *symbol =
			resolver__at(session__resolver(timeline->session), frames[i])->symbol;
		const char *name = symbol ? symbol->name : "[unknown]";

		if (!str_is_among(name, "schedule __schedule preempt_schedule"))
			strbuf__addf(&text, "%s %s%s", text.len ? " <-" : "", name,
				     symbol && symbol->inlined ? " (inlined)" : "");
	}
	return strbuf__detach(&text);
}

static const char *stack_text(struct timehist *hist, u32 stack)
{
	vec_extend_to(&hist->text_of_stack, stack + 1UL, 0);
	if (!hist->text_of_stack.items[stack])
		hist->text_of_stack.items[stack] = format_stack(&hist->timeline, stack);
	return hist->text_of_stack.items[stack];
}

static void print_stay(struct timehist *hist, const struct sched_event *event,
		       const struct stay_times *times)
{
	const struct task_table *tasks = &hist->timeline.tasks;
	bool is_idle = task__is_idle(tasks__at(tasks, event->current));
	struct strbuf *out = &hist->out->text;

	begin_line(hist, event, is_idle ? 'i' : 's');
	add_milliseconds(out, times->wait, DURATION_WIDTH);
	add_milliseconds(out, times->delay, DURATION_WIDTH);
	add_milliseconds(out, times->run, DURATION_WIDTH);
	strbuf__add_char(out, ' ');
	if (hist->options->state) {
		strbuf__add_right(out, is_idle ? "I" : &event->state, 1, 6);
		strbuf__add_char(out, ' ');
	}
	if (hist->options->next) {
		strbuf__add_char(out, ' ');
		add_left(hist, "next: ", tasks__text(tasks, event->subject_label));
	} else if (hist->options->wakeups) {
		strbuf__fill(out, ' ', hist->label_width + 2);
	}
	if (event->stack != NO_ID) {
		strbuf__add_str(out, "  ");
		strbuf__add_str(out, stack_text(hist, event->stack));
	}
	end_line(hist);
}

static bool takes_task(struct timehist *hist, task_id id)
{
	const struct task *task = tasks__at(&hist->timeline.tasks, id);
	bool taken = filter__takes_task(hist->filter, task->pid, task->tid);

	hist->hid_a_task |= !taken;
	return taken;
}

static void take_switch(struct timehist *hist, const struct sched_event *event,
			const struct stay *stay)
{
	const struct time_range *window = &hist->summary.window;
	struct stay_times times = {
		.wait = elapsed(stay->left_at, stay->arrived_at),
		.delay = stay->was_woken ? elapsed(stay->ready_at, stay->arrived_at) : 0,
		.run = time_within(window, stay->arrived_at, event->time),
		.run_is_known = stay->arrived_at != TIME_UNKNOWN,
		.waited_as = stay->left_as,
	};

	if (event->time < window->first ||
	    (times.run_is_known ? stay->arrived_at : event->time) > window->last ||
	    !takes_task(hist, event->current))
		return;
	summary__add_stay(&hist->summary, event->current, &times);
	if (!hist->options->only_summary)
		print_stay(hist, event, &times);
}

/* A wakeup or a migration, which is shown for the sake of either task. */
static void take_action(struct timehist *hist, const struct sched_event *event)
{
	const struct timehist_options *options = hist->options;
	bool is_migration = event->kind == SCHED_MIGRATION;
	struct strbuf *out = &hist->out->text;

	if (event->time < hist->summary.window.first || event->time > hist->summary.window.last)
		return;
	if (is_migration)
		summary__add_migration(&hist->summary, event->subject);
	if (options->only_summary || !(is_migration ? options->migrations : options->wakeups) ||
	    !(takes_task(hist, event->current) || takes_task(hist, event->subject)))
		return;
	begin_line(hist, event, is_migration ? 'm' : ' ');
	strbuf__fill(out, ' ', DURATIONS_WIDTH + 2);
	strbuf__add_str(out, is_migration ? "migrated: " : "awakened: ");
	strbuf__add_str(out, widen_for(hist, event->subject_label));
	if (is_migration)
		strbuf__addf(out, " cpu %u => %u", event->from_cpu, event->to_cpu);
	end_line(hist);
}

static void visit(struct timeline *timeline, const struct sched_event *event,
		  const struct handover *handover)
{
	struct timehist *hist = container_of(timeline, struct timehist, timeline);
	const int_vec *cpus = &hist->options->cpus;

	summary__observe(&hist->summary, timeline, event, handover);
	if (event->kind == SCHED_LOSS) {
		add_seconds(&hist->out->text, event->time, TIME_WIDTH);
		strbuf__addf(&hist->out->text, " lost %llu events on cpu %u", event->nr_lost,
			     event->cpu);
		end_line(hist);
	} else if (cpus->len && !int_vec__contains(cpus, event->cpu)) {
		return;
	} else if (event->kind == SCHED_SWITCH) {
		take_switch(hist, event, &handover->ended);
	} else if (event->kind == SCHED_WAKEUP || event->kind == SCHED_MIGRATION) {
		take_action(hist, event);
	}
}

static struct error *run(struct timehist *hist, struct session *session)
{
	const struct timehist_options *options = hist->options;
	struct timeline *timeline = &hist->timeline;

	TRY(timeline__open(timeline, session, &options->cpus));
	TRY(timeline__choose_window(timeline, options->time, &hist->summary.window));
	hist->visual_width = timeline->nr_cpus + 1;
	if (!options->only_summary)
		add_heading(hist);
	TRY(timeline__run(timeline));
	if (!options->only_summary && !options->with_summary)
		return NULL;
	summary__print_tasks(&hist->summary, timeline, options->state, hist->out);
	if (!hist->hid_a_task)
		summary__print_machine(&hist->summary, timeline, &options->cpus, &hist->out->text);
	return NULL;
}

struct error *timehist__print(struct session *session, const struct timehist_options *options,
			      struct output *out)
{
	struct timehist hist = {
		.timeline = { .visit = visit,
			      .names_next_as_kernel = true,
			      .wants_stacks = options->stacks && !options->only_summary,
			      .prints_as_it_goes = !options->only_summary },
		.options = options,
		.filter = &session->options->filter,
		.out = out,
		.label_width = LABEL_WIDTH,
	};
	struct error *error = run(&hist, session);

	timeline__free(&hist.timeline);
	summary__free(&hist.summary);
	str_vec__free(&hist.text_of_stack);
	return error;
}
