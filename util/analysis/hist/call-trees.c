#include "analysis/hist/call-trees.h"

#include "analysis/hist/rows.h"

#define TREES_PER_THREAD 8
/* Of all the trees under way. Each takes 64 bytes while its tree is built. */
#define MOST_CHAINS (4UL << 20)

static void build(struct job *job)
{
	struct tree_job *work = container_of(job, struct tree_job, job);

	call_tree__build(&work->tree, work->trees->hists, work->row, work->trees->limits);
}

void call_trees__init(struct call_trees *trees, struct hists *hists, const struct hist_table *table,
		      struct call_tree_limits limits)
{
	*trees = (struct call_trees){ hists, limits, .pool = session__pool(hists->session) };
	vec_extend_to(&trees->jobs, (size_t)TREES_PER_THREAD * pool__threads(trees->pool), 0);
	if (hists->with_graphs)
		hists__index_chains(hists, table, limits.least_period);
}

void call_trees__expect(struct call_trees *trees, const struct hist_row *row)
{
	if (row->uses)
		vec_push(&trees->expected, row);
}

static void start_more(struct call_trees *trees)
{
	while (trees->nr_started < MIN(trees->expected.len, trees->nr_taken + trees->jobs.len)) {
		struct tree_job *work = &trees->jobs.items[trees->nr_started % trees->jobs.len];
		const struct hist_row *row = trees->expected.items[trees->nr_started];

		if (trees->nr_started > trees->nr_taken &&
		    trees->nr_chains + row->nr_uses > MOST_CHAINS)
			return;
		trees->nr_chains += row->nr_uses;
		trees->nr_started++;
		work->job.run = build;
		work->trees = trees;
		work->row = row;
		pool__submit(trees->pool, &work->job);
	}
}

const struct call_tree *call_trees__take(struct call_trees *trees, const struct hist_row *row)
{
	struct tree_job *work = &trees->jobs.items[trees->nr_taken % trees->jobs.len];

	if (!row->uses)
		return NULL;
	if (trees->nr_taken == trees->expected.len)
		call_trees__expect(trees, row);
	start_more(trees);
	pool__wait(trees->pool, &work->job);
	trees->nr_chains -= row->nr_uses;
	trees->nr_taken++;
	return &work->tree;
}

void call_trees__free(struct call_trees *trees)
{
	vec_for_each(work, &trees->jobs) {
		if (work->row)
			pool__wait(trees->pool, &work->job);
		call_tree__free(&work->tree);
	}
	vec_free(&trees->jobs);
	vec_free(&trees->expected);
}
