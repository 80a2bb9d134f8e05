#include "model/profile/builder.h"

#include <math.h>

#include "model/profile/address-lists.h"
#include "model/profile/branch-history.h"
#include "model/profile/merge.h"

/* Threads on several CPUs take turns, and each mostly has the labels that it had before. */
#define RECENT_LABEL_SETS 64

/* Stacks that recur are in every worker's part, so parts that are large together are merged. */
#define LEAST_BYTES_OF_PARTS (128UL << 20)
#define BATCHES_BETWEEN_CHECKS 8

/* Where the samples and moments that a batch added to a part begin. */
struct batch_mark {
	u64 batch;
	size_t sample, moment;
};

/* Its frames are those of the worker's resolver. */
struct profile_part {
	struct profile profile;
	struct address_lists listed;
	VEC(struct batch_mark) marks;
	u32 recent[RECENT_LABEL_SETS]; /* by tid; guesses */
	struct branch_history history;
	VEC(u8) absorbs; /* an enum tristate, by frame */

	/* While merging. */
	struct profile_import import;
	u32_vec merged_samples;
	size_t nr_merged_marks;
};

static inline u32 find_label_set(struct profile_part *part, const struct labelled *item)
{
	struct profile *profile = &part->profile;
	const struct profile_plan *plan = profile->plan;
	u32 *recent = &part->recent[(u32)item->event->sample.tid % RECENT_LABEL_SETS];
	u64 words[MOST_LABELS + 1], difference = *recent >= profile->spans.len;
	const u64 *known = difference ? words : profile__labels(profile, *recent);

	words[0] = pack_ids(item->event->evsel->index, item->event->thread->comm);
	difference |= words[0] ^ known[0];
	for (u32 i = 0; i < plan->nr_labels; i++) {
		words[i + 1] = plan->labels[i].capture(item);
		difference |= words[i + 1] ^ known[i + 1];
	}
	if (unlikely(difference))
		*recent = profile__add_label_set(profile, words);
	return *recent;
}

static const struct heap_range *allocation_of(const struct session_event *event)
{
	return event->evsel->heap_event ? sample__heap_range(&event->sample) : NULL;
}

/* What an allocation weighs itself is certain, so only the rest of its period adds variance. */
static struct wide_sum square_of(u64 period, const struct session_event *event)
{
	const struct heap_range *range = allocation_of(event);
	u64 certain = !range ? 0 : evsel__is_bytes(event->evsel) ? range->size : 1;
	double square = (double)MIN(period, 1ULL << 63) *
			(double)MIN(period - MIN(certain, period), 1ULL << 63);

	return (struct wide_sum){ (u64)(square / 0x1p64), (u64)fmod(square, 0x1p64) };
}

static inline u32 label(struct profile_part *part, const struct labelled *item)
{
	u32 label_set = find_label_set(part, item);

	time_span__widen(
		&part->profile.spans.items[label_set],
		(struct time_span){ session_event__start(item->event), item->event->sample.time });
	return label_set;
}

static struct profile_moment moment_of(const struct session_event *event, u64 period, u32 sample)
{
	struct profile_moment moment = { session_event__start(event), period, .sample = sample };

	if (event->state && event->summed) {
		moment.summed = event->summed;
		moment.window = (u32)(event->wait_end - event->wait_start);
		moment.slack = event->slack;
	}
	return moment;
}

static void count(struct profile *profile, const struct session_event *event,
		  const struct profile_sample *sample)
{
	u32 index = profile__add_sample(profile, sample);

	if (profile->plan->with_squares)
		profile__add_squares(profile, index, square_of(sample->period, event));
	if (profile->plan->with_moments)
		vec_push(&profile->moments, moment_of(event, sample->period, index));
}

static void count_branches(struct profile_part *part, struct labelled *item, bool only_named)
{
	const struct session_event *event = item->event;

	for (size_t i = 0; i < event->sample.details->nr_branches; i++) {
		const struct branch_entry *branch = item->branch =
			&event->sample.details->branches[i];

		if (only_named &&
		    !session_event__frame(event, session_event__frame_anywhere(event, branch->from))
			     ->symbol)
			continue;
		count(&part->profile, event,
		      &(struct profile_sample){ label(part, item),
						session_event__frame_anywhere(event, branch->to),
						NO_ID, event->sample.tid, 1, 1 });
	}
}

