#include "output/text/c2c-columns.h"

#include "output/text/table.h"

#define GAP 2
#define COUNT_WIDTH 7
#define WIDE_COUNT_WIDTH 8
#define ADDRESS_WIDTH (ADDRESS_DIGITS + 2)
#define LONGEST_SYMBOL 30
#define NODE_SHARES_WIDTH 21

enum cell_kind {
	CELL_INDEX,
	CELL_ADDRESS,
	CELL_SHARE_OF_TOTAL,
	CELL_SHARE_OF_LINE,
	CELL_COUNT,
	CELL_HOME_NODES,
	CELL_HOME_PLACES,
	CELL_PID,
	CELL_CODE_ADDRESS,
	CELL_LATENCY,
	CELL_NR_CPUS,
	/* These start at the left. */
	CELL_THREAD,
	CELL_SYMBOL,
	CELL_DSO,
	CELL_SOURCE,
	CELL_NODES,
};

struct c2c_column {
	const char *group; /* one that is wider than the column runs on over the next ones */
	const char *name;
	u32 width;
	enum cell_kind kind;
	int subject; /* an enum access_counter or latency_kind */
};

/* Appends ascending numbers as in "0,2-3". */
static void add_ranges(struct strbuf *text, const int_vec *numbers)
{
	const int *items = numbers->items;

	for (size_t first = 0, last; first < numbers->len; first = last + 1) {
		for (last = first; last + 1 < numbers->len && items[last + 1] == items[last] + 1;)
			last++;
		strbuf__addf(text, first ? ",%d" : "%d", items[first]);
		if (last > first)
			strbuf__addf(text, "-%d", items[last]);
	}
}

static void add_share_of_node(struct strbuf *text, u64 part, u64 whole)
{
	if (whole)
		strbuf__addf(text, " %5.1f%%", percent_of(part, whole));
	else
		strbuf__addf(text, " %6s", "n/a");
}

static void add_node(struct strbuf *text, const struct c2c_columns *columns,
		     const struct sharer *sharer, int node, size_t start)
{
	enum node_detail detail = (enum node_detail)columns->style.node_detail;
	autovec int_vec cpus = { 0 };
	u64 contended = 0, stores = 0;

	vec_for_each(use, &sharer->cpus) {
		if (use->node != node)
			continue;
		vec_push(&cpus, use->cpu);
		contended += use->contended;
		stores += use->stores;
	}
	if (!cpus.len && detail != NODE_SHARES)
		return;
	if (text->len > start)
		strbuf__add_char(text, ' ');
	if (!cpus.len) {
		strbuf__fill(text, ' ', NODE_SHARES_WIDTH - 1);
		return;
	}
	strbuf__addf(text, "%2d", node);
	if (detail == NODE_NUMBERS)
		return;
	strbuf__add_char(text, '{');
	if (detail == NODE_CPUS) {
		add_ranges(text, &cpus);
	} else {
		strbuf__add_decimal(text, cpus.len, 2, ' ');
		add_share_of_node(text, contended,
				  sharer->counts.of[columns->c2c->snoops->counted]);
		add_share_of_node(text, stores, sharer->counts.of[ACCESS_STORES]);
	}
	strbuf__add_char(text, '}');
}

static void add_nodes(struct strbuf *text, const struct c2c_columns *columns,
		      const struct sharer *sharer)
{
	size_t start = text->len;

	vec_for_each(node, &columns->c2c->topology.nodes)
		add_node(text, columns, sharer, *node, start);
	while (text->len > start && text->data[text->len - 1] == ' ')
		strbuf__set_len(text, text->len - 1);
	if (text->len == start)
		strbuf__add_str(text, "N/A");
}

static void add_symbol(struct strbuf *text, const struct c2c_columns *columns, const char *name)
{
	size_t length = strlen(name);

	strbuf__add(text, name,
		    columns->style.full_symbols ? length :
						  table__cut_length(name, length, LONGEST_SYMBOL));
}

