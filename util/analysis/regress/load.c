#include "analysis/regress/load.h"

#include "analysis/regress/coverage.h"
#include "analysis/regress/names.h"
#include "base/text.h"
#include "binary/symbol/overloads.h"
#include "format/event/kinds.h"
#include "model/session/pieces.h"
#include "model/session/session.h"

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
	/* Runs share binaries: the first recording to name one stays open to serve the rest. */
	VEC(struct session *) kept;
	struct intern_table build_keys;
	VEC(struct dso *) builds; /* in step with build_keys */
	struct evsel *event;	  /* of the first recording */
	bool differs[ARRAY_SIZE(machine_traits)], stacks_differ;
};

/* One recording on its way to a run. Until the end, a cost's path is an index into @places. */
struct scan {
	struct tool tool;
	struct loader *loader;
	struct session *session;
	struct evsel *event;
	struct run *run;
	struct coverage coverage;
	u64 slice_ns; /* 0 unless the run is cut into blocks */
	u32 last_slice;
	VEC(struct place {
		frame_id leaf;
		stack_id stack;
	}) places;
	struct hashmap cost_index;
	u32_vec function_of_frame;
	VEC(struct dso *) build_of_dso;
	bool is_kept;
};

static void tally_sample(struct tool *tool, struct session *session,
			 const struct session_event *event)
{
	struct scan *scan = container_of(tool, struct scan, tool);
	const struct sample_filter *filter = &session->options->filter;
	const struct sample *sample = &event->sample;
	struct run *run = scan->run;
	struct place place;
	u32 slice = 0, index;
	u64 time;

	if (event->evsel != scan->event)
		return;
	coverage__take_sample(&scan->coverage, sample);
	if (!filter__takes_task(filter, sample->pid, sample->tid) ||
	    (filter->comms.len &&
	     !filter__takes_comm(
		     filter, threads__comm_name(&session->machine.threads, event->thread->comm))))
		return;
	time = evsel__samples(scan->event, PERF_SAMPLE_TIME) ? sample->time :
							       run->samples * scan->slice_ns;
	if (!run->samples++)
		run->first_time = time;
	run->last_time = MAX(run->last_time, time);
	if (scan->slice_ns && time > run->first_time)
		slice = (u32)MIN((time - run->first_time) / scan->slice_ns, NO_ID - 1);
	scan->last_slice = MAX(scan->last_slice, slice);
	place.leaf = session__leaf(session, event);
	place.stack = session__stack(session, event);
	index = hashmap__get(&scan->cost_index, pack_ids(place.leaf, place.stack), slice);
	if (index == NO_ID) {
		index = (u32)run->costs.len;
		hashmap__put(&scan->cost_index, pack_ids(place.leaf, place.stack), slice, index);
		vec_push(&run->costs, { .block = slice });
		vec_push(&scan->places, place);
	}
	run->costs.items[index].period += sample->period;
	run->costs.items[index].squares += (double)sample->period * (double)sample->period;
	run->costs.items[index].samples++;
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	coverage__take_record(&container_of(tool, struct scan, tool)->coverage, event);
}

/* The DSO of an earlier recording that is the same build at the same place, or else @dso. */
static struct dso *shared_build(struct scan *scan, struct dso *dso)
{
	struct loader *loader = scan->loader;
	STRBUF(key);
	u32 index;

	if (!dso->build_id.size || dso->given)
		return dso;
	vec_extend_to(&scan->build_of_dso, dso->id + 1, 0);
	if (scan->build_of_dso.items[dso->id])
		return scan->build_of_dso.items[dso->id];
	strbuf__add(&key, dso->build_id.bytes, dso->build_id.size);
	strbuf__add_u64(&key, dso__is_kernel(dso) ? dso->load_address : dso->code_offset);
	strbuf__add_str(&key, dso->path);
	index = intern__add(&loader->build_keys, key.data, key.len);
	if (index == loader->builds.len) {
		vec_push(&loader->builds, dso);
		scan->is_kept = true;
	}
	return scan->build_of_dso.items[dso->id] = loader->builds.items[index];
}

static u32 name_function(struct runs *runs, const struct dso *dso, const struct symbol *symbol)
{
	autofree char *binary = stable_binary_name(dso ? dso->short_name : UNKNOWN_NAME);
	autofree char *name =
		stable_function_name(symbol ? symbol__lasting_name(symbol) : UNKNOWN_NAME);

	return runs__add_function(runs, binary, name);
}

static u32 function_of_frame(struct scan *scan, frame_id id)
{
	struct machine *machine = &scan->session->machine;
	const struct frame *frame = machine__frame_at(machine, id);
	struct dso *dso = frame__dso(frame);
	u32 *function = &scan->function_of_frame.items[id];

	if (*function == NO_ID)
		*function = name_function(
			scan->loader->runs, dso,
			dso ? dso__find_symbol(shared_build(scan, dso), frame__address(frame)) :
			      NULL);
	return *function;
}

static u32 path_of_place(struct scan *scan, const struct place *place, u32_vec *path)
{
	const struct machine *machine = &scan->session->machine;
	size_t depth = 0;
	const frame_id *frames =
		place->stack == NO_ID ? NULL : machine__stack_frames(machine, place->stack, &depth);

	path->len = 0;
	vec_push(path, function_of_frame(scan, place->leaf));
	for (size_t i = 0; i < depth; i++) {
		u32 function = function_of_frame(scan, frames[i]);

		/* Recursion is one step. Unwinders leave addresses in no binary at the root. */
		if (function != vec_last(path) && machine__frame_at(machine, frames[i])->map)
			vec_push(path, function);
	}
	return intern__add(&scan->loader->runs->paths, path->items, path->len * sizeof(u32));
}

