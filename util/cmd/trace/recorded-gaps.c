#include "cmd/trace/recorded-gaps.h"

#include "base/log.h"
#include "format/event/target.h"
#include "model/session/session.h"

struct gap_finder {
	struct tool tool;
	u64_vec latest; /* by CPU: the time of its last sample so far, or 0 */
	gap_list *gaps;
};

static bool is_cpu(s32 cpu)
{
	return cpu >= 0 && cpu < MOST_CPUS;
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct gap_finder *finder = container_of(tool, struct gap_finder, tool);

	if (!is_cpu(event->sample.cpu))
		return;
	vec_extend_to(&finder->latest, (size_t)event->sample.cpu + 1, 0);
	finder->latest.items[event->sample.cpu] = event->sample.time;
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct gap_finder *finder = container_of(tool, struct gap_finder, tool);
	s32 cpu = event->sample.cpu;
	u64 since = is_cpu(cpu) && (size_t)cpu < finder->latest.len ? finder->latest.items[cpu] : 0;

	if (event->record->type == PERF_RECORD_LOST)
		vec_push(finder->gaps, { since, event->sample.time ?: UINT64_MAX });
}

/* A ring that was full to the end had no room for its LOST record, and may be any CPU's. */
static void add_last_gap(struct gap_finder *finder)
{
	u64 since = UINT64_MAX;

	vec_for_each(time, &finder->latest)
		since = *time ? MIN(since, *time) : since;
	vec_push(finder->gaps, { since == UINT64_MAX ? 0 : since, UINT64_MAX });
}

static int by_start(const void *a, const void *b)
{
	return COMPARE(((const struct gap *)a)->since, ((const struct gap *)b)->since);
}

void recorded_gaps__find(const struct session_options *options, gap_list *gaps)
{
	struct gap_finder finder = {
		/* Each CPU's records are in order as they lie. */
		.tool = { .sample = take_sample,
			  .record = take_record,
			  .file_order = true,
			  .hide_progress = true,
			  .only_stack_warnings = true,
			  .no_stack_warnings = true },
		.gaps = gaps,
	};
	struct session session = { 0 };

	/* The pass that prints meets the same damage, and reports it. */
	log_set_verbosity(true, 0);
	error__free(session__open(&session, options, options->input) ?:
			    session__run(&session, &finder.tool));
	log_set_verbosity(options->quiet, options->verbose);
	if (session.totals.lost_samples > session.totals.lost_in_rings)
		add_last_gap(&finder);
	vec_sort(gaps, by_start);
	session__close(&session);
	vec_free(&finder.latest);
}
