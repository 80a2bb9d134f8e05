#include "cmd/top/live.h"

#include <errno.h>
#include <signal.h>

#include "analysis/hist/settings.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "cmd/record/host-features.h"
#include "cmd/record/preamble.h"
#include "cmd/record/sampling.h"
#include "cmd/top/heading.h"
#include "format/data/tracing-data.h"
#include "model/machine/jit.h"

#define EIGHTHS_KEPT 7 /* at each refresh, as upstream has it */
#define SHORTEST_DELAY_NS (50 * NSEC_PER_MSEC)
#define LONGEST_DELAY_NS (NSEC_PER_SEC * 24 * 60 * 60)
/* The machine is cleaned when it has doubled in size, and grown by this much besides. */
#define GROWTH_NOT_WORTH_CLEANING 2048
#define SAMPLES_TO_CHECK_STACKS 200
#define RESCAN_INTERVAL_NS (5 * NSEC_PER_SEC)
#define ROUND_MS 40
#define MOST_WAITING_BYTES (64UL << 20)

struct error *option_refresh_delay(void *delay_ns, const char *argument)
{
	/* parse_seconds() wants a digit before the point. */
	autofree char *text = xasprintf("%s%s", *text_skip_space(argument) == '.' ? "0" : "",
					text_skip_space(argument));
	u64 delay;

	if (!parse_seconds(text, &delay) || delay < SHORTEST_DELAY_NS || delay > LONGEST_DELAY_NS)
		return error__new("'%s' is not a number of seconds from 0.05 to 86400", argument);
	*(u64 *)delay_ns = delay;
	return NULL;
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct live *live = container_of(tool, struct live, tool);

	live->current.samples++;
	live->current.in_kernel += event->sample.cpumode == PERF_RECORD_MISC_KERNEL;
	live->current.exact += !!(event->sample.misc & PERF_RECORD_MISC_EXACT_IP);
	history__add(&live->history, session, event);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct live *live = container_of(tool, struct live, tool);
	struct loss loss;

	if (loss__decode(event->record, &loss)) {
		*(loss.is_ours ? &live->current.dropped : &live->current.lost) += loss.count;
		live->has_missed_records = true;
	} else if (event->record->type == PERF_RECORD_THROTTLE && !live->was_throttled) {
		live->was_throttled = true;
		log_warning(
			"the kernel paused sampling, so the profile undercounts; use a lower -F");
	}
}

static void read_proc(struct live *live, const int_vec *offspring)
{
	const struct record_options *options = &live->options->record;
	struct buffer_source found;
	const struct map *kernel;
	STRBUF(records);

	preamble__synthesize(
		options,
		(struct synthesizer){ .out = &records,
				      .layout = &evlist__at(&options->evlist, 0)->layout },
		offspring);
	found = buffer_source__over(&records);
	session__feed(&live->session, &live->tool, &found.source);
	kernel = live->session.machine.host.image;
	/* As upstream's top names it. */
	if (kernel)
		kernel->dso->short_name = "[kernel]";
}

/* The records that were missed may have told of mappings and exits. */
static void rescan(struct live *live)
{
	struct thread_table *threads = &live->session.machine.threads;
	autovec int_vec running = { 0 };
	autovec int_vec gone = { 0 };

	vec_for_each(slot, &threads->slots) {
		const struct thread *thread = *slot;

		if (!thread || thread->tid <= 0 || thread->exit_number)
			continue;
		if (kill(thread->tid, 0) && errno == ESRCH)
			vec_push(&gone, thread->tid);
		else
			vec_push(&running, thread->pid);
	}
	vec_for_each(tid, &gone)
		threads__exit(threads, *tid);
	read_proc(live, &running);
	live->has_missed_records = false;
	live->next_rescan_ns = monotonic_ns() + RESCAN_INTERVAL_NS;
}

static struct error *check_events(const struct evlist *evlist)
{
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.write_backward || !evsel__samples(evsel, PERF_SAMPLE_TIME))
			return error__new("%s: top cannot use the terms 'overwrite' and 'time=0'",
					  evsel__name(evsel));
	}
	return NULL;
}