/* Turns places into paths and slices into blocks, and merges the costs that then agree. */
static void resolve_costs(struct scan *scan)
{
	struct session *session = scan->session;
	struct path_cost *costs = scan->run->costs.items;
	autovec u32_vec path = { 0 };
	u32 kept = 0;

	hashmap__free(&scan->cost_index);
	vec_extend_to(&scan->function_of_frame, session->machine.frames.len, 0xff);
	for (size_t i = 0; i < scan->places.len; i++) {
		struct path_cost cost = costs[i];
		u32 index;

		if (!filter__takes_frame(&session->options->filter, &session->machine,
					 scan->places.items[i].leaf))
			continue;
		cost.path = path_of_place(scan, &scan->places.items[i], &path);
		cost.block = (u32)((u64)cost.block * TIME_BLOCKS / (scan->last_slice + 1));
		index = hashmap__get(&scan->cost_index, cost.path, cost.block);
		if (index == NO_ID) {
			hashmap__put(&scan->cost_index, cost.path, cost.block, kept);
			costs[kept++] = cost;
		} else {
			costs[index].period += cost.period;
			costs[index].squares += cost.squares;
			costs[index].samples += cost.samples;
		}
	}
	scan->run->costs.len = kept;
}

static bool counts_the_same(struct evsel *a, struct evsel *b)
{
	return a->attr.exclude_kernel == b->attr.exclude_kernel &&
	       a->attr.exclude_user == b->attr.exclude_user && evsel__pairs_with(a, b);
}

static bool is_wanted(const struct loader *loader, struct evsel *evsel)
{
	const char *name = evsel__name(evsel), *modifiers;

	if (loader->event)
		return counts_the_same(loader->event, evsel);
	if (!loader->request->event)
		return !evsel__is_dummy(evsel);
	modifiers = str_after(name, loader->request->event);
	return modifiers && (!*modifiers || *modifiers == ':' || *modifiers == '/');
}

static struct error *choose_event(struct scan *scan)
{
	struct loader *loader = scan->loader;
	const char *wanted = loader->event ? loader->runs->event : loader->request->event;
	STRBUF(others);

	evlist__for_each(evsel, scan->session->evlist) {
		if (scan->session->wall_event && evsel != scan->session->wall_event)
			continue;
		if (evsel__is_added_to_another(evsel))
			continue;
		if (is_wanted(loader, evsel)) {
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
	const struct session *first = loader->kept.items[0], *session = scan->session;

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
	scan->is_kept = true;
	runs->event = xstrdup(evsel__name(scan->event));
	runs->costs_are_nanoseconds = evsel__is_time(scan->event);
	runs->has_stacks = stack_fields(scan->event) != 0;
	runs->depends_on_speed = depends_on_speed(scan->event);
	runs->misses_kernel = runs->depends_on_speed && scan->event->attr.exclude_kernel;
	runs->is_filtered = selects_part(scan->session->options);
	if (evsel__is_one_kind(scan->event))
		vec_push(&runs->warnings,
			 xasprintf("'%s' is the work on only one kind of core", runs->event));
}

static struct error *scan_recording(struct scan *scan, const char *path, bool in_blocks)
{
	struct session *session = scan->session;
	u64 first, last;

	TRY(session__open(session, &scan->loader->options, path));
	TRY(choose_event(scan));
	if (scan->loader->event)
		compare_with_first(scan);
	else
		take_as_first(scan);
	if (scan->event->added_kinds && !scan->loader->runs->core_kinds)
		scan->loader->runs->core_kinds = xstrdup(scan->event->added_kinds);
	if (in_blocks && !session->options->time &&
	    features__sample_times(session->features, &first, &last) && last > first)
		scan->slice_ns = (last - first) / TIME_BLOCKS + 1;
	else if (in_blocks)
		scan->slice_ns = SHORTEST_SLICE_NS;
	TRY(session__run(session, &scan->tool));
	/* Part of a run would pass for a faster run. */
	if (session->reader.damage || session->reader.recording.unfinished)
		return error__remedy(
			error__new("%s is not whole, so its costs are too low to judge",
				   session->reader.name),
			"record that run again, or remove it");
	resolve_costs(scan);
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
	struct scan scan = { .tool.sample = tally_sample,
			     .tool.record = take_record,
			     .tool.reports_losses = true,
			     .loader = loader,
			     .session = xmalloc(sizeof(struct session)),
			     .run = run };
	struct error *error;

	scan.tool.no_stack_warnings = loader->event != NULL;
	error = scan_recording(&scan, path, in_blocks);
	if (scan.is_kept)
		vec_push(&loader->kept, scan.session);
	else
		drop_session(scan.session);
	coverage__free(&scan.coverage);
	vec_free(&scan.places);
	hashmap__free(&scan.cost_index);
	vec_free(&scan.function_of_frame);
	vec_free(&scan.build_of_dso);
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
			"measure a longer run, sample more often, or widen any filter");
	warn_of_unnamed_cost(runs, side);
	return NULL;
}

struct error *runs__load(struct runs *runs, const struct load_request *request)
{
	struct loader loader = { .runs = runs, .request = request, .options = *request->options };
	struct error *error;

	loader.options.inline_frames = TRISTATE_NO;
	loader.options.chosen_event = request->event;
	error = load_side(&loader, OLD);
	if (!error)
		error = load_side(&loader, NEW);
	if (!error) {
		runs__review_coverage(runs);
		runs__pair_renamed_binaries(runs);
	}
	vec_for_each(session, &loader.kept)
		drop_session(*session);
	vec_free(&loader.kept);
	piece_spans__free(&loader.pieces[OLD]);
	piece_spans__free(&loader.pieces[NEW]);
	intern__free(&loader.build_keys);
	vec_free(&loader.builds);
	return error;
}