static void count_branch_history(struct profile_part *part, struct labelled *item)
{
	const struct session_event *event = item->event;
	struct branch_history *history = &part->history;

	branch_history__make(history, event, session_event__stack(event));
	item->branch_notes = history->notes.len ?
				     intern__add(item->bytes, history->notes.items,
						 history->notes.len * sizeof(struct branch_note)) :
				     NO_ID;
	count(&part->profile, event,
	      &(struct profile_sample){ label(part, item), session_event__leaf(event),
					profile__add_stack(&part->profile, &history->frames),
					event->sample.tid, event->sample.period, 1 });
}

static bool absorbs_callees(struct profile_part *part, const struct session_event *event,
			    frame_id frame)
{
	vec_extend_to(&part->absorbs, frame + 1UL, TRISTATE_UNSET);
	if (part->absorbs.items[frame] == TRISTATE_UNSET) {
		const struct symbol *symbol = session_event__frame(event, frame)->symbol;

		part->absorbs.items[frame] = symbol && !regexec(part->profile.plan->absorbers,
								symbol->name, 0, NULL, 0) ?
						     TRISTATE_YES :
						     TRISTATE_NO;
	}
	return part->absorbs.items[frame] == TRISTATE_YES;
}

/* The outermost function that absorbs its callees becomes the sampled one. */
static u32 add_stack_without_callees(struct profile_part *part, const struct session_event *event,
				     u32_vec frames, frame_id *leaf)
{
	for (size_t i = frames.len; i-- > 1;) {
		if (absorbs_callees(part, event, frames.items[i])) {
			frames = (u32_vec){ .items = frames.items + i, .len = frames.len - i };
			*leaf = frames.items[0];
			break;
		}
	}
	return profile__add_stack(&part->profile, &frames);
}

static inline struct profile_part *part_of(struct profile_builder *builder,
					   const struct worker *worker)
{
	struct profile_part *part = builder->parts[worker->index];

	if (unlikely(!part)) {
		part = builder->parts[worker->index] = xcalloc(1, sizeof(*part));
		part->profile = profile__new(builder->plan, NULL);
	}
	if (likely(part->marks.len && vec_last(&part->marks).batch == worker->batch))
		return part;
	vec_push(&part->marks,
		 { worker->batch, part->profile.samples.len, part->profile.moments.len });
	if (builder->most_part_bytes && part->marks.len % BATCHES_BETWEEN_CHECKS == 0 &&
	    profile__bytes(&part->profile) + worker->resolver.table.frames.len * BYTES_OF_AN_ENTRY >
		    builder->most_part_bytes)
		builder->tool.wants_pause = true;
	return part;
}

void profile_builder__add(struct profile_builder *builder, const struct session *session,
			  const struct session_event *event)
{
	const struct profile_plan *plan = builder->plan;
	struct profile_part *part = part_of(builder, event->worker);
	struct labelled item = { event,		  NULL, &part->profile.bytes, plan->time_origin,
				 plan->time_step, NO_ID };
	const u32_vec *frames;
	frame_id leaf;
	u32 labels, stack = NO_ID;

	if (plan->only_event && event->evsel != plan->only_event)
		return;
	if (unlikely(plan->counts_branches)) {
		count_branches(part, &item, session->options->filter.hide_unresolved);
		return;
	}
	if (unlikely(plan->with_branch_history)) {
		count_branch_history(part, &item);
		return;
	}
	labels = label(part, &item);
	if (builder->lists_addresses && address_lists__add(&part->listed, labels, event))
		return;
	leaf = session_event__leaf(event);
	frames = plan->with_stacks ? session_event__stack(event) : NULL;
	if (frames)
		stack = unlikely(plan->absorbers) ?
				add_stack_without_callees(part, event, *frames, &leaf) :
				profile__add_stack(&part->profile, frames);
	count(&part->profile, event,
	      &(struct profile_sample){ labels, leaf, stack, event->sample.tid,
					plan->weighs_latency ?
						MAX(event->sample.details->weight, 1) :
						event->sample.period,
					unlikely(plan->counts_objects) && allocation_of(event) ?
						allocation_of(event)->count :
						1 });
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	profile_builder__add(container_of(tool, struct profile_builder, tool), session, event);
}