static void add_sharer_cell(struct strbuf *text, const struct c2c_columns *columns,
			    const struct c2c_column *column, const struct sharer *sharer)
{
	switch (column->kind) {
	case CELL_ADDRESS:
		strbuf__addf(text, "0x%x", sharer->offset);
		break;
	case CELL_PID:
		strbuf__add_signed(text, sharer->pid, 0);
		break;
	case CELL_THREAD:
		strbuf__addf(text, "%7d:%s", sharer->tid, sharer->comm);
		break;
	case CELL_CODE_ADDRESS:
		strbuf__addf(text, "0x%llx", sharer->code_address);
		break;
	case CELL_LATENCY:
		strbuf__addf(text, "%.0f", sharer->mean_latency[column->subject]);
		break;
	case CELL_NR_CPUS:
		strbuf__add_decimal(text, sharer->cpus.len, 0, ' ');
		break;
	case CELL_SYMBOL:
		add_symbol(text, columns, sharer->symbol);
		break;
	case CELL_DSO:
		strbuf__add_str(text, sharer->dso);
		break;
	case CELL_SOURCE:
		strbuf__add_str(text, sharer->source);
		break;
	case CELL_NODES:
		add_nodes(text, columns, sharer);
		break;
	default:
		break;
	}
}

/* All but percentages, which can have a colour. */
static void add_cell(struct strbuf *text, const struct c2c_columns *columns,
		     const struct c2c_column *column, const struct shared_line *line,
		     const struct sharer *sharer)
{
	const struct memory_home *home = sharer ? &sharer->home : &line->home;
	const struct access_counts *counts = sharer ? &sharer->counts : &line->counts;

	if (column->kind == CELL_COUNT || column->kind == CELL_SHARE_OF_LINE)
		strbuf__add_decimal(text, counts->of[column->subject], 0, ' ');
	else if (column->kind == CELL_HOME_PLACES)
		strbuf__add_decimal(text, home->nr_places, 0, ' ');
	else if (column->kind == CELL_HOME_NODES && home->nodes.len)
		add_ranges(text, &home->nodes);
	else if (column->kind == CELL_HOME_NODES)
		strbuf__add_str(text, "N/A");
	else if (sharer)
		add_sharer_cell(text, columns, column, sharer);
	else if (column->kind == CELL_INDEX)
		strbuf__add_decimal(text, (u64)(line - columns->c2c->lines.items), 0, ' ');
	else if (column->kind == CELL_ADDRESS)
		strbuf__addf(text, "0x%llx", line->address);
}

void c2c_columns__print_row(const struct c2c_columns *columns, const struct shared_line *line,
			    const struct sharer *sharer, struct output *out)
{
	bool is_among_sharers = vec_last(&columns->list).kind == CELL_NODES;
	STRBUF(cell);

	vec_for_each(column, &columns->list) {
		int subject = column->subject;
		size_t start;

		strbuf__fill(&out->text, ' ', GAP);
		start = out->text.len;
		if (column->kind == CELL_SHARE_OF_TOTAL) {
			table__print_percent(out,
					     percent_of(line->counts.of[subject],
							columns->c2c->total.of[subject]),
					     column->width);
			continue;
		}
		if (column->kind == CELL_SHARE_OF_LINE && sharer) {
			table__print_percent(
				out,
				percent_of(sharer->counts.of[subject], line->counts.of[subject]),
				column->width);
			continue;
		}
		strbuf__clear(&cell);
		add_cell(&cell, columns, column, line, sharer);
		strbuf__add_right(&out->text, strbuf__str(&cell), cell.len,
				  column->kind < CELL_THREAD ? column->width : 0);
		if (column->kind != CELL_NODES)
			strbuf__pad(&out->text, start, column->width);
		if (column->kind == CELL_ADDRESS && is_among_sharers && !sharer)
			return;
	}
}