static struct error *open_stream(struct live_stream *stream, struct record_options *options)
{
	TRY(sampling__open(options, 0, &stream->counters, &stream->rings,
			   &(struct buffer_plan){ 0 }));
	TRY(live_stream__start(stream, (struct live_stream_setup){ options->tracker, ROUND_MS,
								   MOST_WAITING_BYTES,
								   options->realtime_priority }));
	TRY(counters__enable_event(&stream->counters, options->tracker, true));
	return counters__enable(&stream->counters, true);
}

static struct error *open_session(struct live *live)
{
	struct evlist *evlist = &live->options->record.evlist;
	__cleanup(features__free) struct feature_set features = { 0 };

	features__describe_host(&features);
	evlist__for_each(evsel, evlist) {
		if (evsel->tracepoint && !features.present[FEATURE_TRACING_DATA])
			TRY(tracing_data__collect(
				evlist, features__begin(&features, FEATURE_TRACING_DATA)));
	}
	session__open_live(&live->session, &live->options->session, evlist, &features);
	return NULL;
}

struct error *live__start(struct live *live, struct top_options *options)
{
	*live = (struct live){
		.options = options,
		.tool = { .sample = take_sample, .record = take_record, .wants_symbols = true },
	};
	TRY(heading__describe_target(&live->target_text, &options->record.target));
	options->record.sample.cpu = true;
	/* The same copies, without the data mappings that only other readers of a file need. */
	if (options->record.call_graph.mode == CALL_GRAPH_DWARF)
		options->record.call_graph.mode = CALL_GRAPH_AUTO;
	TRY(record_options__configure_events(&options->record));
	TRY(check_events(&options->record.evlist));
	/* Before /proc is read, so that no mapping falls between the two. */
	TRY(open_stream(&live->stream, &options->record));
	live->interval_start_ns = monotonic_ns();
	TRY(open_session(live));
	read_proc(live, NULL);
	return hist_options__adapt(&options->hist, &live->session, TRISTATE_NO);
}

static bool has_outgrown(const struct live *live, size_t earlier_size)
{
	return machine__size(&live->session.machine) > 2 * earlier_size + GROWTH_NOT_WORTH_CLEANING;
}

static void sweep(struct live *live)
{
	session__sweep(&live->session, &live->history.spaces);
	live->size_after_sweep = machine__size(&live->session.machine);
}

void live__poll(struct live *live)
{
	if (live->ended)
		return;
	live_stream__take(&live->stream);
	/* A JIT lists code before it runs it, so this covers the samples that were just taken. */
	machine__reread_jitdumps(&live->session.machine);
	session__feed(&live->session, &live->tool, &live->stream.source);
	if (live->has_missed_records && monotonic_ns() >= live->next_rescan_ns)
		rescan(live);
	/* A view that is frozen builds nothing, but records keep coming. */
	if (has_outgrown(live, live->size_after_sweep))
		sweep(live);
	if (live->stream.has_ended) {
		live__end_interval(live);
		live->ended = true;
	}
}

u64 live__interval_age(const struct live *live)
{
	return monotonic_ns() - live->interval_start_ns;
}

static void count_stack(void *session, const struct session_event *event, u64 samples)
{
	while (samples--)
		session__stack(session, event);
}

/* Once, as soon as there are samples enough to tell. */
static void check_stacks(struct live *live)
{
	struct session *session = &live->session;

	if (live->has_checked_stacks || session->totals.good_samples < SAMPLES_TO_CHECK_STACKS)
		return;
	live->has_checked_stacks = true;
	/* Building a view counts each distinct sample once. */
	vec_for_each(count, &session->stack_health.counts)
		count->samples = 0;
	history__replay(&live->history, session, count_stack, session);
	stack_health__warn(&session->stack_health, &session->machine);
}

void live__end_interval(struct live *live)
{
	if (live->ended)
		return;
	history__settle(&live->history, live->options->zero ? 0 : EIGHTHS_KEPT);
	live->latest = live->current;
	live->latest.length_ns = live__interval_age(live);
	live->interval_start_ns += live->latest.length_ns;
	live->total_lost += live->latest.lost;
	live->total_dropped += live->latest.dropped;
	live->current = (struct interval_counts){ 0 };
	check_stacks(live);
}

static void free_view(struct live_view *view)
{
	if (!view)
		return;
	hists__free(&view->hists);
	str_vec__free(&view->strings);
	free(view);
}