void profile_builder__init(struct profile_builder *builder, const struct profile_plan *plan)
{
	*builder = (struct profile_builder){
		.tool = { .sample = take_sample,
			  .is_parallel = true,
			  .frames = plan->frames,
			  .stacks = plan->stacks,
			  .inlines = plan->inlines,
			  .wants_wakers = profile_plan__find_label(plan, label__waker) != NO_ID },
		.plan = plan
	};
}

/* The part with the earliest batch that is not merged yet, or NULL. */
static struct profile_part *next_part(const struct profile_builder *builder, size_t nr_parts)
{
	struct profile_part *next = NULL;

	for (size_t i = 0; i < nr_parts; i++) {
		struct profile_part *part = builder->parts[i];

		if (part && part->nr_merged_marks < part->marks.len &&
		    (!next || part->marks.items[part->nr_merged_marks].batch <
				      next->marks.items[next->nr_merged_marks].batch))
			next = part;
	}
	return next;
}

static void merge_batch(struct profile_part *part, struct profile *profile)
{
	const struct profile *from = &part->profile;
	struct batch_mark start = part->marks.items[part->nr_merged_marks++];
	struct batch_mark end =
		part->nr_merged_marks < part->marks.len ?
			part->marks.items[part->nr_merged_marks] :
			(struct batch_mark){ 0, from->samples.len, from->moments.len };

	for (size_t i = start.sample; i < end.sample; i++) {
		u32 index = part->import.into ?
				    profile_import__add(&part->import, from->samples.items[i]) :
				    profile__add_sample(profile, &from->samples.items[i]);

		if (from->squares.len)
			profile__add_squares(profile, index, from->squares.items[i]);
		if (from->moments.len)
			vec_push(&part->merged_samples, index);
	}
	for (size_t i = start.moment; i < end.moment; i++) {
		vec_push(&profile->moments, from->moments.items[i]);
		vec_last(&profile->moments).sample =
			part->merged_samples.items[from->moments.items[i].sample];
	}
}

/* An empty profile takes over a part's tables, so that part's ids hold as they are. */
static void adopt(struct profile *profile, struct profile_part *part, struct resolver *resolver,
		  bool is_only_part)
{
	struct profile from = part->profile;

	from.comms = profile->comms;
	from.frames = resolver->table;
	resolver->table = (struct frame_table){ 0 };
	resolver__free(resolver);
	profile__free(profile);
	part->profile = profile__new(from.plan, NULL);
	if (is_only_part) {
		part->marks.len = 0;
	} else {
		/* Its samples wait for their turn among those of the others. */
		vec_move(&part->profile.samples, &from.samples);
		vec_move(&part->profile.squares, &from.squares);
		vec_move(&part->profile.moments, &from.moments);
		hashmap__free(&from.sample_index);
		hashmap__reserve(&from.sample_index, part->profile.samples.len);
	}
	*profile = from;
}

static size_t size_of(const struct profile_part *part)
{
	return part ? part->profile.samples.len + part->profile.spans.len : 0;
}

static void merge_lists(struct profile_part *part, struct address_lists *merged)
{
	vec_for_each(list, &part->listed.lists) {
		struct address_list *whole;
		u32 index;

		if (part->import.into)
			list->labels = profile_import__label_set(&part->import, list->labels);
		index = address_lists__find(merged, list);
		whole = &merged->lists.items[index];
		if (whole->addresses.len)
			vec_append(&whole->addresses, list->addresses.items, list->addresses.len);
		else
			vec_move(&whole->addresses, &list->addresses);
	}
}

