#include "analysis/hist/hierarchy.h"

#include "analysis/hist/row-order.h"

struct tree_builder {
	struct hists *hists;
	const struct hist_table *table;
	u32 level;
};

static int compare_cells_of_level(const void *left, const void *right, void *context)
{
	const struct hist_row *a = *(const struct hist_row *const *)left,
			      *b = *(const struct hist_row *const *)right;
	const struct tree_builder *builder = context;

	vec_for_each(column, &builder->hists->layout.order) {
		if (column->key && column->level == builder->level &&
		    a->cells[column->key_index] != b->cells[column->key_index])
			return COMPARE(a->cells[column->key_index], b->cells[column->key_index]);
	}
	return 0;
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct hierarchy_node *a = left, *b = right;
	const struct tree_builder *builder = context;

	return hists__compare_rows(builder->hists, builder->table, a->row, b->row, builder->level);
}

static const struct hist_row *sum_rows(const struct tree_builder *builder,
				       const struct hist_row *const *rows, size_t count)
{
	u32 nr_events = builder->table->nr_events;
	struct hist_row *sum = arena__zalloc(&builder->hists->storage,
					     sizeof(*sum) + nr_events * sizeof(sum->counts[0]));

	sum->cells = rows[0]->cells;
	for (size_t i = 0; i < count; i++) {
		for (u32 event = 0; event < nr_events; event++) {
			for (size_t metric = 0; metric <= METRIC_SAMPLES; metric++)
				sum->counts[event].values[metric] +=
					rows[i]->counts[event].values[metric];
		}
	}
	return sum;
}

static void add_children(struct tree_builder builder, struct hierarchy_node *parent,
			 const struct hist_row **rows, size_t count)
{
	struct tree_builder below = { builder.hists, builder.table, builder.level + 1 };
	autovec VEC(struct hierarchy_node) nodes = { 0 };

	qsort_r(rows, count, sizeof(struct hist_row *), compare_cells_of_level, &builder);
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct hierarchy_node node = { .row = rows[first] };

		while (end < count && !compare_cells_of_level(&rows[first], &rows[end], &builder))
			end++;
		if (below.level < builder.hists->layout.nr_levels) {
			node.row = sum_rows(&builder, rows + first, end - first);
			add_children(below, &node, rows + first, end - first);
		}
		vec_push(&nodes, node);
	}
	parent->nr_children = (u32)nodes.len;
	parent->children =
		arena__copy(&builder.hists->storage, nodes.items, nodes.len * sizeof(*parent));
	qsort_r(parent->children, nodes.len, sizeof(*parent), compare_nodes, &builder);
}

struct hierarchy_node hierarchy__build(struct hists *hists, const struct hist_table *table)
{
	autovec VEC(const struct hist_row *) rows = { 0 };
	struct hierarchy_node root = { 0 };

	vec_for_each(row, &table->rows)
		vec_push(&rows, *row);
	if (rows.len)
		add_children((struct tree_builder){ hists, table, 0 }, &root, rows.items, rows.len);
	return root;
}
