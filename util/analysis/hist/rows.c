#include "analysis/hist/rows.h"

#include "analysis/hist/sites.h"

#define SAMPLES_AHEAD 8
/* Latency is counted in fractions, so that small periods are not rounded away. */
#define PARTS_OF_A_PERIOD 1024

/* @depth is that of the row's own call graph in the sample's stack. */
typedef void visit_row(struct hists *hists, struct hist_row *row, u32 sample, u32 depth,
		       bool is_sampled);

static struct hist_row *add_row(struct hists *hists, const struct scope *scope, u32 site,
				frame_id frame, s32 tid)
{
	struct hist_table *table = &hists->tables.items[scope->table];
	const u32 *of_sample = (const u32 *)intern__bytes(&hists->tuples, scope->cells) + 1;
	const u32 *of_frame = intern__bytes(&hists->tuples, site);
	struct hist_row *row = arena__zalloc(
		&hists->storage, sizeof(*row) + table->nr_events * sizeof(row->counts[0]));
	u32 *cells = arena__alloc(&hists->storage, hists->layout.keys.len * sizeof(*cells));

	for (size_t i = 0; i < hists->layout.keys.len; i++)
		cells[i] = sort_key__is_of_frames(hists->layout.keys.items[i]) ? *of_frame++ :
										 *of_sample++;
	*row = (struct hist_row){ cells, site, frame, tid, .stamp = NO_ID };
	vec_push(&table->rows, row);
	return row;
}

static struct hist_row *find_row_slowly(struct hists *hists, const struct scope *scope, u32 site,
					frame_id frame, s32 tid)
{
	u32 index = (u32)hists->rows.len;
	struct latest_row *latest;

	vec_extend_to(&hists->latest_rows, site + 1UL, 0xff);
	latest = &hists->latest_rows.items[site];
	/* Most sites have one row, which then needs no index. */
	if (latest->index != NO_ID) {
		hashmap__put(&hists->row_by_cells, site, latest->scope_cells, latest->index);
		index = hashmap__add(&hists->row_by_cells, site, scope->cells, index);
	}
	if (index == hists->rows.len)
		vec_push(&hists->rows, add_row(hists, scope, site, frame, tid));
	*latest = (struct latest_row){ scope->cells, index, hists->rows.items[index] };
	return latest->row;
}

static inline struct hist_row *find_row(struct hists *hists, const struct scope *scope, u32 site,
					frame_id frame, s32 tid)
{
	return likely(site < hists->latest_rows.len &&
		      hists->latest_rows.items[site].scope_cells == scope->cells) ?
		       hists->latest_rows.items[site].row :
		       find_row_slowly(hists, scope, site, frame, tid);
}

