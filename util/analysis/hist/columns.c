#include "analysis/hist/columns.h"

#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/lacking.h"

#define WIDEST_COLUMN 65535

const struct metric metrics[NR_METRICS] = {
	{ "overhead", "Overhead", METRIC_SELF, 8, true },
	{ "overhead_sys", "sys", METRIC_KERNEL, 8, true },
	{ "overhead_us", "usr", METRIC_USER, 8, true },
	{ "overhead_guest_sys", "guest sys", METRIC_GUEST_KERNEL, 9, true },
	{ "overhead_guest_us", "guest usr", METRIC_GUEST_USER, 9, true },
	{ "overhead_children", "Children", METRIC_CHILDREN, 8, true },
	{ "latency", "Latency", METRIC_LATENCY, 8, true },
	{ "latency_children", "Latency", METRIC_LATENCY_CHILDREN, 7, true },
	{ "sample", "Samples", METRIC_SAMPLES, 12, false },
	{ "period", "Period", METRIC_SELF, 12, false },
};

static void add_column(column_list *list, struct column column)
{
	vec_for_each(present, list) {
		if (present->metric == column.metric && present->key == column.key)
			return;
	}
	vec_push(list, column);
}

static void add_metric(column_list *list, enum metric_id metric)
{
	add_column(list, (struct column){ .metric = &metrics[metric] });
}

static struct error *unknown_key(const char *name)
{
	struct suggestion nearest = { .typed = name };

	TRY(lacking__refuse("report", LACKS_SORT_KEY, name));
	sort_key__suggest(&nearest);
	for (size_t i = 0; i < NR_METRICS; i++)
		suggestion__offer(&nearest, metrics[i].name);
	return suggestion__error(&nearest, "sort key", "try comm, pid, dso, symbol, cpu or parent");
}

static struct error *add_key(struct column_layout *layout, column_list *list,
			     const struct sort_key *key, enum hist_mode mode, bool joins_level)
{
	struct column column = { .key = key };

	if (key->mode != HIST_NORMAL && key->mode != mode)
		return error__new("the sort key '%s' needs %s", key->name,
				  key->mode == HIST_BRANCH ?
					  "a recording with branch stacks, and -b" :
					  "--mem-mode");
	while (column.key_index < layout->keys.len && layout->keys.items[column.key_index] != key)
		column.key_index++;
	if (column.key_index == MOST_SORT_KEYS)
		return error__new("more than the limit of %d sort keys", MOST_SORT_KEYS);
	if (column.key_index == layout->keys.len) {
		vec_push(&layout->keys, key);
		layout->nr_levels += !joins_level;
	}
	column.level = layout->nr_levels - 1;
	/* A key of both -s and -F keeps the level that -s gave it. */
	vec_for_each(sorted, &layout->order) {
		if (sorted->key == key)
			column.level = sorted->level;
	}
	add_column(list, column);
	return NULL;
}

static bool is_vm_state(const struct sort_key *key)
{
	return key && str_equal(key->name, "vmstate");
}

static struct error *add_fields(struct column_layout *layout, column_list *list, const char *name,
				const struct column_request *request, bool joins_level)
{
	autovec sort_key_list found = { 0 };

	if (request->evlist)
		TRY(trace_keys__find(&layout->field_keys, request->evlist, name, &found));
	vec_for_each(key, &found)
		TRY(add_key(layout, list, *key, request->mode, joins_level || key != found.items));
	if (!found.len && is_vm_state(sort_key__find(name)))
		return error__remedy(
			error__new("the sort key 'vmstate' needs the states of a Lua VM"),
			"only a profile from misc.sysprof has them");
	return found.len ? NULL : unknown_key(name);
}

/* Where a tracepoint has a field of that name, the name means the field. */
static bool is_field(struct column_layout *layout, const char *name,
		     const struct column_request *request)
{
	autovec sort_key_list found = { 0 };

	if (request->evlist)
		error__free(trace_keys__find(&layout->field_keys, request->evlist, name, &found));
	return found.len;
}

static bool yields_to_fields(const struct sort_key *key, size_t metric)
{
	if (!key)
		return metric < NR_METRICS && metric__is_latency(&metrics[metric]);
	return key->label.capture == label__program || key->label.capture == label__parallelism ||
	       key->label.capture == label__process;
}

static struct error *add_named(struct column_layout *layout, column_list *list, const char *names,
			       const struct column_request *request)
{
	u32 levels_before_brace = NO_ID;
	__cleanup(str_vec__free) str_vec words = text_pieces(names, ", \t");

	if (!words.len)
		return error__new("the list of sort keys or fields is empty");
	vec_for_each(word, &words) {
		char *name = *word + (**word == '{');
		const struct sort_key *key;
		size_t metric = 0;
		bool joins_level;

		if (name != *word)
			levels_before_brace = layout->nr_levels;
		joins_level = layout->nr_levels > levels_before_brace;
		if (str_ends_with(name, "}")) {
			name[strlen(name) - 1] = '\0';
			levels_before_brace = NO_ID;
		}
		if (!*name || (names == request->default_sort && !request->has_pipeline_stages &&
			       str_ends_with(name, "p_stage_cyc")))
			continue;
		key = sort_key__find(name);
		while (metric < NR_METRICS &&
		       strncasecmp(metrics[metric].name, name, strlen(name)) != 0)
			metric++;
		if (yields_to_fields(key, metric) && is_field(layout, name, request))
			TRY(add_fields(layout, list, name, request, joins_level));
		/* Elsewhere, "vm" can be the field of a tracepoint. */
		else if (key && (request->has_vm_states || !is_vm_state(key)))
			TRY(add_key(layout, list, key, request->mode, joins_level));
		else if (metric == NR_METRICS || request->without_metrics)
			TRY(add_fields(layout, list, name, request, joins_level));
		else if ((metric != METRIC_CHILDREN && metric != METRIC_LATENCY_CHILDREN) ||
			 request->children)
			add_metric(list, (enum metric_id)metric);
		else if (request->hierarchy && list == &layout->shown)
			return error__new("--hierarchy has no column '%s'", metrics[metric].name);
	}
	return NULL;
}

