#include "analysis/regress/load.h"

#include "analysis/regress/coverage.h"
#include "base/text.h"
#include "binary/symbol/stable-names.h"
#include "format/event/kinds.h"
#include "model/profile/builder.h"
#include "model/session/pieces.h"
#include "model/stacks/application.h"

/* For a recording that does not say how long it is. */
#define SHORTEST_SLICE_NS (100 * NSEC_PER_USEC)
#define MOST_UNNAMED 0.25

/* What has to agree for two recordings to be from the same kind of machine. */
static const struct {
	enum feature feature;
	const char *name;
	bool sets_speed;
} machine_traits[] = { { FEATURE_HOSTNAME, "host", false },
		       { FEATURE_CPUDESC, "CPU", true },
		       { FEATURE_OSRELEASE, "kernel", false },
		       { FEATURE_ARCH, "architecture", true } };

struct loader {
	struct runs *runs;
	const struct load_request *request;
	struct session_options options;
	struct piece_spans pieces[NR_SIDES];
	struct dso_store store; /* runs share their binaries */
	struct session *first;
	struct evsel *event; /* of the first recording */
	bool differs[ARRAY_SIZE(machine_traits)], stacks_differ;
};

/* One recording on its way to a run. */
struct scan {
	struct profile_builder builder;
	struct profile_plan plan;
	struct profile profile;
	struct loader *loader;
	struct session *session;
	struct evsel *event;
	struct run *run;
	struct coverage coverage;
	u32 slice_label; /* NO_ID unless the run is cut into blocks */
	u64 first_slice, nr_slices;
	u32_vec function_of_frame;
};

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	coverage__take_record(&container_of(tool, struct scan, builder.tool)->coverage, event);
}

static u32 function_of_frame(struct scan *scan, frame_id id)
{
	const struct frame *frame = profile__frame(&scan->profile, id);
	u32 *function = &scan->function_of_frame.items[id];

	if (*function == NO_ID) {
		autofree char *binary =
			frame->map ? stable_binary_name(frame->map->dso->short_name) : NULL;
		autofree char *name =
			binary && frame->symbol ? symbol__stable_name(frame->symbol) : NULL;

		*function = runs__add_function(scan->loader->runs, binary ?: UNKNOWN_NAME,
					       name ?: UNKNOWN_NAME);
	}
	return *function;
}

/* Bytes count for the program's function that wanted them, not for strdup() or std::vector. */
static u32 find_allocating_frame(const struct scan *scan, const frame_id *frames, u32 depth)
{
	for (u32 i = 0; scan->event->heap_event && i < depth; i++) {
		if (frame__is_application(profile__frame(&scan->profile, frames[i])))
			return i;
	}
	return 0;
}

static u32 path_of(struct scan *scan, const struct profile_sample *sample, u32_vec *path)
{
	u32 depth;
	const frame_id *frames = profile__stack(&scan->profile, sample->stack, &depth);
	u32 first = find_allocating_frame(scan, frames, depth);

	path->len = 0;
	vec_push(path, function_of_frame(scan, first ? frames[first] : sample->leaf));
	for (u32 i = first; i < depth; i++) {
		u32 function = function_of_frame(scan, frames[i]);

		/* Recursion is one step. Markers, and what unwinders leave at the root, are none.
		 */
		if (function != vec_last(path) && profile__frame(&scan->profile, frames[i])->map)
			vec_push(path, function);
	}
	return intern__add(&scan->loader->runs->paths, path->items, path->len * sizeof(u32));
}

static bool is_chosen(const struct scan *scan, u32 label_set)
{
	return profile__has_chosen_task(&scan->profile, &scan->session->options->filter, label_set);
}

static u64 slice_of(const struct scan *scan, u32 label_set)
{
	return scan->slice_label == NO_ID ?
		       0 :
		       profile__labels(&scan->profile, label_set)[scan->slice_label];
}

