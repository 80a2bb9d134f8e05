#include "output/flamegraph/graph.h"

#include "base/hash.h"
#include "base/text.h"
#include "binary/symbol/stable-names.h"
#include "output/flamegraph/label.h"

/* One profile, and what its ids become in the graph. */
struct side_ids {
	const struct named_profile *profile; /* or NULL */
	u32_vec events;			     /* NO_ID for those that are left out */
	u32_vec functions, threads, places;  /* the last is by frame */
	u32_vec commands; /* by thread: the function at the root, if there is to be one */
};

struct graph_builder {
	struct flame_graph *graph;
	struct side_ids sources[FLAME_SIDES];
	struct intern_table function_keys;
	bool is_comparison;
};

static void builder__free(struct graph_builder *builder)
{
	for (enum flame_side side = FLAME_BEFORE; side < FLAME_SIDES; side++) {
		vec_free(&builder->sources[side].events);
		vec_free(&builder->sources[side].functions);
		vec_free(&builder->sources[side].threads);
		vec_free(&builder->sources[side].places);
		vec_free(&builder->sources[side].commands);
	}
	intern__free(&builder->function_keys);
}

static u32 *find_counterpart(const struct side_ids *source, const struct sampled_event *event)
{
	for (size_t i = 0; i < source->events.len; i++) {
		if (source->events.items[i] == NO_ID &&
		    sampled_event__is(&source->profile->events.items[i], event->evsel))
			return &source->events.items[i];
	}
	return NULL;
}

static void note_events_left_out(struct flame_graph *graph, const struct side_ids *source,
				 const char *side)
{
	for (size_t i = 0; i < source->events.len; i++) {
		if (source->events.items[i] == NO_ID)
			vec_push(&graph->notes,
				 xasprintf("'%s' has samples only on the %s side, and is left out",
					   source->profile->events.items[i].name, side));
	}
}

static struct error *choose_events(struct graph_builder *builder)
{
	struct side_ids *old = &builder->sources[FLAME_BEFORE],
			*new = &builder->sources[FLAME_AFTER];
	struct flame_graph *graph = builder->graph;
	const struct flame_request *request = graph->request;
	bool takes_one = request->event || request->format == FLAME_SVG;
	u32 chosen, old_first = 0;

	TRY(named_profile__find_event(new->profile, request->event ?: request->first_event,
				      &chosen));
	vec_extend_to(&new->events, new->profile->events.len, 0xff);
	if (old->profile) {
		TRY(error__context(named_profile__find_event(old->profile, NULL, &old_first),
				   "the old side"));
		vec_extend_to(&old->events, old->profile->events.len, 0xff);
	}
	for (size_t taken = 0; taken < (takes_one ? 1 : new->events.len); taken++) {
		size_t i = (chosen + taken) % new->events.len;
		const struct sampled_event *event = &new->profile->events.items[i];
		u32 *counterpart = find_counterpart(old, event);

		if (old->profile && !counterpart)
			continue;
		new->events.items[i] = (u32)graph->events.len;
		if (counterpart)
			*counterpart = new->events.items[i];
		vec_push(&graph->events, event);
	}
	if (!graph->events.len)
		return error__remedy(error__new("the old side has no samples of '%s', but of '%s'",
						new->profile->events.items[chosen].name,
						old->profile->events.items[old_first].name),
				     "record both with the same event and the same privileges");
	if (!takes_one) {
		note_events_left_out(graph, old, "old");
		note_events_left_out(graph, new, "new");
	} else if (!request->event && new->events.len > 1) {
		vec_push(&graph->notes,
			 xasprintf("only '%s' is drawn, of %zu events; --event chooses another",
				   graph->events.items[0]->name, new->events.len));
	}
	return NULL;
}

/* Takes @name. Two builds may rename a binary or inline a call, and still mean one function. */
static u32 add_function(struct graph_builder *builder, char *name, const char *binary,
			enum flame_kind kind)
{
	struct flame_graph *graph = builder->graph;
	STRBUF(key);
	u32 id;

