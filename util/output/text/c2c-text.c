#include "output/text/c2c-text.h"

#include "format/event/kinds.h"
#include "output/text/graph-text.h"

#define BANNER_RULE "=================================================\n"
#define LINE_RULE "  ----------------------------------------------------------------------\n"

/* Scripts look for upstream's titles, which are not all centred. */
static void print_banner(struct strbuf *text, int indent, const char *title)
{
	strbuf__addf(text, BANNER_RULE "%*s%-*s\n" BANNER_RULE, indent, "",
		     (int)strlen(BANNER_RULE) - 1 - indent, title);
}

static void print_label(struct strbuf *text, const char *label)
{
	strbuf__addf(text, "  %-34s: ", label);
}

static void print_count(struct strbuf *text, const char *label, u64 count)
{
	print_label(text, label);
	strbuf__addf(text, "%10llu\n", count);
}

static void print_share(struct strbuf *text, const char *label, u64 part, u64 whole)
{
	print_label(text, label);
	strbuf__addf(text, "%10.1f%%\n", percent_of(part, whole));
}

static void print_loads(struct strbuf *text, const u64 *of)
{
	u64 beyond_llc = of[LOAD_LOCAL_DRAM] + of[LOAD_REMOTE_DRAM] + of[LOAD_REMOTE_CACHE] +
			 of[LOAD_REMOTE_HITM];

	print_count(text, "Load Operations", of[ACCESS_LOADS]);
	print_count(text, "Loads - uncacheable", of[LOAD_UNCACHED]);
	print_count(text, "Loads - IO", of[LOAD_IO]);
	print_count(text, "Loads - Miss", of[LOAD_MISS]);
	print_count(text, "Loads - no mapping", of[LOAD_NO_ADDRESS]);
	print_count(text, "Load Fill Buffer Hit", of[LOAD_FILL_BUFFER]);
	print_count(text, "Load L1D hit", of[LOAD_L1]);
	print_count(text, "Load L2D hit", of[LOAD_L2]);
	print_count(text, "Load LLC hit", of[LOAD_LLC] + of[LOAD_LOCAL_HITM]);
	print_count(text, "Load Local HITM", of[LOAD_LOCAL_HITM]);
	print_count(text, "Load Remote HITM", of[LOAD_REMOTE_HITM]);
	print_count(text, "Load Remote HIT", of[LOAD_REMOTE_CACHE]);
	print_count(text, "Load Local DRAM", of[LOAD_LOCAL_DRAM]);
	print_count(text, "Load Remote DRAM", of[LOAD_REMOTE_DRAM]);
	print_count(text, "Load MESI State Exclusive", of[LOAD_DRAM_EXCLUSIVE]);
	print_count(text, "Load MESI State Shared", of[LOAD_DRAM_SHARED]);
	print_count(text, "Load LLC Misses", beyond_llc);
	print_count(text, "Load access blocked by data", of[ACCESS_BLOCKED_BY_DATA]);
	print_count(text, "Load access blocked by address", of[ACCESS_BLOCKED_BY_ADDRESS]);
	print_count(text, "Load HIT Local Peer", of[LOAD_LOCAL_PEER]);
	print_count(text, "Load HIT Remote Peer", of[LOAD_REMOTE_PEER]);
	print_share(text, "LLC Misses to Local DRAM", of[LOAD_LOCAL_DRAM], beyond_llc);
	print_share(text, "LLC Misses to Remote DRAM", of[LOAD_REMOTE_DRAM], beyond_llc);
	print_share(text, "LLC Misses to Remote cache (HIT)", of[LOAD_REMOTE_CACHE], beyond_llc);
	print_share(text, "LLC Misses to Remote cache (HITM)", of[LOAD_REMOTE_HITM], beyond_llc);
}

static void print_all_accesses(struct strbuf *text, const u64 *of)
{
	print_banner(text, 12, "Trace Event Information");
	print_count(text, "Total records", of[ACCESS_RECORDS]);
	print_count(text, "Locked Load/Store Operations", of[ACCESS_LOCKED]);
	print_loads(text, of);
	print_count(text, "Store Operations", of[ACCESS_STORES]);
	print_count(text, "Store - uncacheable", of[STORE_UNCACHED]);
	print_count(text, "Store - no mapping", of[STORE_NO_ADDRESS]);
	print_count(text, "Store L1D Hit", of[STORE_L1_HIT]);
	print_count(text, "Store L1D Miss", of[STORE_L1_MISS]);
	print_count(text, "Store No available memory level", of[STORE_NO_LEVEL]);
	print_count(text, "No Page Map Rejects", of[ACCESS_UNMAPPED]);
	print_count(text, "Unable to parse data source", of[ACCESS_UNPARSED]);
}