static void own_string(struct live_view *view, const char **text)
{
	if (!*text)
		return;
	vec_push(&view->strings, xstrdup(*text));
	*text = vec_last(&view->strings);
}

static struct error *prepare_view(struct live *live, struct live_view *view)
{
	static const char *const not_kept[] = {
		"time",	   "cgroup",	    "weight",	   "local_weight",	"transaction",
		"ins_lat", "local_ins_lat", "p_stage_cyc", "local_p_stage_cyc", "code_page_size",
	};

	own_string(view, &view->options.columns.sort);
	own_string(view, &view->options.zoom.comm);
	own_string(view, &view->options.zoom.dso);
	own_string(view, &view->options.zoom.symbol_part);
	TRY(hists__init(&view->hists, &live->session, &view->options));
	for (size_t i = 0; i < ARRAY_SIZE(not_kept); i++) {
		if (column_layout__has_key(&view->hists.layout, not_kept[i]))
			return error__remedy(
				error__new("top has nothing for the sort key '%s'", not_kept[i]),
				"use perf record and perf report");
	}
	return NULL;
}

struct replay {
	const struct top_options *options;
	const struct evsel *only;
	struct hists *hists;
};

static void add_if_wanted(void *context, const struct session_event *event, u64 samples)
{
	const struct replay *replay = context;
	u8 cpumode = event->sample.cpumode;

	if ((replay->only && event->evsel->leader != replay->only->leader) ||
	    (replay->options->hide_kernel && cpumode == PERF_RECORD_MISC_KERNEL) ||
	    (replay->options->hide_user && cpumode == PERF_RECORD_MISC_USER))
		return;
	hists__add_repeated(replay->hists, event, samples);
}

static void drop_rare_rows(struct hists *hists, u32 count_filter)
{
	vec_for_each(table, &hists->tables) {
		size_t kept = 0;

		vec_for_each(row, &table->rows) {
			if ((*row)->counts[0].values[METRIC_SAMPLES] > count_filter)
				table->rows.items[kept++] = *row;
		}
		table->rows.len = kept;
	}
}

static void log_sizes(const struct live *live)
{
	const struct machine *machine = &live->session.machine;

	log_debug(
		"holding %zu samples, %zu threads, %zu names, %zu maps, %zu binaries, %zu frames, "
		"%zu stacks, after %llu exits",
		live->history.counts.len, machine->threads.slots.len,
		machine->threads.name_of_comm.len, machine->maps.len + machine->spare_maps.len,
		machine->dsos.len, machine->frames.len, intern__count(&machine->stacks),
		machine->threads.nr_exits);
}

struct error *live__build(struct live *live, const struct hist_options *options,
			  const struct evsel *only, struct hists **hists)
{
	struct machine *machine = &live->session.machine;
	struct live_view *view = xcalloc(1, sizeof(*view));
	struct error *error;
	bool renews;

	view->options = *options;
	error = prepare_view(live, view);
	free_view(error ? view : live->view);
	if (error)
		return error;
	live->view = view;
	/* Frames are kept while they can be, since finding their names and lines takes time. */
	renews = has_outgrown(live, live->size_after_renewal) ||
		 machine__has_stale_jit_maps(machine);
	if (renews) {
		session__forget_frames(&live->session);
		sweep(live);
		machine__renew_jit_maps(machine);
	}
	history__replay(&live->history, &live->session, add_if_wanted,
			&(struct replay){ live->options, only, &view->hists });
	hists__finish(&view->hists);
	if (renews)
		live->size_after_renewal = live->size_after_sweep = machine__size(machine);
	if (live->options->count_filter)
		drop_rare_rows(&view->hists, live->options->count_filter);
	log_sizes(live);
	*hists = &view->hists;
	return NULL;
}

bool live__take_key(struct live *live, int key)
{
	struct top_options *options = live->options;
	bool *setting = key == 'K' ? &options->hide_kernel :
			key == 'U' ? &options->hide_user :
			key == 'z' ? &options->zero :
				     NULL;

	if (setting)
		*setting = !*setting;
	return setting != NULL;
}

void live__free(struct live *live)
{
	live_stream__close(&live->stream);
	free_view(steal(live->view));
	history__free(&live->history);
	session__close(&live->session);
	strbuf__free(&live->target_text);
}
