/* The keys that apply to every recording, and the list of all. */
#include "analysis/hist/sort-key.h"

#include <strings.h>

static void describe_comm(struct cell_draft *cell, u64 word)
{
	cell__describe_text(cell, comms__name(cell->profile->comms, (comm_id)word));
}

static void describe_parent(struct cell_draft *cell, u64 frame)
{
	const struct symbol *parent =
		frame == NO_ID ? NULL : frame__find_symbol(cell__frame(cell, frame));

	cell__describe_text(cell, cell__order_known_first(cell, parent) ? parent->name : "[other]");
}

static const struct sort_key common_sort_keys[] = {
	{ "pid", "    Pid:Command", .label = { label__thread, LABEL_COMM },
	  .describe = cell__describe_task },
	{ "comm", "Command", .label = { label__event_and_comm, LABEL_COMM },
	  .describe = describe_comm },
	{ "dso", "Shared Object", .describe = cell__describe_dso },
	{ "symbol", "Symbol", .describe = cell__describe_symbol, .ragged = true, .has_level = true,
	  .needs_symbols = true },
	{ "parent", "Parent symbol", .describe = describe_parent, .is_parent = true,
	  .needs_symbols = true },
	{ "cpu", "CPU", .label.capture = label__cpu, .describe = cell__describe_cpu,
	  .right_aligned = true, .never_cut = true },
	{ .name = NULL },
};

static const struct sort_key *const tables[] = { common_sort_keys,  sample_sort_keys,
						 trace_sort_keys,   code_sort_keys,
						 branch_sort_keys,  memory_sort_keys,
						 process_sort_keys, wait_sort_keys };

const struct sort_key *sort_key__find(const char *name)
{
	const struct sort_key *first = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++) {
			if (tables[i] == wait_sort_keys && strcasecmp(key->name, name) == 0)
				return key;
			if (!first && strncasecmp(key->name, name, strlen(name)) == 0)
				first = key;
		}
	}
	return first;
}

void sort_key__list(str_vec *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++)
			vec_push(names, xstrdup(key->name));
	}
}

void sort_key__suggest(struct suggestion *suggestion)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	sort_key__list(&names);
	vec_for_each(name, &names)
		suggestion__offer(suggestion, *name);
}