	strbuf__add_u32(&key, builder->is_comparison ? kind == FLAME_KERNEL : kind);
	strbuf__add(&key, name, strlen(name) + 1);
	strbuf__add_str(&key, builder->is_comparison ? "" : binary);
	id = intern__add(&builder->function_keys, key.data, key.len);
	if (id == graph->functions.len) {
		vec_push(&graph->functions,
			 { name, flame_label(name, kind == FLAME_JIT), binary, kind, id });
		return id;
	}
	if (graph->functions.items[id].kind == FLAME_INLINED)
		graph->functions.items[id].kind = kind;
	free(name);
	return id;
}

static enum flame_kind kind_of(const struct named_function *function)
{
	if (function->kind == CODE_KERNEL)
		return FLAME_KERNEL;
	if (function->kind == CODE_JIT)
		return FLAME_JIT;
	if (function->kind == CODE_BLOCKED)
		return FLAME_BLOCKED;
	if (function->kind == CODE_RUNNABLE)
		return FLAME_RUNNABLE;
	if (function->kind == CODE_UNKNOWN_STATE)
		return FLAME_WAITING;
	if (function->kind == CODE_TRUNCATED || !function->has_symbol)
		return FLAME_UNKNOWN;
	return function->inlined ? FLAME_INLINED : FLAME_NATIVE;
}

static char *name_of(const struct graph_builder *builder, const struct named_function *function,
		     const char *binary)
{
	autofree char *stable = NULL;

	if (!builder->is_comparison || (!function->has_symbol && !*binary))
		return xstrdup(function->name);
	if (function->has_symbol)
		return stable_function_name(function->name);
	stable = stable_binary_name(binary);
	return xasprintf(*stable == '[' ? "%s" : "[%s]", stable);
}

static void add_functions(struct graph_builder *builder, struct side_ids *source)
{
	const struct named_profile *profile = source->profile;

	vec_for_each(function, &profile->functions) {
		const char *binary = function->binary == NO_ID ?
					     "" :
					     profile->binaries.items[function->binary].name;

		vec_push(&source->functions,
			 add_function(builder, name_of(builder, function, binary), binary,
				      kind_of(function)));
	}
}

static void add_commands(struct graph_builder *builder, struct side_ids *source)
{
	autovec str_vec roots = flame_threads__roots(source->profile);

	vec_for_each(root, &roots)
		vec_push(&source->commands, add_function(builder, *root, "", FLAME_COMMAND));
}

static int compare_functions(const void *left, const void *right)
{
	const struct flame_function *a = left, *b = right;

	return strcasecmp(a->label, b->label)	?:
		       strcmp(a->name, b->name) ?:
						  COMPARE(a->first_id, b->first_id);
}

static void sort_functions(struct graph_builder *builder)
{
	struct flame_graph *graph = builder->graph;
	autofree u32 *final_id = xcalloc(graph->functions.len, sizeof(u32));

	vec_sort(&graph->functions, compare_functions);
	for (u32 id = 0; id < graph->functions.len; id++)
		final_id[graph->functions.items[id].first_id] = id;
	for (enum flame_side side = FLAME_BEFORE; side < FLAME_SIDES; side++) {
		vec_for_each(id, &builder->sources[side].functions)
			*id = final_id[*id];
		vec_for_each(id, &builder->sources[side].commands)
			*id = final_id[*id];
	}
}

/* As in report, Self is of the function that holds the address, not of what was inlined into it. */
static u32 frames_past_self(const struct named_profile *profile, const u32 *frames, size_t depth)
{
	size_t self = depth - 1;

	for (; self; self--) {
		const struct named_function *function =
			named_profile__function_of(profile, frames[self]);

		if (!function->inlined && !code_kind__is_wait(function->kind))
			break;
	}
	return (u32)(depth - 1 - self);
}