void profile_builder__empty_into(struct profile_builder *builder, struct session *session,
				 struct profile *profile)
{
	size_t nr_parts = session->workers.list.len, largest = 0, total = 0;
	struct profile_part **parts = builder->parts, *part;
	struct address_lists lists = { 0 };

	for (size_t i = 0; i < nr_parts; i++) {
		total += size_of(parts[i]);
		largest = size_of(parts[i]) > size_of(parts[largest]) ? i : largest;
	}
	for (size_t i = 0; total && i < nr_parts; i++) {
		struct resolver *resolver = &session->workers.list.items[i]->resolver;

		if (!parts[i])
			continue;
		if (i == largest && !profile->spans.len)
			adopt(profile, parts[i], resolver, size_of(parts[i]) == total);
		else
			parts[i]->import = (struct profile_import){ profile, &parts[i]->profile,
								    .frames = &resolver->table };
		hashmap__free(&parts[i]->profile.stacks.index);
		hashmap__free(&parts[i]->profile.sample_index);
	}
	while (total && (part = next_part(builder, nr_parts)))
		merge_batch(part, profile);
	for (size_t i = 0; i < nr_parts; i++) {
		if (parts[i])
			merge_lists(parts[i], &lists);
	}
	profile_builder__free(builder);
	address_lists__count(&lists, session->machine.store, profile);
}

/* Lists grow with every sample. Their order shows, so they are emptied at fixed moments only. */
static void merge_if_large(struct tool *tool, struct session *session)
{
	struct profile_builder *builder = container_of(tool, struct profile_builder, tool);
	size_t nr_parts = session->workers.list.len;

	if (builder->lists_addresses || tool->wants_pause) {
		profile_builder__empty_into(builder, session, builder->target);
		vec_for_each(worker, &session->workers.list)
			resolver__free(&(*worker)->resolver);
	}
	if (!builder->lists_addresses && nr_parts > 1)
		builder->most_part_bytes =
			MAX(LEAST_BYTES_OF_PARTS, profile__bytes(builder->target) / 2) / nr_parts;
}

struct error *profile_builder__run(struct profile_builder *builder, struct session *session,
				   struct profile *profile)
{
	const struct profile_plan *plan = builder->plan;
	struct error *error;

	*profile = profile__new(plan, &session->machine.threads.comms);
	builder->target = profile;
	builder->lists_addresses = plan->in_any_order && plan->frames.by_function &&
				   !plan->with_stacks && !plan->weighs_latency &&
				   !session->options->filter.symbols.len;
	builder->tool.pause = merge_if_large;
	error = session__run(session, &builder->tool);
	profile_builder__empty_into(builder, session, profile);
	return error;
}

void profile_builder__free(struct profile_builder *builder)
{
	for (size_t i = 0; i < MOST_THREADS; i++) {
		autofree struct profile_part *part = steal(builder->parts[i]);

		if (!part)
			continue;
		profile__free(&part->profile);
		address_lists__free(&part->listed);
		vec_free(&part->marks);
		branch_history__free(&part->history);
		vec_free(&part->absorbs);
		profile_import__free(&part->import);
		vec_free(&part->merged_samples);
	}
}

void profile_plan__allow_filter(struct profile_plan *plan, const struct sample_filter *filter)
{
	if (filter__looks_at_tasks(filter))
		profile_plan__add_label(plan, (struct label){ label__task, LABEL_NUMBER });
	if (filter->parallelisms.len)
		profile_plan__add_label(plan, (struct label){ label__parallelism, LABEL_NUMBER });
}

bool profile__has_chosen_task(const struct profile *profile, const struct sample_filter *filter,
			      u32 label_set)
{
	u64 task;

	if (!filter__takes_comm(filter, profile__comm(profile, label_set)))
		return false;
	if (filter->parallelisms.len &&
	    !int_vec__contains(&filter->parallelisms,
			       (int)profile__label(profile, label_set, label__parallelism)))
		return false;
	if (!filter__looks_at_tasks(filter))
		return true;
	task = profile__label(profile, label_set, label__task);
	return filter__takes_task(filter, (s32)(task >> 32), (s32)task);
}