static void add_shares(column_list *list, const struct column_request *request,
		       enum metric_id overhead, enum metric_id latency)
{
	if (request->by_latency)
		add_metric(list, latency);
	add_metric(list, overhead);
	if (request->show_latency)
		add_metric(list, latency);
}

static void add_default_metrics(column_list *shown, const struct column_request *request,
				bool with_shares)
{
	if (with_shares && request->children)
		add_shares(shown, request, METRIC_CHILDREN, METRIC_LATENCY_CHILDREN);
	if (with_shares)
		add_shares(shown, request, METRIC_SELF, METRIC_LATENCY);
	if (request->show_cpu_modes) {
		add_metric(shown, METRIC_KERNEL);
		add_metric(shown, METRIC_USER);
	}
	if (request->show_cpu_modes && request->show_guest_modes) {
		add_metric(shown, METRIC_GUEST_KERNEL);
		add_metric(shown, METRIC_GUEST_USER);
	}
	if (request->show_samples)
		add_metric(shown, METRIC_SAMPLES);
	if (request->show_period)
		add_metric(shown, METRIC_PERIOD);
}

/* Such a list of sort keys chooses the shares itself. */
static bool names_latency(struct column_layout *layout, const struct column_request *request)
{
	return request->sort && strstr(request->sort, "latency") && !request->by_latency &&
	       !is_field(layout, "latency", request);
}

static struct error *apply_widths(struct column_layout *layout, const char *widths)
{
	autofree char *copy = xstrdup(widths);
	char *rest = copy;

	vec_for_each(column, &layout->shown) {
		const char *word = rest ? text_trim(strsep(&rest, ",")) : "";
		u64 width = 0;

		if (*word && (!parse_u64(word, &width) || width > WIDEST_COLUMN))
			return error__new("-w: '%s' is not a width up to %d", word, WIDEST_COLUMN);
		column->chosen_width = (u32)width;
	}
	return NULL;
}

bool column_request__has_ipc(const struct column_request *request)
{
	return !request->without_metrics && request->mode != HIST_BRANCH && request->sort &&
	       strstr(request->sort, "symbol");
}

/* A list that starts with '+' adds to the default one. Each of the two lists ends with what only
 * the other has. */
struct error *column_layout__parse(struct column_layout *layout,
				   const struct column_request *request)
{
	const char *sort = request->sort, *fields = request->fields;
	bool only_fields = fields && fields[0] != '+';

	if (!only_fields && !request->without_metrics) {
		bool with_shares = !names_latency(layout, request);

		add_default_metrics(&layout->shown, request, with_shares);
		if (with_shares && request->children &&
		    !(sort && strstr(sort, "overhead_children")))
			add_shares(&layout->order, request, METRIC_CHILDREN,
				   METRIC_LATENCY_CHILDREN);
		if (with_shares && (request->by_latency || !(sort && strstr(sort, "overhead"))))
			add_shares(&layout->order, request, METRIC_SELF, METRIC_LATENCY);
	}
	if (sort ? sort[0] == '+' : !only_fields)
		TRY(add_named(layout, &layout->order, request->default_sort, request));
	if (sort)
		TRY(add_named(layout, &layout->order, sort + (sort[0] == '+'), request));
	if (column_request__has_ipc(request))
		TRY(add_named(layout, &layout->order, "ipc_null", request));
	if (request->add_parent)
		TRY(add_named(layout, &layout->order, "parent", request));
	if (fields)
		TRY(add_named(layout, &layout->shown, fields + !only_fields, request));
	vec_for_each(column, &layout->order)
		add_column(&layout->shown, *column);
	vec_for_each(column, &layout->shown) {
		add_column(&layout->order, *column);
		layout->has_latency |= column->metric && metric__is_latency(column->metric);
	}
	if (request->hierarchy && !layout->nr_levels)
		return error__new("--hierarchy needs a sort key such as comm, dso or symbol");
	return request->widths ? apply_widths(layout, request->widths) : NULL;
}

void column_layout__hide_filtered(struct column_layout *layout, const struct sample_filter *filter)
{
	bool any_left = false;

	vec_for_each(column, &layout->shown) {
		const char *name = column->key ? column->key->name : "";

		column->hidden = (str_equal(name, "comm") && filter->comms.len == 1) ||
				 (str_equal(name, "dso") && filter->dsos.len == 1) ||
				 (str_equal(name, "symbol") && filter->symbols.len == 1);
		any_left |= column->key && !column->hidden;
	}
	vec_for_each(column, &layout->shown)
		column->hidden &= any_left;
}

bool column_layout__has_key(const struct column_layout *layout, const char *name)
{
	vec_for_each(key, &layout->keys) {
		if (str_equal((*key)->name, name))
			return true;
	}
	return false;
}

void column_layout__free(struct column_layout *layout)
{
	vec_free(&layout->shown);
	vec_free(&layout->order);
	vec_free(&layout->keys);
	trace_keys__free(&layout->field_keys);
}