static void measure_time(struct scan *scan)
{
	struct time_span span = { 0 };
	u64 last_slice = 0;

	scan->first_slice = ~0ULL;
	for (u32 labels = 0; labels < scan->profile.spans.len; labels++) {
		if (!is_chosen(scan, labels))
			continue;
		time_span__widen(&span, scan->profile.spans.items[labels]);
		scan->first_slice = MIN(scan->first_slice, slice_of(scan, labels));
		last_slice = MAX(last_slice, slice_of(scan, labels));
	}
	scan->nr_slices = last_slice - scan->first_slice + 1;
	scan->run->first_time = span.first;
	scan->run->last_time = span.last;
}

static void add_costs(struct scan *scan)
{
	const struct profile *profile = &scan->profile;
	struct hashmap cost_index = { 0 };
	autovec u32_vec path = { 0 };
	struct run *run = scan->run;

	measure_time(scan);
	vec_extend_to(&scan->function_of_frame, profile->frames.frames.len, 0xff);
	for (size_t i = 0; i < profile->samples.len; i++) {
		const struct profile_sample *sample = &profile->samples.items[i];
		struct path_cost cost = { 0 };
		u32 index;

		if (!is_chosen(scan, sample->labels))
			continue;
		run->samples += sample->count;
		if (!filter__takes_frame(&scan->session->options->filter,
					 profile__frame(profile, sample->leaf)))
			continue;
		cost.path = path_of(scan, sample, &path);
		cost.block = (u32)((slice_of(scan, sample->labels) - scan->first_slice) *
				   TIME_BLOCKS / scan->nr_slices % TIME_BLOCKS);
		index = hashmap__add(&cost_index, cost.path, cost.block, run->costs.len);
		if (index == run->costs.len)
			vec_push(&run->costs, cost);
		run->costs.items[index].period += sample->period;
		run->costs.items[index].squares += wide_sum__value(profile->squares.items[i]);
		run->costs.items[index].samples += sample->count;
	}
	hashmap__free(&cost_index);
}

static bool is_about_the_heap(const struct session *session)
{
	evlist__for_each(evsel, session->evlist) {
		if (evsel->heap_event == HEAP_ALLOCATED)
			return !session->selection.wall_event;
	}
	return false;
}

static bool is_wanted(const struct scan *scan, struct evsel *evsel)
{
	const struct loader *loader = scan->loader;

	if (loader->event)
		return evsel__counts_the_same(loader->event, evsel);
	if (!loader->request->event)
		return is_about_the_heap(scan->session) ? evsel->heap_event == HEAP_ALLOCATED :
							  !evsel__is_dummy(evsel);
	return evsel__is_called(evsel, loader->request->event);
}

static struct error *choose_event(struct scan *scan)
{
	struct loader *loader = scan->loader;
	const char *wanted = loader->event ? loader->runs->event : loader->request->event;
	STRBUF(others);

	evlist__for_each(evsel, scan->session->evlist) {
		if (scan->session->selection.wall_event &&
		    evsel != scan->session->selection.wall_event)
			continue;
		if (evsel__is_added_to_another(evsel) || evsel->heap_event == HEAP_FREED)
			continue;
		if (is_wanted(scan, evsel)) {
			scan->event = scan->coverage.event = evsel;
			return NULL;
		}
		strbuf__addf(&others, "%s'%s'", others.len ? ", " : "", evsel__name(evsel));
	}
	if (!wanted)
		return error__new("%s has no event that takes samples, only %s",
				  scan->session->reader.name, strbuf__str(&others));
	return error__remedy(error__new("%s has no event '%s', only %s", scan->session->reader.name,
					wanted, strbuf__str(&others)),
			     "record every run with the same event and the same privileges");
}

