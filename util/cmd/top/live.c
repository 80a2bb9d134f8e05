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
#include "format/data/tracing-data.h"
#include "model/machine/jit.h"
#include "model/machine/sweep.h"
#include "model/profile/merge.h"

#define EIGHTHS_KEPT 7 /* at each refresh, as upstream has it */
#define SHORTEST_DELAY_NS (50 * NSEC_PER_MSEC)
#define LONGEST_DELAY_NS (NSEC_PER_SEC * 24 * 60 * 60)
/* The machine is cleaned when it has doubled in size, and grown by this much besides. */
#define GROWTH_NOT_WORTH_CLEANING 2048
#define FRAMES_WORTH_A_MAP 64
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
	struct live *live = container_of(tool, struct live, builder.tool);

	live->current.samples++;
	live->current.in_kernel += event->sample.cpumode == PERF_RECORD_MISC_KERNEL;
	live->current.exact += !!(event->sample.misc & PERF_RECORD_MISC_EXACT_IP);
	profile_builder__add(&live->builder, session, event);
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct live *live = container_of(tool, struct live, builder.tool);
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

static void feed(struct live *live, const struct strbuf *records)
{
	struct buffer_source source = buffer_source__over(records);

	session__feed(&live->session, &live->builder.tool, &source.source);
}

static struct synthesizer synthesizer_into(const struct live *live, struct strbuf *out)
{
	return (struct synthesizer){
		out, .layout = &evlist__at(&live->options->record.evlist, 0)->layout
	};
}