/* Visits the sampled row, and then each other row that the stack goes through. */
static inline void visit_rows(struct hists *hists, u32 index, visit_row *visit)
{
	const struct profile *profile = hists->profile;
	const struct profile_sample *sample = &profile->samples.items[index];
	const struct scope scope = hists->scopes.items[hists->scope_of_sample.items[index]];
	u32 site = hists->sampled_sites.items[sample->leaf], depth;
	const frame_id *frames = profile__stack(profile, sample->stack, &depth);
	bool is_caller_first = hists__is_caller_first(hists);
	struct hist_row *row;

	if (index + SAMPLES_AHEAD < profile->samples.len && sample[SAMPLES_AHEAD].stack != NO_ID)
		prefetch(intern__bytes(&profile->stacks, sample[SAMPLES_AHEAD].stack));
	if (site != HIDDEN_SITE) {
		row = find_row(hists, &scope, site, sample->leaf, sample->tid);
		row->stamp = index;
		visit(hists, row, index, depth, true);
	}
	for (u32 i = 0; i < depth && hists->steps.len; i++) {
		frame_id frame = frames[is_caller_first ? depth - 1 - i : i];

		if (unlikely(hists->steps.items[frame].site == NO_ID))
			hists__make_step(hists, frame);
		site = hists->steps.items[frame].site;
		if (site == HIDDEN_SITE)
			continue;
		row = find_row(hists, &scope, site, frame, sample->tid);
		if (row->stamp != index) {
			row->stamp = index;
			visit(hists, row, index, depth - i, false);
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

static u64 latency_of(const struct profile_sample *sample, const struct scope *scope)
{
	return sample->period * PARTS_OF_A_PERIOD / scope->parallelism;
}

static inline void count_in_row(struct hists *hists, struct hist_row *row, u32 index, u32 depth,
				bool is_sampled)
{
	const struct profile_sample *sample = &hists->profile->samples.items[index];
	const struct scope *scope = &hists->scopes.items[hists->scope_of_sample.items[index]];
	u32 member = scope->member;
	struct row_counts *counts = &row->counts[member];

	counts->values[METRIC_CHILDREN] += sample->period;
	if (is_sampled) {
		counts->values[METRIC_SELF] += sample->period;
		counts->values[METRIC_SAMPLES] += sample->count;
		count_by_cpumode(counts, hists__frame(hists, sample->leaf)->cpumode,
				 sample->period);
	}
	if (unlikely(scope->parallelism)) {
		counts->values[METRIC_LATENCY_CHILDREN] += latency_of(sample, scope);
		counts->values[METRIC_LATENCY] += is_sampled ? latency_of(sample, scope) : 0;
	}
	if (sample->stack != NO_ID && member == 0) {
		row->longest_chain = MAX(row->longest_chain, depth);
		row->nr_uses++;
	}
}

/* Returns its scope, or NO_ID if the filters on threads leave it out. */
static u32 count_in_totals(struct hists *hists, const struct profile_sample *sample)
{
	u32 id = hists__scope(hists, sample);
	struct scope scope = hists->scopes.items[id];
	struct table_total *total;
	bool is_shown =
		scope.cells != NO_ID && hists__sampled_site(hists, sample->leaf) != HIDDEN_SITE;

	if (scope.table == NO_ID || (hists->session->options->filter.hide_unresolved &&
				     !frame__find_symbol(hists__frame(hists, sample->leaf))))
		return NO_ID;
	total = &hists->tables.items[scope.table].totals[scope.member];
	if (is_shown || !hists->options->relative) {
		total->period += sample->period;
		total->latency += scope.parallelism ? latency_of(sample, &scope) : 0;
		total->samples += sample->count;
	}
	return scope.cells == NO_ID ? NO_ID : id;
}

/* Its callers count also where a filter on code hides the sampled row. */
static bool has_rows(const struct hists *hists, u32 index)
{
	frame_id leaf = hists->profile->samples.items[index].leaf;

	return hists->scope_of_sample.items[index] != NO_ID &&
	       (hists->sampled_sites.items[leaf] != HIDDEN_SITE ||
		(hists->with_children && !hists->options->relative));
}

void hists__build_rows(struct hists *hists)
{
	const struct profile *profile = hists->profile;

	hists__start_sites(hists);
	vec_reserve(&hists->scope_of_sample, profile->samples.len);
	vec_for_each(sample, &profile->samples)
		vec_push(&hists->scope_of_sample, count_in_totals(hists, sample));
	for (u32 i = 0; i < profile->samples.len; i++) {
		if (has_rows(hists, i))
			visit_rows(hists, i, count_in_row);
	}
}

static inline void note_use(struct hists *hists, struct hist_row *row, u32 sample, u32 depth,
			    bool is_sampled)
{
	if (row->uses)
		row->uses[row->nr_uses++] = sample;
}

void hists__index_chains(struct hists *hists, const struct hist_table *table, u64 least_weight)
{
	vec_for_each(slot, &table->rows) {
		struct hist_row *row = *slot;

		row->stamp = NO_ID;
		if (hist_row__weight(hists, row) < least_weight) {
			row->uses = NULL;
			continue;
		}
		row->uses = row->uses ?: arena__alloc(&hists->storage, row->nr_uses * sizeof(u32));
		row->nr_uses = 0;
	}
	for (u32 i = 0; i < hists->profile->samples.len; i++) {
		const struct scope *scope;

		if (hists->profile->samples.items[i].stack == NO_ID || !has_rows(hists, i))
			continue;
		scope = &hists->scopes.items[hists->scope_of_sample.items[i]];
		if (&hists->tables.items[scope->table] == table && scope->member == 0)
			visit_rows(hists, i, note_use);
	}
}
