#include "analysis/sched/map.h"

#include "analysis/sched/timeline.h"
#include "analysis/sched/times.h"
#include "base/log.h"
#include "base/text.h"

#define CELL_WIDTH 3
#define TIME_WIDTH 14
#define TASK_COLOR "\033[34m"
#define CPU_COLOR "\033[41m"
#define NO_COLOR "\033[m"

struct mapped_task {
	char symbol[10]; /* empty until it is first shown */
	label_id label;	 /* as the legend last gave it */
	bool is_chosen;
};

struct sched_map {
	struct timeline timeline;
	const struct map_options *options;
	struct output *out;
	VEC(struct mapped_task) tasks; /* by task_id */
	int_vec columns;	       /* their CPUs */
	u32 nr_symbols;
	bool has_explained_idle, has_lines;
};

/* A0 to Z0, A1 to Z9, Aa to Zz, A10 and so on: no two tasks share one. */
static void give_symbol(struct mapped_task *task, u32 number)
{
	static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
	const u32 nr_letters = 26, base = sizeof(digits) - 1;
	size_t last = 1;
	u32 rest = number / nr_letters;

	for (u32 higher = rest / base; higher; higher /= base)
		last++;
	task->symbol[0] = (char)('A' + number % nr_letters);
	for (; last; last--, rest /= base)
		task->symbol[last] = digits[rest % base];
}

/* To be freed. A label is the name and then the ids in brackets. */
static char *name_in(const struct sched_map *map, label_id label)
{
	const char *text = tasks__text(&map->timeline.tasks, label), *ids = strrchr(text, '[');

	return xstrndup(text, ids ? (size_t)(ids - text) : strlen(text));
}

static bool chooses(const struct sched_map *map, label_id label)
{
	const struct map_options *options = map->options;
	autofree char *name = options->task_names.len ? name_in(map, label) : NULL;

	vec_for_each(wanted, &options->task_names) {
		if (options->fuzzy_names ? strstr(name, *wanted) != NULL : str_equal(name, *wanted))
			return true;
	}
	return !name;
}

static const char *symbol_of(const struct sched_map *map, task_id id)
{
	const struct mapped_task *task = &map->tasks.items[id];

	if (task__is_idle(tasks__at(&map->timeline.tasks, id)))
		return ".";
	return task->is_chosen ? task->symbol : "-";
}

static void add_cell(struct sched_map *map, const struct sched_event *event, u32 cpu)
{
	const struct sched_history *history = &map->timeline.history;
	struct strbuf *out = &map->out->text;
	const char *color = NULL, *symbol = "";
	size_t start;

	if (cpu < history->cpus.len && history->cpus.items[cpu].has_switched) {
		task_id id = history->cpus.items[cpu].running;
		bool is_known = cpu == event->cpu ||
				sched_history__running_since(history, cpu) != TIME_UNKNOWN;

		symbol = is_known ? symbol_of(map, id) : "?";
		if (is_known && int_vec__contains(&map->options->colored_tids,
						  tasks__at(&map->timeline.tasks, id)->tid))
			color = TASK_COLOR;
	}
	if (map->out->color && int_vec__contains(&map->options->colored_cpus, (int)cpu))
		strbuf__addf(out, CPU_COLOR "%c" NO_COLOR, cpu == event->cpu ? '*' : ' ');
	else
		strbuf__add_char(out, cpu == event->cpu ? '*' : ' ');
	if (map->out->color && color)
		strbuf__add_str(out, color);
	start = out->len;
	strbuf__add_str(out, symbol);
	strbuf__pad(out, start, CELL_WIDTH);
	if (map->out->color && color)
		strbuf__add_str(out, NO_COLOR);
}

static bool shows_cpu(const struct sched_map *map, u32 cpu)
{
	return !map->options->cpus.len || int_vec__contains(&map->options->cpus, (int)cpu);
}