static void read_proc(struct live *live, const int_vec *offspring, struct strbuf *records)
{
	const struct map *kernel;

	preamble__synthesize(&live->options->record, synthesizer_into(live, records), offspring);
	if (live->unwinding)
		unwinding__take_proc(live->unwinding, records);
	feed(live, records);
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
	STRBUF(records);
	struct synthesizer synthesizer = synthesizer_into(live, &records);

	vec_for_each(slot, &threads->slots) {
		const struct thread *thread = *slot;

		if (thread->tid <= 0 || thread->exit_number)
			continue;
		if (kill(thread->tid, 0) && errno == ESRCH)
			synthesize_exit(&synthesizer, thread->pid, thread->tid);
		else
			vec_push(&running, thread->pid);
	}
	read_proc(live, &running, &records);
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

static struct error *open_stream(struct live *live)
{
	struct record_options *options = &live->options->record;
	struct live_stream *stream = &live->stream;

	TRY(sampling__open(options, 0, &stream->counters, &stream->rings,
			   &(struct buffer_plan){ 0 }));
	python_capture__attach(&live->python, &stream->counters);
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
	features__describe_topology(&features);
	evlist__for_each(evsel, evlist) {
		if (evsel->tracepoint && !features.present[FEATURE_TRACING_DATA])
			TRY(tracing_data__collect(
				evlist, features__begin(&features, FEATURE_TRACING_DATA)));
	}
	if (live->options->record.call_graph.mode == CALL_GRAPH_AUTO) {
		live->unwinding = unwinding__new(&live->options->record, &live->python);
		evlist = &live->unwinding->unwinder.rewritten_events;
	}
	session__open_live(&live->session, &live->options->session, evlist, &features);
	return NULL;
}

/* The user can ask for other keys later, and the samples will be gone by then. */
static struct error *start_collecting(struct live *live)
{
	static const char *const kept_keys[] = { "cpu", "trace", "state", "tgid" };
	struct hist_options options = live->options->hist;
	__cleanup(hists__free) struct hists first = { 0 };

	options.columns = (struct column_request){ .sort = "symbol" };
	options.for_browser = true;
	TRY(hists__init(&first, &live->session, &options));
	hists__plan(&first, &live->plan);
	for (size_t i = 0; i < ARRAY_SIZE(kept_keys); i++)
		profile_plan__add_label(&live->plan, sort_key__find(kept_keys[i])->label);
	if (live->options->record.sample.cgroup)
		profile_plan__add_label(&live->plan, sort_key__find("cgroup")->label);
	live->plan.with_stacks = true;
	live->history = history__new(&live->plan, &live->session.machine.threads.comms);
	profile_builder__init(&live->builder, &live->plan);
	live->builder.tool.sample = take_sample;
	live->builder.tool.record = take_record;
	return NULL;
}

struct error *live__start(struct live *live, struct top_options *options)
{
	STRBUF(records);

	*live = (struct live){ .options = options };
	options->record.sample.cpu = true;
	/* The same copies, without the data mappings that only other readers of a file need. */
	if (options->record.call_graph.mode == CALL_GRAPH_DWARF)
		options->record.call_graph.mode = CALL_GRAPH_AUTO;
	python_capture__init(&live->python, &options->record);
	TRY(record_options__configure_events(&options->record));
	TRY(check_events(&options->record.evlist));
	/* Before /proc is read, so that no mapping falls between the two. */
	TRY(open_stream(live));
	live->interval_start_ns = monotonic_ns();
	TRY(open_session(live));
	TRY(hist_options__adapt(&options->hist, &live->session, TRISTATE_NO));
	TRY(start_collecting(live));
	read_proc(live, NULL, &records);
	return NULL;
}

static size_t size_of(const struct live *live)
{
	size_t size = machine__size(&live->session.machine);

	vec_for_each(worker, &live->session.workers.list)
		size += (*worker)->resolver.table.frames.len / FRAMES_WORTH_A_MAP;
	return size;
}

static bool has_outgrown(const struct live *live, size_t earlier_size)
{
	return size_of(live) > 2 * earlier_size + GROWTH_NOT_WORTH_CLEANING;
}

static void sweep(struct live *live)
{
	workers__forget_code(&live->session.workers);
	history__sweep(&live->history, &live->session.machine,
		       live->view ? &live->view->hists.own_profile : NULL);
	if (live->unwinding)
		record_unwinder__sweep(&live->unwinding->unwinder);
	live->size_after_sweep = size_of(live);
}

void live__poll(struct live *live)
{
	const struct strbuf *records;

	if (live->ended)
		return;
	records = live_stream__take_all(&live->stream);
	/* A JIT lists code before it runs it, so this covers the samples that were just taken. */
	machine__reread_jitdumps(&live->session.machine);
	if (live->unwinding)
		records = unwinding__take_rounds(live->unwinding, records, live->stream.has_ended);
	feed(live, records);
	if (live->has_missed_records && monotonic_ns() >= live->next_rescan_ns)
		rescan(live);
	profile_builder__empty_into(&live->builder, &live->session, &live->history.fresh);
	history__limit(&live->history);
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

/* Once, as soon as there are samples enough to tell. */
static void check_stacks(struct live *live)
{
	if (live->has_checked_stacks ||
	    live->session.totals.samples.good_samples < SAMPLES_TO_CHECK_STACKS)
		return;
	live->has_checked_stacks = true;
	session__warn_of_stacks(&live->session);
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

static void free_view(struct live_view **view)
{
	if (*view)
		hists__free(&(*view)->hists);
	free(steal(*view));
}

static void copy_wanted(const struct live *live, const struct evsel *only, struct profile *copy)
{
	const struct profile *settled = &live->history.settled;
	struct profile_import import = { copy, settled, .frames = &settled->frames };

	*copy = profile__new(settled->plan, settled->comms);
	vec_for_each(sample, &settled->samples) {
		const struct evsel *evsel =
			evlist__at(live->session.evlist, profile__event(settled, sample->labels));
		u8 cpumode = profile__frame(settled, sample->leaf)->cpumode;

		if (!(only && evsel->leader != only->leader) &&
		    !(live->options->hide_kernel && cpumode == PERF_RECORD_MISC_KERNEL) &&
		    !(live->options->hide_user && cpumode == PERF_RECORD_MISC_USER))
			profile_import__add(&import, *sample);
	}
	profile_import__free(&import);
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
	const struct profile *settled = &live->history.settled;

	log_debug(
		"holding %zu samples, %zu threads, %zu names, %zu maps, %zu binaries, %zu frames, "
		"%zu stacks, after %llu exits",
		settled->samples.len, machine->threads.slots.len,
		machine->threads.comms.name_of_comm.len,
		machine->maps.len + machine->spare_maps.len, machine->store->dsos.len,
		settled->frames.frames.len, intern__count(&settled->stacks),
		machine->threads.nr_exits);
}

/* Between two views, when nothing else refers to names or symbols. */
static void renew(struct live *live)
{
	struct machine *machine = &live->session.machine;

	if (has_outgrown(live, live->size_after_renewal)) {
		history__renew_comms(&live->history, &machine->threads);
		sweep(live);
		live->size_after_renewal = live->size_after_sweep;
	}
	if (machine__renew_jit_maps(machine)) {
		workers__forget_code(&live->session.workers);
		history__forget_jit_symbols(&live->history);
	}
}

struct error *live__build(struct live *live, const struct hist_options *options,
			  const struct evsel *only, struct hists **hists)
{
	__cleanup(free_view) struct live_view *view = xcalloc(1, sizeof(*view));
	const struct sort_key *missing;

	view->options = *options;
	TRY(hists__init(&view->hists, &live->session, &view->options));
	missing = hists__missing_key(&view->hists, &live->plan);
	if (missing)
		return error__remedy(
			error__new("top has nothing for the sort key '%s'", missing->name),
			str_equal(missing->name, "cgroup") ? "give --all-cgroups" :
							     "use perf record and perf report");
	free_view(&live->view);
	renew(live);
	copy_wanted(live, only, &view->hists.own_profile);
	hists__view(&view->hists, &view->hists.own_profile);
	if (live->options->count_filter)
		drop_rare_rows(&view->hists, live->options->count_filter);
	log_sizes(live);
	*hists = &view->hists;
	live->view = steal(view);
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
	free_view(&live->view);
	history__free(&live->history);
	profile_builder__free(&live->builder);
	session__close(&live->session);
	python_capture__free(&live->python);
	unwinding__free(steal(live->unwinding));
}