static void print_contended_accesses(struct strbuf *text, const struct c2c *c2c)
{
	const u64 *of = c2c->on_contended_lines.of;

	print_banner(text, 4, "Global Shared Cache Line Event Information");
	print_count(text, "Total Shared Cache Lines", c2c->nr_contended_lines);
	print_count(text, "Load HITs on shared lines", of[ACCESS_LOADS]);
	print_count(text, "Fill Buffer Hits on shared lines", of[LOAD_FILL_BUFFER]);
	print_count(text, "L1D hits on shared lines", of[LOAD_L1]);
	print_count(text, "L2D hits on shared lines", of[LOAD_L2]);
	print_count(text, "LLC hits on shared lines", of[LOAD_LLC] + of[LOAD_LOCAL_HITM]);
	print_count(text, "Load hits on peer cache or nodes", of[LOAD_PEER]);
	print_count(text, "Locked Access on shared lines", of[ACCESS_LOCKED]);
	print_count(text, "Blocked Access on shared lines",
		    of[ACCESS_BLOCKED_BY_DATA] + of[ACCESS_BLOCKED_BY_ADDRESS]);
	print_count(text, "Store HITs on shared lines", of[ACCESS_STORES]);
	print_count(text, "Store L1D hits on shared lines", of[STORE_L1_HIT]);
	print_count(text, "Store No available memory level", of[STORE_NO_LEVEL]);
	print_count(text, "Total Merged records", of[LOAD_HITM] + of[ACCESS_STORES]);
}

void c2c_text__print_totals(struct strbuf *text, const struct c2c *c2c)
{
	print_all_accesses(text, c2c->total.of);
	strbuf__add_char(text, '\n');
	print_contended_accesses(text, c2c);
	strbuf__add_char(text, '\n');
	print_banner(text, 17, "c2c details");
	evlist__for_each(evsel, c2c->session->evlist) {
		print_label(text, evsel->index ? "" : "Events");
		strbuf__addf(text, "%s\n", evsel__title(evsel));
	}
	print_label(text, "Cachelines sort on");
	strbuf__addf(text, "%s\n", c2c->snoops->title);
	print_label(text, "Cacheline data grouping");
	strbuf__add_str(text, "offset");
	sharer_keys__describe(c2c->options->keys, text);
	strbuf__add_char(text, '\n');
}

static void print_headings(struct output *out, const struct c2c_columns *columns)
{
	for (enum heading_row row = HEADING_GROUPS; row <= HEADING_DOTS; row++) {
		size_t start = out->text.len;

		c2c_columns__print_heading(columns, row, out);
		out->text.data[start] = '#';
		strbuf__add_char(&out->text, '\n');
	}
	strbuf__add_str(&out->text, "#\n");
}

static bool print_row(struct output *out, const struct c2c_columns *columns,
		      const struct shared_line *line, const struct sharer *sharer)
{
	c2c_columns__print_row(columns, line, sharer, out);
	strbuf__add_char(&out->text, '\n');
	return output__relieve(out);
}

static void print_sharers(struct output *out, struct c2c *c2c, const struct c2c_columns *columns)
{
	struct graph_printer graphs = { 0 };

	if (c2c->hists.tables.len)
		graph_printer__init(&graphs, out, &c2c->hists, c2c->hists.tables.items);
	vec_for_each(line, &c2c->lines) {
		if (line == c2c->lines.items)
			print_headings(out, columns);
		else
			strbuf__add_char(&out->text, '\n');
		strbuf__add_str(&out->text, LINE_RULE);
		if (!print_row(out, columns, line, NULL))
			break;
		strbuf__add_str(&out->text, LINE_RULE);
		graphs.table_period = line->period;
		vec_for_each(sharer, &line->sharers) {
			if (!print_row(out, columns, line, sharer) || !sharer->stacks)
				continue;
			graphs.trees.limits = c2c__tree_limits(c2c, sharer);
			graph_printer__print(&graphs, sharer->stacks);
		}
	}
	graph_printer__free(&graphs);
}

void c2c_text__print_tables(struct output *out, struct c2c *c2c, struct c2c_style style)
{
	__cleanup(c2c_columns__free) struct c2c_columns columns = { 0 };

	strbuf__add_char(&out->text, '\n');
	print_banner(&out->text, 11, "Shared Data Cache Line Table");
	strbuf__add_str(&out->text, "#\n");
	c2c_columns__of_lines(&columns, c2c);
	print_headings(out, &columns);
	vec_for_each(line, &c2c->lines) {
		if (!print_row(out, &columns, line, NULL))
			return;
	}
	strbuf__add_char(&out->text, '\n');
	print_banner(&out->text, 6, "Shared Cache Line Distribution Pareto");
	strbuf__add_str(&out->text, "#\n");
	c2c_columns__of_sharers(&columns, c2c, style);
	print_sharers(out, c2c, &columns);
}