/* Returns whether a compact map has gained a column. */
static bool make_room_for(struct sched_map *map, u32 cpu)
{
	int_vec *columns = &map->columns;

	if (!map->options->compact) {
		for (u32 next = columns->len ? (u32)vec_last(columns) + 1 : 0; next <= cpu;
		     next++) {
			if (shows_cpu(map, next))
				vec_push(columns, (int)next);
		}
		return false;
	}
	vec_for_each(known, columns) {
		if ((u32)*known == cpu)
			return false;
	}
	vec_push(columns, (int)cpu);
	return true;
}

/* Says what the incoming task's symbol stands for, if that is new. */
static void add_legend(struct sched_map *map, const struct sched_event *event)
{
	const struct task *task = tasks__at(&map->timeline.tasks, event->subject);
	struct mapped_task *mapped = &map->tasks.items[event->subject];
	autofree char *name = NULL;

	if (!mapped->is_chosen ||
	    (task__is_idle(task) ? map->has_explained_idle : mapped->label == event->subject_label))
		return;
	map->has_explained_idle |= task__is_idle(task);
	mapped->label = event->subject_label;
	name = name_in(map, mapped->label);
	strbuf__addf(&map->out->text, "%-2s => %s:%d", symbol_of(map, event->subject), name,
		     task->tid);
}

static void take_switch(struct sched_map *map, const struct sched_event *event)
{
	const struct task_table *tasks = &map->timeline.tasks;
	struct strbuf *out = &map->out->text;
	struct mapped_task *incoming;
	bool is_new_column;

	vec_extend_to(&map->tasks, tasks->all.len, 0);
	incoming = &map->tasks.items[event->subject];
	incoming->is_chosen = chooses(map, event->subject_label);
	if (!incoming->is_chosen && !map->tasks.items[event->current].is_chosen &&
	    !chooses(map, event->current_label))
		return;
	if (incoming->is_chosen && !incoming->symbol[0] &&
	    !task__is_idle(tasks__at(tasks, event->subject))) {
		give_symbol(incoming, map->nr_symbols++);
		incoming->label = NO_ID;
	}
	is_new_column = make_room_for(map, event->cpu);
	strbuf__add_str(out, "  ");
	vec_for_each(cpu, &map->columns)
		add_cell(map, event, (u32)*cpu);
	add_seconds(out, event->time, TIME_WIDTH);
	strbuf__add_str(out, " secs ");
	add_legend(map, event);
	if (is_new_column)
		strbuf__addf(out, " (CPU %u)", event->cpu);
	strbuf__add_char(out, '\n');
	map->has_lines = true;
}

static void visit(struct timeline *timeline, const struct sched_event *event,
		  const struct handover *handover)
{
	struct sched_map *map = container_of(timeline, struct sched_map, timeline);

	if (!shows_cpu(map, event->cpu))
		return;
	if (event->kind == SCHED_SWITCH)
		take_switch(map, event);
	else if (event->kind == SCHED_LOSS)
		strbuf__addf(&map->out->text, "  lost %llu events on cpu %u\n", event->nr_lost,
			     event->cpu);
	timeline->session->stop = !output__relieve(map->out);
}

struct error *sched_map__print(struct session *session, const struct map_options *options,
			       struct output *out)
{
	struct sched_map map = {
		.timeline = { .visit = visit, .prints_as_it_goes = true },
		.options = options,
		.out = out,
	};
	struct error *error = timeline__open(&map.timeline, session, &options->cpus);

	if (!error && !options->compact && map.timeline.nr_cpus)
		make_room_for(&map, map.timeline.nr_cpus - 1);
	if (!error)
		error = timeline__run(&map.timeline);
	if (!error && options->task_names.len && !map.has_lines)
		log_warning("no task of such a name ran%s",
			    options->fuzzy_names ? "" : "; --fuzzy-name matches a part of a name");
	timeline__free(&map.timeline);
	vec_free(&map.tasks);
	vec_free(&map.columns);
	return error;
}

void map_options__free(struct map_options *options)
{
	vec_free(&options->cpus);
	vec_free(&options->colored_cpus);
	vec_free(&options->colored_tids);
	str_vec__free(&options->task_names);
}