static void add_places(struct flame_graph *graph, struct side_ids *source)
{
	__cleanup(intern__free) struct intern_table file_ids = { 0 };
	__cleanup(hashmap__free) struct hashmap place_ids = { 0 };

	vec_for_each(frame, &source->profile->frames) {
		struct flame_place place = { source->functions.items[frame->function], NO_ID,
					     frame->line };
		u32 id = place.function;

		if (frame->file && frame->line) {
			struct flame_file file = { frame->file, frame->folder };

			place.file = intern__add(&file_ids, &file, sizeof(file));
			if (place.file == graph->files.len)
				vec_push(&graph->files, file);
			id = hashmap__add(&place_ids, pack_ids(place.function, place.file),
					  place.line, graph->places.len);
			if (id == graph->places.len)
				vec_push(&graph->places, place);
		}
		vec_push(&source->places, id);
	}
}

static int compare_levels(const void *left, const void *right)
{
	const struct named_heap_level *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->recording, b->recording);
}

/* Recordings that were made at the same time add up. */
static void add_heap_levels(struct flame_timeline *timeline, const struct named_profile *profile)
{
	autofree u64 *live = xcalloc(profile->recordings.len, sizeof(u64));
	u64 total = 0;

	vec_for_each(level, &profile->heap_levels)
		vec_append(&timeline->heap_levels, level, 1);
	vec_sort(&timeline->heap_levels, compare_levels);
	vec_for_each(level, &timeline->heap_levels) {
		u64 others = total - live[level->recording];

		live[level->recording] = level->last;
		level->time -= MIN(level->time, timeline->origin);
		level->highest += others;
		total = level->last += others;
	}
}

static void plan_timeline(struct flame_timeline *timeline, const struct named_profile *profile)
{
	struct time_span span = { 0 };

	vec_for_each(recording, &profile->recordings)
		time_span__widen(&span,
				 (struct time_span){ recording->first_time, recording->last_time });
	/* The page counts in doubles, which hold whole nanoseconds for 52 days. */
	if (!named_profile__has_one_clock(profile) || span.last - span.first >= 1ULL << 52)
		return;
	timeline->wakers = &profile->wakers;
	timeline->origin = span.first - span.first % NSEC_PER_MSEC;
	timeline->length = span.last + 1 - timeline->origin;
	add_heap_levels(timeline, profile);
	vec_for_each(loss, &profile->losses) {
		if (loss->time >= timeline->origin)
			vec_push(&timeline->losses,
				 { .time = MIN(loss->time, span.last) - timeline->origin,
				   .count = loss->count });
	}
}

static u32 add_stack(struct flame_graph *graph, const struct side_ids *source,
		     const struct named_sample *sample, u32_vec *path)
{
	size_t depth;
	const u32 *frames = named_profile__stack(source->profile, sample->stack, &depth);

	path->len = 0;
	if (source->commands.len)
		vec_push(path, source->commands.items[sample->thread]);
	for (size_t i = 0; i < depth; i++)
		vec_push(path, source->places.items[frames[i]]);
	vec_push(path, frames_past_self(source->profile, frames, depth));
	return intern__add(&graph->stacks, path->items, path->len * sizeof(u32));
}

static void add_costs(struct flame_graph *graph, struct side_ids *source, enum flame_side side)
{
	const struct named_profile *profile = source->profile;
	autovec VEC(struct flame_cost) sums = { 0 }; /* in step with the samples */
	autovec u32_vec path = { 0 };
	bool has_callers = false;

	add_places(graph, source);
	vec_for_each(sample, &profile->samples) {
		struct flame_cost sum = { .period = sample->weight,
					  .samples = sample->count,
					  .thread = source->threads.items[sample->thread],
					  .event = source->events.items[sample->event],
					  .side = side };

		if (sum.event != NO_ID) {
			sum.stack = add_stack(graph, source, sample, &path);
			has_callers |= intern__size(&profile->stacks, sample->stack) > sizeof(u32);
		}
		if (graph->timeline.length) {
			sum.is_span = named_profile__is_wait(profile, (u32)sums.len);
			vec_push(&sums, sum);
		} else if (sum.event != NO_ID) {
			vec_push(&graph->costs, sum);
		}
	}
	for (size_t i = 0; sums.len && i < profile->moments.len; i++) {
		const struct profile_moment *moment = &profile->moments.items[i];
		struct flame_cost cost = sums.items[moment->sample];

		cost.time = moment->time - graph->timeline.origin;
		cost.period = moment->period;
		cost.samples = 1;
		cost.is_summed = moment->summed;
		cost.window = moment->window;
		cost.slack = moment->slack;
		cost.waker = profile->moment_wakers.items[i] + 1;
		if (cost.event != NO_ID)
			vec_push(&graph->costs, cost);
	}
	if (!has_callers)
		vec_push(&graph->notes,
			 xasprintf("%s has no call stacks; record with --call-graph auto",
				   profile->recordings.items[0].name));
}

