#include "analysis/hist/addresses.h"

struct address_lister {
	const struct hists *hists;
	address_counts *counts;
	struct hashmap count_of_call; /* by frame and member; an index in the counts */
	struct hashmap last_sample;   /* by symbol */
};

/* A wait ends in the kernel, and an allocation often in a library. The line is in a caller. */
bool hists__counts_calls(const struct hists *hists, const struct evsel *evsel)
{
	return tristate_or(hists->options->counts_calls,
			   evsel->is_off_cpu || evsel->heap_event ||
				   evsel == hists->session->selection.wall_event);
}

/* It has no symbol if it is to be left out. */
static struct address_count call_at(const struct hists *hists, frame_id id, u32 member)
{
	struct frame frame = *hists__frame(hists, id);
	bool is_shown;

	if (frame.kind == FRAME_NATIVE && frame.map && !frame.map->dso->line_mask) {
		/* A return address may lie in the next line, or even in the next function. */
		frame.ip -= frame.is_return_address;
		frame.symbol = dso__find_symbol(frame.map->dso, frame__address(&frame));
	}
	is_shown = frame.kind != FRAME_MARKER &&
		   filter__takes_frame(&hists->session->options->filter, &frame);
	return (struct address_count){ is_shown ? frame__find_symbol(&frame) : NULL,
				       frame__address(&frame), member, .is_caller = true };
}

static bool is_first_in_sample(struct address_lister *lister, const struct symbol *symbol,
			       u32 sample)
{
	if (hashmap__get(&lister->last_sample, (uintptr_t)symbol, 0) == sample)
		return false;
	hashmap__put(&lister->last_sample, (uintptr_t)symbol, 0, sample);
	return true;
}

static void count_call(struct address_lister *lister, frame_id id, u32 index, u32 member)
{
	const struct profile_sample *sample = &lister->hists->profile->samples.items[index];
	address_counts *counts = lister->counts;
	u32 place = hashmap__add(&lister->count_of_call, id, member, counts->len);
	struct address_count *count;

	if (place == counts->len)
		vec_push(counts, call_at(lister->hists, id, member));
	count = &counts->items[place];
	if (count->symbol && is_first_in_sample(lister, count->symbol, index)) {
		count->period += sample->period;
		count->samples += sample->count;
	}
}

static void count_sample(struct address_lister *lister, u32 index, const struct scope *scope)
{
	const struct hists *hists = lister->hists;
	const struct profile_sample *sample = &hists->profile->samples.items[index];
	const struct frame *leaf = hists__frame(hists, sample->leaf);
	const struct evsel *evsel =
		evlist__at(hists->session->evlist,
			   hists->tables.items[scope->table].leader->index + scope->member);
	const frame_id *frames;
	u32 depth;

	/* An allocation's own address lies inside its call too. */
	if (filter__takes_frame(&hists->session->options->filter, leaf))
		vec_push(lister->counts,
			 { frame__find_symbol(leaf), frame__address(leaf), scope->member,
			   evsel->heap_event != NOT_OF_THE_HEAP, sample->period, sample->count });
	if (!hists__counts_calls(hists, evsel))
		return;
	hashmap__put(&lister->last_sample, (uintptr_t)frame__find_symbol(leaf), 0, index);
	frames = profile__stack(hists->profile, sample->stack, &depth);
	for (u32 i = 0; i < depth; i++)
		count_call(lister, frames[i], index, scope->member);
}

/* A zoom into some code hides rows, but takes no samples from the functions in their graphs. */
void hists__list_addresses(const struct hists *hists, const struct hist_table *table,
			   address_counts *counts)
{
	struct address_lister lister = { hists, .counts = counts };
	size_t kept = 0;

	for (u32 i = 0; i < hists->profile->samples.len; i++) {
		u32 id = hists->scope_of_sample.items[i];

		if (id != NO_ID && &hists->tables.items[hists->scopes.items[id].table] == table)
			count_sample(&lister, i, &hists->scopes.items[id]);
	}
	vec_for_each(count, counts) {
		if (count->samples || !count->is_caller)
			counts->items[kept++] = *count;
	}
	counts->len = kept;
	hashmap__free(&lister.count_of_call);
	hashmap__free(&lister.last_sample);
}
