#include "analysis/regress/verdict.h"

static void add_interval(struct json *json, const char *key, double low, double high)
{
	json__open(json, key, '[');
	json__double(json, NULL, low);
	json__double(json, NULL, high);
	json__close(json, ']');
}

static void add_change(struct json *json, const struct change *change)
{
	static const char *const findings[] = { [FINDING_SLOWER] = "slower",
						[FINDING_FASTER] = "faster",
						[FINDING_MOVED] = "moved",
						[FINDING_UNDECIDED] = "undecided",
						[FINDING_SAME] = "same" };

	json__string(json, "finding", findings[change->finding]);
	json__double(json, "before", change->before);
	json__double(json, "after", change->after);
	json__double(json, "change", change->estimate);
	add_interval(json, "interval", change->low, change->high);
	json__double(json, "change_percent", 100 * change->estimate / change->before);
	add_interval(json, "interval_percent", 100 * change->low / change->before,
		     100 * change->high / change->before);
}

static void add_grown_path(struct json *json, const struct runs *runs,
			   const struct function_change *row)
{
	size_t depth;
	const u32 *path = runs__path(runs, row->grown_path, &depth);

	json__open(json, "grown_path", '{');
	json__open(json, "calls", '[');
	while (depth--)
		json__string(json, NULL, runs__name(runs, path[depth]));
	json__close(json, ']');
	json__double(json, "before", row->path_before);
	json__double(json, "after", row->path_after);
	json__close(json, '}');
}

static void add_functions(struct json *json, const struct verdict *verdict)
{
	const struct runs *runs = verdict->runs;

	json__open(json, "functions", '[');
	vec_for_each(row, &verdict->functions) {
		json__open(json, NULL, '{');
		json__string(json, "name", runs__name(runs, row->function));
		json__string(json, "binary", runs__binary(runs, row->function));
		add_change(json, &row->change);
		if (row->change.finding == FINDING_MOVED)
			json__string(json, "moved_with", runs__name(runs, row->moved_with));
		if (row->grown_path != NO_ID)
			add_grown_path(json, runs, row);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_counters(struct json *json, const struct verdict *verdict)
{
	json__open(json, "counters", '[');
	vec_for_each(counter, &verdict->counters) {
		json__open(json, NULL, '{');
		json__string(json, "name", counter->name);
		json__string(json, "unit", counter->change.unit);
		add_change(json, &counter->change);
		json__bool(json, "decides",
			   &counter->change == verdict->wall ||
				   &counter->change == verdict->memory);
		json__close(json, '}');
	}
	json__close(json, ']');
}

const char *outcome__name(enum outcome outcome)
{
	static const char *const names[] = { [OUTCOME_NOT_SLOWER] = "not slower",
					     [OUTCOME_SLOWER] = "slower",
					     [OUTCOME_ERROR] = "failed",
					     [OUTCOME_CANNOT_TELL] = "cannot tell" };

	return names[outcome];
}

void verdict__add_json(const struct verdict *verdict, struct json *json)
{
	const struct runs *runs = verdict->runs;

	json__string(json, "verdict", outcome__name(verdict->outcome));
	json__string(json, "event", runs->event);
	if (runs->core_kinds)
		json__string(json, "core_kinds", runs->core_kinds);
	json__string(json, "unit", verdict->total.unit);
	json__double(json, "threshold_percent", 100 * verdict->criteria.threshold);
	json__u64(json, "old_runs", runs->sides[OLD].len);
	json__u64(json, "new_runs", runs->sides[NEW].len);
	json__bool(json, "paired", verdict->design.paired);
	json__bool(json, "together", verdict->design.together);
	json__bool(json, "took_turns", verdict->took_turns);
	json__bool(json, "sampling_noise_only", verdict__is_from_single_run(verdict));
	if (verdict->outcome == OUTCOME_CANNOT_TELL)
		json__u64(json, "runs_needed", verdict->runs_needed);
	if (verdict->doubt)
		json__string(json, "doubt", verdict->doubt);
	json__open(json, "total", '{');
	add_change(json, &verdict->total);
	json__close(json, '}');
	add_functions(json, verdict);
	add_counters(json, verdict);
	json__open(json, "warnings", '[');
	vec_for_each(warning, &runs->warnings)
		json__string(json, NULL, *warning);
	json__close(json, ']');
}