static void note_shared_recording(struct flame_graph *graph, const struct named_profile *before,
				  const struct named_profile *after)
{
	vec_for_each(old, &before->recordings) {
		vec_for_each(new, &after->recordings) {
			if (old->device == new->device && old->inode == new->inode) {
				vec_push(&graph->notes,
					 xasprintf("%s is on both sides", new->name));
				return;
			}
		}
	}
}

struct error *flame_graph__build(struct flame_graph *graph, const struct named_profile *before,
				 const struct named_profile *after)
{
	__cleanup(builder__free) struct graph_builder builder = {
		.graph = graph,
		.sources = { { .profile = before }, { .profile = after } },
		.is_comparison = before != NULL,
	};

	graph->stacks.trusts_hash = true;
	TRY(choose_events(&builder));
	/* The new side comes first, so that a function on both is described as it is now. */
	add_functions(&builder, &builder.sources[FLAME_AFTER]);
	if (before) {
		note_shared_recording(graph, before, after);
		add_functions(&builder, &builder.sources[FLAME_BEFORE]);
		flame_threads__pair(&graph->threads, before, after,
				    &builder.sources[FLAME_BEFORE].threads,
				    &builder.sources[FLAME_AFTER].threads);
	} else {
		flame_threads__list(&graph->threads, after, &builder.sources[FLAME_AFTER].threads);
		add_commands(&builder, &builder.sources[FLAME_AFTER]);
	}
	sort_functions(&builder);
	for (u32 id = 0; id < graph->functions.len; id++)
		vec_push(&graph->places, { id, NO_ID, 0 });
	if (before)
		add_costs(graph, &builder.sources[FLAME_BEFORE], FLAME_BEFORE);
	plan_timeline(&graph->timeline, after);
	add_costs(graph, &builder.sources[FLAME_AFTER], FLAME_AFTER);
	graph->runs[FLAME_BEFORE] = before ? before->recordings.len : 0;
	graph->runs[FLAME_AFTER] = before ? after->recordings.len : 1;
	return NULL;
}

void flame_graph__free(struct flame_graph *graph)
{
	vec_for_each(function, &graph->functions) {
		free(function->name);
		free(function->label);
	}
	vec_free(&graph->functions);
	vec_free(&graph->events);
	vec_for_each(thread, &graph->threads)
		free(thread->name);
	vec_free(&graph->threads);
	vec_free(&graph->files);
	vec_free(&graph->places);
	vec_free(&graph->timeline.losses);
	vec_free(&graph->timeline.heap_levels);
	intern__free(&graph->stacks);
	vec_free(&graph->costs);
	str_vec__free(&graph->notes);
}

static const struct {
	const char *name;
	unsigned int first_hue, hues;
} kinds[] = {
	[FLAME_NATIVE] = { "native", 12, 32 },	 [FLAME_INLINED] = { "inlined", 20, 26 },
	[FLAME_KERNEL] = { "kernel", 182, 24 },	 [FLAME_JIT] = { "jit", 85, 50 },
	[FLAME_UNKNOWN] = { "unknown", 220, 1 }, [FLAME_COMMAND] = { "command", 220, 1 },
	[FLAME_BLOCKED] = { "blocked", 232, 1 }, [FLAME_RUNNABLE] = { "runnable", 325, 1 },
	[FLAME_WAITING] = { "waiting", 275, 1 }, [FLAME_MERGED] = { "merged", 220, 1 },
};

unsigned int flame_function__hue(const struct flame_function *function)
{
	return kinds[function->kind].first_hue +
	       hash_bytes(function->name, strlen(function->name)) % kinds[function->kind].hues;
}

const char *flame_kind__name(enum flame_kind kind)
{
	return kinds[kind].name;
}
