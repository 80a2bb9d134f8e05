/* Merges tallies into rows. A stack counts once for each row on it, in time linear in its depth. */
#include "analysis/hist/call-tree.h"
#include "analysis/hist/internal.h"

typedef void visit_row(struct hists *hists, struct hist_row *row, const struct tally *tally,
		       u32 first_step, bool is_sampled);

static struct hist_row *add_row(struct hists *hists, const struct scope *scope, u32 site,
				frame_id frame, s32 tid)
{
	struct attribution *attribution = hists->attribution;
	struct hist_table *table = &hists->tables.items[scope->table];
	const u32 *of_sample = (const u32 *)intern__bytes(&attribution->tuples, scope->cells) + 1;
	const u32 *of_frame = intern__bytes(&attribution->tuples, site);
	struct hist_row *row = arena__zalloc(
		&hists->storage, sizeof(*row) + table->nr_events * sizeof(row->counts[0]));
	u32 *cells = arena__alloc(&hists->storage, hists->layout.keys.len * sizeof(*cells));

	for (size_t i = 0; i < hists->layout.keys.len; i++)
		cells[i] = hists->layout.keys.items[i]->capture ? *of_sample++ : *of_frame++;
	row->cells = cells;
	row->frame = frame;
	row->tid = tid;
	vec_push(&table->rows, row);
	return row;
}

static u32 find_row_slowly(struct hists *hists, const struct scope *scope, u32 site, frame_id frame,
			   s32 tid)
{
	struct attribution *attribution = hists->attribution;
	u32 index = hashmap__get(&attribution->row_by_cells, site, scope->cells);

	if (index == NO_ID) {
		index = (u32)attribution->rows.len;
		vec_push(&attribution->rows, add_row(hists, scope, site, frame, tid));
		hashmap__put(&attribution->row_by_cells, site, scope->cells, index);
	}
	return index;
}

static inline struct hist_row *find_row(struct hists *hists, const struct scope *scope, u32 site,
					frame_id frame, s32 tid)
{
	u64 *latest = &hists->attribution->latest_row_of_site.items[site];

	if (unlikely(*latest >> 32 != scope->cells))
		*latest = pack_ids(scope->cells, find_row_slowly(hists, scope, site, frame, tid));
	return hists->attribution->rows.items[(u32)*latest];
}

/* Visits the sampled row, and then each other row that the stack goes through. */
static inline void visit_rows(struct hists *hists, const struct tally *tally, visit_row *visit)
{
	struct attribution *attribution = hists->attribution;
	const struct scope *scope = &attribution->scopes.items[tally->context];
	u32 site = attribution->sampled_site.items[tally->leaf];
	u32 stamp = ++attribution->latest_stamp;
	struct hist_row *row;
	const u32 *steps;
	size_t length;

	if (site != HIDDEN_SITE) {
		row = find_row(hists, scope, site, tally->leaf, tally->tid);
		row->stamp = stamp;
		visit(hists, row, tally, 0, true);
	}
	if (!hists->with_children || tally->chain == NO_ID)
		return;
	steps = hists__path_steps(hists, tally->chain, &length);
	for (u32 i = 0; i < length; i++) {
		const struct step *step = &hists->steps.items[steps[i]];

		if (step->site == HIDDEN_SITE)
			continue;
		row = find_row(hists, scope, step->site, step->frame, tally->tid);
		if (row->stamp != stamp) {
			row->stamp = stamp;
			visit(hists, row, tally, i, false);
		}
	}
}

static void count_by_cpumode(struct row_counts *counts, u8 cpumode, u64 period)
{
	if (cpumode == PERF_RECORD_MISC_KERNEL)
		counts->values[METRIC_KERNEL] += period;
	else if (cpumode == PERF_RECORD_MISC_USER)
		counts->values[METRIC_USER] += period;
	else if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		counts->values[METRIC_GUEST_KERNEL] += period;
	else if (cpumode == PERF_RECORD_MISC_GUEST_USER)
		counts->values[METRIC_GUEST_USER] += period;
}

static inline void count_in_row(struct hists *hists, struct hist_row *row,
				const struct tally *tally, u32 first_step, bool is_sampled)
{
	u32 member = hists->attribution->scopes.items[tally->context].member;
	struct row_counts *counts = &row->counts[member];

	counts->values[METRIC_CHILDREN] += tally->period;
	if (is_sampled) {
		counts->values[METRIC_SELF] += tally->period;
		counts->values[METRIC_SAMPLES] += tally->samples;
		count_by_cpumode(counts, machine__frame_at(hists->machine, tally->leaf)->cpumode,
				 tally->period);
	}
	if (tally->chain != NO_ID && member == 0) {
		u32 length =
			(u32)(intern__size(&hists->paths, tally->chain) / sizeof(u32)) - first_step;

		row->longest_chain = MAX(row->longest_chain, length);
		row->nr_uses++;
	}
}