void c2c_columns__print_heading(const struct c2c_columns *columns, enum heading_row row,
				struct output *out)
{
	struct strbuf *text = &out->text;
	size_t start = text->len, position = 0;

	vec_for_each(column, &columns->list) {
		const char *label = row == HEADING_GROUPS ? column->group : column->name;

		position += GAP;
		strbuf__pad(text, start, position);
		if (row == HEADING_DOTS)
			strbuf__fill(text, '.', column->width);
		else if (label)
			strbuf__add_right(text, label, strlen(label), column->width);
		position += column->width;
	}
	strbuf__pad(text, start, position);
}

static void add(struct c2c_columns *columns, const char *group, const char *name, u32 width,
		enum cell_kind kind, int subject)
{
	vec_push(&columns->list, { group, name, width, kind, subject });
}

static void add_count(struct c2c_columns *columns, const char *group, const char *name,
		      enum access_counter counter)
{
	add(columns, group, name, COUNT_WIDTH, CELL_COUNT, counter);
}

static void add_address(struct c2c_columns *columns, const char *group, const char *name)
{
	add(columns, group, name, ADDRESS_WIDTH, CELL_ADDRESS, 0);
	add(columns, NULL, "Node", 4, CELL_HOME_NODES, 0);
	add(columns, NULL, "PA cnt", 6, CELL_HOME_PLACES, 0);
}

static void widen(struct c2c_columns *columns, const struct shared_line *line,
		  const struct sharer *sharer)
{
	STRBUF(cell);

	vec_for_each(column, &columns->list) {
		if (column->kind == CELL_NODES)
			continue;
		strbuf__clear(&cell);
		add_cell(&cell, columns, column, line, sharer);
		column->width = MAX(column->width, (u32)cell.len);
	}
}

void c2c_columns__of_lines(struct c2c_columns *columns, const struct c2c *c2c)
{
	const struct snoop_kind *snoops = c2c->snoops;
	bool of_peers = snoops->both == LOAD_PEER;

	columns->c2c = c2c;
	columns->list.len = 0;
	add(columns, NULL, "Index", 5, CELL_INDEX, 0);
	add_address(columns,
		    c2c->options->double_lines ? "------- Double-Cacheline -------" :
						 "----------- Cacheline ----------",
		    "Address");
	add(columns, snoops->heading, of_peers ? "Snoop" : "Hitm", COUNT_WIDTH, CELL_SHARE_OF_TOTAL,
	    snoops->counted);
	add_count(columns, of_peers ? "------- Load Peer -------" : "------- Load Hitm -------",
		  "Total", snoops->both);
	add_count(columns, NULL, of_peers ? "Local" : "LclHitm", snoops->local);
	add_count(columns, NULL, of_peers ? "Remote" : "RmtHitm", snoops->remote);
	add_count(columns, "Total", "records", ACCESS_RECORDS);
	add_count(columns, "Total", "Loads", ACCESS_LOADS);
	add_count(columns, "Total", "Stores", ACCESS_STORES);
	add_count(columns, "--------- Stores --------", "L1Hit", STORE_L1_HIT);
	add_count(columns, NULL, "L1Miss", STORE_L1_MISS);
	add_count(columns, NULL, "N/A", STORE_NO_LEVEL);
	add_count(columns, "----- Core Load Hit -----", "FB", LOAD_FILL_BUFFER);
	add_count(columns, NULL, "L1", LOAD_L1);
	add_count(columns, NULL, "L2", LOAD_L2);
	add(columns, "- LLC Load Hit --", "LclHit", WIDE_COUNT_WIDTH, CELL_COUNT, LOAD_LLC);
	add_count(columns, NULL, "LclHitm", LOAD_LOCAL_HITM);
	add(columns, "- RMT Load Hit --", "RmtHit", WIDE_COUNT_WIDTH, CELL_COUNT,
	    LOAD_REMOTE_CACHE);
	add_count(columns, NULL, "RmtHitm", LOAD_REMOTE_HITM);
	add(columns, "--- Load Dram ----", "Lcl", WIDE_COUNT_WIDTH, CELL_COUNT, LOAD_LOCAL_DRAM);
	add(columns, NULL, "Rmt", WIDE_COUNT_WIDTH, CELL_COUNT, LOAD_REMOTE_DRAM);
	vec_for_each(line, &c2c->lines)
		widen(columns, line, NULL);
}

