#include "output/flamegraph/graph.h"

#include "base/hash.h"
#include "base/text.h"
#include "binary/symbol/stable-names.h"
#include "output/flamegraph/label.h"

/* One profile, and what its ids become in the graph. */
struct side_ids {
	const struct named_profile *profile; /* or NULL */
	u32_vec events;			     /* NO_ID for those that are left out */
	u32_vec functions, threads;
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

	TRY(named_profile__find_event(new->profile, request->event, &chosen));
	vec_extend_to(&new->events, new->profile->events.len, 0xff);
	if (old->profile) {
		TRY(error__context(named_profile__find_event(old->profile, NULL, &old_first),
				   "the old side"));
		vec_extend_to(&old->events, old->profile->events.len, 0xff);
	}
	for (u32 i = chosen; i < (takes_one ? chosen + 1 : new->events.len); i++) {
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

/* Ids differ from run to run, so a comparison knows threads only by name. */
static void add_threads(struct graph_builder *builder, struct side_ids *source)
{
	const struct named_profile *profile = source->profile;
	bool shows_commands = false;

	vec_for_each(thread, &profile->threads)
		shows_commands |=
			!builder->is_comparison && thread->comm != profile->threads.items[0].comm;
	vec_for_each(thread, &profile->threads) {
		autofree char *label = builder->is_comparison ?
					       xstrdup(thread->comm) :
					       xasprintf("%s (%d)", thread->comm, thread->tid);

		vec_push(&source->threads, intern__add_str(&builder->graph->threads, label));
		if (shows_commands)
			vec_push(&source->commands,
				 add_function(builder, xstrdup(thread->comm), "", FLAME_COMMAND));
	}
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

		if (!function->inlined && function->kind != CODE_BLOCKED &&
		    function->kind != CODE_RUNNABLE && function->kind != CODE_UNKNOWN_STATE)
			break;
	}
	return (u32)(depth - 1 - self);
}

static void add_costs(struct flame_graph *graph, const struct side_ids *source,
		      enum flame_side side)
{
	const struct named_profile *profile = source->profile;
	autovec u32_vec path = { 0 };
	bool has_callers = false;

	vec_for_each(sample, &profile->samples) {
		u32 event = source->events.items[sample->event];
		size_t depth;
		const u32 *frames = named_profile__stack(profile, sample->stack, &depth);

		if (event == NO_ID)
			continue;
		has_callers |= depth > 1;
		path.len = 0;
		if (source->commands.len)
			vec_push(&path, source->commands.items[sample->thread]);
		for (size_t i = 0; i < depth; i++)
			vec_push(
				&path,
				source->functions.items[profile->frames.items[frames[i]].function]);
		vec_push(&path, frames_past_self(profile, frames, depth));
		vec_push(&graph->costs,
			 { side, event, source->threads.items[sample->thread],
			   intern__add(&graph->stacks, path.items, path.len * sizeof(u32)),
			   sample->weight, sample->count });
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

	TRY(choose_events(&builder));
	/* The new side comes first, so that a function on both is described as it is now. */
	add_functions(&builder, &builder.sources[FLAME_AFTER]);
	add_threads(&builder, &builder.sources[FLAME_AFTER]);
	if (before) {
		note_shared_recording(graph, before, after);
		add_functions(&builder, &builder.sources[FLAME_BEFORE]);
		add_threads(&builder, &builder.sources[FLAME_BEFORE]);
	}
	sort_functions(&builder);
	if (before)
		add_costs(graph, &builder.sources[FLAME_BEFORE], FLAME_BEFORE);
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
	intern__free(&graph->threads);
	intern__free(&graph->stacks);
	vec_free(&graph->costs);
	str_vec__free(&graph->notes);
}

u32 flame_path__shared(const struct flame_path *a, const struct flame_path *b)
{
	u32 depth = 0;

	while (depth < MIN(a->depth, b->depth) &&
	       flame_path__at(a, depth) == flame_path__at(b, depth))
		depth++;
	return depth;
}

static int compare_paths(const void *left, const void *right)
{
	const struct flame_path *a = left, *b = right;
	u32 depth = flame_path__shared(a, b);

	if (depth == MIN(a->depth, b->depth))
		return COMPARE(a->depth, b->depth) ?: COMPARE(a->past_self, b->past_self);
	return COMPARE(flame_path__at(a, depth), flame_path__at(b, depth));
}

struct flame_path *flame_graph__sorted_paths(const struct flame_graph *graph, bool inverted)
{
	size_t count = intern__count(&graph->stacks);
	struct flame_path *paths = xcalloc(count, sizeof(*paths));

	for (u32 stack = 0; stack < count; stack++) {
		const u32 *root = intern__bytes(&graph->stacks, stack);
		u32 depth = (u32)(intern__size(&graph->stacks, stack) / sizeof(u32)) - 1;

		paths[stack] = (struct flame_path){ inverted ? root + depth - 1 : root,
						    inverted ? -1 : 1, depth, stack, root[depth] };
	}
	qsort(paths, count, sizeof(*paths), compare_paths);
	return paths;
}

static const struct {
	const char *name;
	unsigned int first_hue, hues;
} kinds[] = {
	[FLAME_NATIVE] = { "native", 12, 32 },	 [FLAME_INLINED] = { "inlined", 20, 26 },
	[FLAME_KERNEL] = { "kernel", 182, 24 },	 [FLAME_JIT] = { "jit", 85, 50 },
	[FLAME_UNKNOWN] = { "unknown", 220, 1 }, [FLAME_COMMAND] = { "command", 220, 1 },
	[FLAME_BLOCKED] = { "blocked", 232, 1 }, [FLAME_RUNNABLE] = { "runnable", 325, 1 },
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