/* Returns whether anything of the tally is shown. */
static bool count_in_totals(struct hists *hists, const struct tally *tally)
{
	struct scope scope = hists__scope(hists, tally->context);
	struct table_total *total = &hists->tables.items[scope.table].totals[scope.member];
	bool is_shown =
		scope.cells != NO_ID && hists__sampled_site(hists, tally->leaf) != HIDDEN_SITE;

	if (hists->session->options->filter.hide_unresolved &&
	    !machine__symbol(hists->machine, tally->leaf))
		return false;
	if (!is_shown && hists->options->relative)
		return false;
	total->period += tally->period;
	total->samples += tally->samples;
	return is_shown || (scope.cells != NO_ID && hists->with_children);
}

/* Of the frames with one site and privilege, the first stands for all. */
static frame_id representative_leaf(struct hists *hists, struct hashmap *first_by_site,
				    frame_id leaf)
{
	u32 site = hists__sampled_site(hists, leaf);
	u8 cpumode = machine__frame_at(hists->machine, leaf)->cpumode;
	frame_id first = hashmap__get(first_by_site, site, cpumode);

	if (first != NO_ID)
		return first;
	hashmap__put(first_by_site, site, cpumode, leaf);
	return leaf;
}

/* Each tally is then a row, or nearly. */
static void expect_rows(struct hists *hists, size_t count)
{
	hashmap__reserve(&hists->cell_keys.index, count);
	hashmap__reserve(&hists->attribution->tuples.index, count);
	hashmap__reserve(&hists->attribution->row_by_cells, count);
}

/* Stacks that differ only in their addresses within the same functions become one. */
static void merge_tallies(struct hists *hists)
{
	size_t count = hists->tallies.len;
	struct hashmap first_by_site = { 0 };

	if (hists->options->keep_addresses) {
		vec_for_each(tally, &hists->tallies)
			vec_push(&hists->by_address, *tally);
	}
	hashmap__free(&hists->tally_index);
	if (hists->tallies_by_function)
		expect_rows(hists, count);
	/* In place: the merged tallies never overtake those that are still to be read. */
	hists->tallies.len = 0;
	for (size_t i = 0; i < count; i++) {
		struct tally tally = hists->tallies.items[i];

		if (!count_in_totals(hists, &tally))
			continue;
		if (tally.chain != NO_ID)
			tally.chain = hists__path(hists, tally.chain);
		/* Unless call trees go over them again, merging costs as much as it saves. */
		if (tally.chain == NO_ID || !hists->with_graphs) {
			vec_push(&hists->tallies, tally);
			continue;
		}
		tally.leaf = representative_leaf(hists, &first_by_site, tally.leaf);
		hists__tally(hists, &tally);
	}
	hashmap__free(&first_by_site);
	hashmap__free(&hists->tally_index);
}

/* A zoom into some code hides rows, but takes no samples from the functions in their call graphs.
 */
void hists__list_addresses(struct hists *hists, const struct hist_table *table,
			   address_counts *counts)
{
	vec_for_each(tally, &hists->by_address) {
		struct scope scope = hists__scope(hists, tally->context);

		if (&hists->tables.items[scope.table] == table && scope.cells != NO_ID &&
		    filter__takes_frame(&hists->session->options->filter, hists->machine,
					tally->leaf))
			vec_push(counts,
				 { tally->leaf, scope.member, tally->period, tally->samples });
	}
}

void hists__build_rows(struct hists *hists)
{
	struct attribution *attribution = hists->attribution = attribution__new(hists);

	merge_tallies(hists);
	vec_extend_to(&attribution->latest_row_of_site, intern__count(&attribution->tuples), 0xff);
	vec_for_each(tally, &hists->tallies)
		visit_rows(hists, tally, count_in_row);
}

static inline void note_use(struct hists *hists, struct hist_row *row, const struct tally *tally,
			    u32 first_step, bool is_sampled)
{
	if (row->uses)
		row->uses[row->nr_uses++] =
			(struct chain_use){ (u32)(tally - hists->tallies.items), first_step };
}

void hists__index_chains(struct hists *hists, const struct hist_table *table, u64 least_weight)
{
	u32 table_index = (u32)(table - hists->tables.items);

	vec_for_each(slot, &table->rows) {
		struct hist_row *row = *slot;

		if (hist_row__weight(hists, row) < least_weight) {
			row->uses = NULL;
			continue;
		}
		row->uses = row->uses ? row->uses :
					arena__alloc(&hists->storage,
						     row->nr_uses * sizeof(*row->uses));
		row->nr_uses = 0;
	}
	vec_for_each(tally, &hists->tallies) {
		const struct scope *scope = &hists->attribution->scopes.items[tally->context];

		if (scope->table == table_index && scope->member == 0 && tally->chain != NO_ID)
			visit_rows(hists, tally, note_use);
	}
}