static u64 stack_fields(const struct evsel *evsel)
{
	return evsel->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

static void compare_with_first(struct scan *scan)
{
	struct loader *loader = scan->loader;
	const struct session *first = loader->first, *session = scan->session;

	for (size_t i = 0; i < ARRAY_SIZE(machine_traits); i++) {
		const char *there = features__string(first->features, machine_traits[i].feature);
		const char *here = features__string(session->features, machine_traits[i].feature);

		if (loader->differs[i] || !*here || !*there || str_equal(here, there))
			continue;
		loader->differs[i] = loader->runs->has_several_hosts = true;
		for (enum side side = OLD; side < NR_SIDES; side++) {
			if (machine_traits[i].sets_speed && loader->runs->depends_on_speed)
				runs__doubt(loader->runs, side,
					    "the runs were made on different kinds of processor");
		}
		vec_push(&loader->runs->warnings,
			 xasprintf("different machines: the %s is '%s' in %s and '%s' in %s",
				   machine_traits[i].name, there, first->reader.name, here,
				   session->reader.name));
	}
	loader->runs->has_stacks &= stack_fields(scan->event) != 0;
	if (!loader->stacks_differ && stack_fields(scan->event) != stack_fields(loader->event)) {
		loader->stacks_differ = true;
		vec_push(&loader->runs->warnings,
			 xasprintf("%s and %s differ in --call-graph, which has a cost of its own",
				   first->reader.name, session->reader.name));
	}
}

/* Instructions, branches, faults and tracepoints are the same on a busy machine. */
static bool depends_on_speed(const struct evsel *evsel)
{
	u32 type = evsel->attr.type;

	if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT ||
	    type == PERF_TYPE_BREAKPOINT)
		return evsel__is_time(evsel);
	return !evsel__is_generic(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) &&
	       !evsel__is_generic(evsel, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

static bool selects_part(const struct session_options *options)
{
	const struct sample_filter *filter = &options->filter;

	return filter->comms.len || filter->dsos.len || filter->symbols.len || filter->pids.len ||
	       filter->tids.len || options->cpus.len || options->time;
}

static void take_as_first(struct scan *scan)
{
	struct runs *runs = scan->loader->runs;

	scan->loader->event = scan->event;
	scan->loader->first = scan->session;
	runs->event = xstrdup(evsel__name(scan->event));
	runs->costs_are_nanoseconds = evsel__is_time(scan->event);
	runs->costs_are_bytes = evsel__is_bytes(scan->event);
	runs->heap_event = scan->event->heap_event;
	runs->has_stacks = stack_fields(scan->event) != 0;
	runs->depends_on_speed = depends_on_speed(scan->event);
	runs->misses_kernel = runs->depends_on_speed && scan->event->attr.exclude_kernel;
	runs->is_filtered = selects_part(scan->session->options);
	if (evsel__is_one_kind(scan->event))
		vec_push(&runs->warnings,
			 xasprintf("'%s' is the work on only one kind of core", runs->event));
}

/* Samples without times are taken to be evenly spread. */
static u64 sample_number(const struct labelled *item)
{
	return item->event->number;
}

static void make_plan(struct scan *scan, bool in_blocks)
{
	struct profile_plan *plan = &scan->plan;
	bool has_times = evsel__samples(scan->event, PERF_SAMPLE_TIME);
	u64 first, last;

	*plan = (struct profile_plan){
		.only_event = scan->event,
		.frames = { .with_symbols = true, .by_function = true, .by_binary = true },
		.stacks.stands_alone = true,
		.time_step = SHORTEST_SLICE_NS,
		.with_stacks = true,
		.with_squares = true,
	};
	profile_plan__allow_filter(plan, &scan->session->options->filter);
	scan->slice_label =
		in_blocks ?
			profile_plan__add_label(
				plan, (struct label){ has_times ? label__time_slice : sample_number,
						      LABEL_NUMBER }) :
			NO_ID;
	if (!scan->session->options->time &&
	    features__sample_times(scan->session->features, &first, &last) && last > first) {
		plan->time_origin = first;
		plan->time_step = (last - first) / TIME_BLOCKS + 1;
	}
}

static struct error *scan_recording(struct scan *scan, const char *path, bool in_blocks)
{
	struct session *session = scan->session;

	TRY(session__open(session, &scan->loader->options, path));
	TRY(choose_event(scan));
	if (scan->loader->event)
		compare_with_first(scan);
	else
		take_as_first(scan);
	if (scan->event->added_kinds && !scan->loader->runs->core_kinds)
		scan->loader->runs->core_kinds = xstrdup(scan->event->added_kinds);
	make_plan(scan, in_blocks);
	profile_builder__init(&scan->builder, &scan->plan);
	scan->builder.tool.record = take_record;
	scan->builder.tool.reports_losses = true;
	scan->builder.tool.no_stack_warnings = session != scan->loader->first;
	TRY(profile_builder__run(&scan->builder, session, &scan->profile));
	/* Part of a run would pass for a faster run. */
	if (!session__is_whole(session))
		return error__remedy(
			error__new("%s is not whole, so its costs are too low to judge",
				   session->reader.name),
			"record that run again, or remove it");
	add_costs(scan);
	scan->run->copies_stacks = evsel__samples(scan->event, PERF_SAMPLE_STACK_USER);
	coverage__conclude(&scan->coverage, session, scan->run);
	return NULL;
}

static void drop_session(struct session *session)
{
	session__close(session);
	free(session);
}

static struct error *load_run(struct loader *loader, struct run *run, const char *path,
			      bool in_blocks)
{
	struct scan scan = { .loader = loader,
			     .session = xmalloc(sizeof(struct session)),
			     .run = run };
	struct error *error = scan_recording(&scan, path, in_blocks);

	profile__free(&scan.profile);
	if (scan.session != loader->first)
		drop_session(scan.session);
	dso_store__keep_builds(&loader->store);
	coverage__free(&scan.coverage);
	vec_free(&scan.function_of_frame);
	return error;
}

static void warn_of_unnamed_cost(struct runs *runs, enum side side)
{
	double unnamed = 0, total = 0;

	runs__for_each_cost(cost, runs, side)
	{
		total += (double)cost->period;
		if (str_equal(runs__name(runs, runs__sampled_function(runs, cost->path)),
			      UNKNOWN_NAME))
			unnamed += (double)cost->period;
	}
	if (unnamed > MOST_UNNAMED * total)
		vec_push(&runs->warnings, xasprintf("%.0f%% of the %s side's cost has no function "
						    "name, and is judged by binary only",
						    100 * unnamed / total, side_name(side)));
}

static struct error *load_side(struct loader *loader, enum side side)
{
	const str_vec *paths = loader->request->paths[side];
	const char *name = side_name(side);
	struct runs *runs = loader->runs;
	bool has_costs = false;

	piece_spans__measure(&loader->pieces[side], paths, loader->options.time);
	loader->options.pieces = &loader->pieces[side];
	vec_extend_to(&runs->sides[side], paths->len, 0);
	for (size_t i = 0; i < paths->len; i++) {
		struct run *run = &runs->sides[side].items[i];

		TRY(load_run(loader, run, paths->items[i], paths->len == 1));
		has_costs |= run->costs.len != 0;
	}
	if (!has_costs)
		return error__remedy(
			error__new("the %s side (%s%s) has no samples of '%s' to compare", name,
				   paths->items[0], paths->len > 1 ? " and the rest" : "",
				   runs->event),
			"measure a longer run, sample more often%s, or widen any filter",
			runs->heap_event ? " as with --heap=4K" : "");
	warn_of_unnamed_cost(runs, side);
	return NULL;
}

struct error *runs__load(struct runs *runs, const struct load_request *request)
{
	struct loader loader = { .runs = runs, .request = request, .options = *request->options };
	struct error *error;

	dso_store__init(&loader.store);
	loader.options.store = &loader.store;
	loader.options.inline_frames = TRISTATE_NO;
	loader.options.chosen_event = request->event;
	error = load_side(&loader, OLD);
	if (!error)
		error = load_side(&loader, NEW);
	if (!error) {
		runs__review_coverage(runs);
		runs__pair_renamed_binaries(runs);
	}
	if (loader.first)
		drop_session(loader.first);
	dso_store__free(&loader.store);
	piece_spans__free(&loader.pieces[OLD]);
	piece_spans__free(&loader.pieces[NEW]);
	return error;
}