static void add_share(struct c2c_columns *columns, const char *group, const char *name,
		      enum access_counter counter)
{
	add(columns, group, name, COUNT_WIDTH, CELL_SHARE_OF_LINE, counter);
}

static void add_names(struct c2c_columns *columns, const struct c2c_options *options)
{
	if (options->keys & SHARER_CODE)
		add(columns, NULL, "Symbol", sizeof("Symbol") - 1, CELL_SYMBOL, 0);
	if (options->keys & (SHARER_CODE | SHARER_DSO))
		add(columns, "Shared", "Object", sizeof("Object") - 1, CELL_DSO, 0);
	if (options->keys & SHARER_CODE && options->with_source)
		add(columns, NULL, "Source:Line", sizeof("Source:Line") - 1, CELL_SOURCE, 0);
}

void c2c_columns__of_sharers(struct c2c_columns *columns, const struct c2c *c2c,
			     struct c2c_style style)
{
	const struct snoop_kind *snoops = c2c->snoops;
	bool of_peers = snoops->both == LOAD_PEER;
	const char *const node_headings[] = { "Node",
					      of_peers ? "Node{cpus %peers %stores}" :
							 "Node{cpus %hitms %stores}",
					      "Node{cpu list}" };
	u32 keys = c2c->options->keys;

	columns->c2c = c2c;
	columns->style = style;
	columns->list.len = 0;
	add(columns, NULL, "Num", 5, CELL_INDEX, 0);
	add_share(columns, of_peers ? "-- Peer Snoop --" : "----- HITM -----",
		  of_peers ? "Rmt" : "RmtHitm", snoops->remote);
	add_share(columns, NULL, of_peers ? "Lcl" : "LclHitm", snoops->local);
	add_share(columns, "------- Store Refs ------", "L1 Hit", STORE_L1_HIT);
	add_share(columns, NULL, "L1 Miss", STORE_L1_MISS);
	add_share(columns, NULL, "N/A", STORE_NO_LEVEL);
	add_address(columns, "--------- Data address ---------", "Offset");
	if (keys & SHARER_PID)
		add(columns, NULL, "Pid", COUNT_WIDTH, CELL_PID, 0);
	if (keys & SHARER_TID)
		add(columns, NULL, "Tid", COUNT_WIDTH, CELL_THREAD, 0);
	if (keys & SHARER_CODE)
		add(columns, NULL, "Code address", ADDRESS_WIDTH, CELL_CODE_ADDRESS, 0);
	add(columns, "---------- cycles ----------", of_peers ? "rmt peer" : "rmt hitm",
	    WIDE_COUNT_WIDTH, CELL_LATENCY, LATENCY_REMOTE);
	add(columns, NULL, of_peers ? "lcl peer" : "lcl hitm", WIDE_COUNT_WIDTH, CELL_LATENCY,
	    LATENCY_LOCAL);
	add(columns, NULL, "load", WIDE_COUNT_WIDTH, CELL_LATENCY, LATENCY_UNCONTENDED);
	add_count(columns, "Total", "records", ACCESS_RECORDS);
	add(columns, "cpu", "cnt", WIDE_COUNT_WIDTH, CELL_NR_CPUS, 0);
	add_names(columns, c2c->options);
	add(columns, NULL, node_headings[style.node_detail], 4, CELL_NODES, 0);
	vec_for_each(line, &c2c->lines) {
		vec_for_each(sharer, &line->sharers)
			widen(columns, line, sharer);
	}
}

void c2c_columns__free(struct c2c_columns *columns)
{
	vec_free(&columns->list);
}
