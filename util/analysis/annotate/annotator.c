#include "analysis/annotate/annotator.h"

void annotator__free(struct annotator *annotator)
{
	vec_for_each(index, &annotator->indexes)
		source_index__close(*index);
	vec_free(&annotator->indexes);
	hashmap__free(&annotator->index_by_dso);
	source_files__free(&annotator->sources);
}

static struct source_index *debug_info_of(struct annotator *annotator, struct dso *dso)
{
	u32 index = hashmap__add(&annotator->index_by_dso, dso->id, 0, annotator->indexes.len);

	if (index == annotator->indexes.len)
		vec_push(&annotator->indexes, source_index__open(dso));
	return annotator->indexes.items[index];
}

static void add_count(struct table_total *total, const struct address_count *count)
{
	total->period += count->period;
	total->samples += count->samples;
}

/* Returns the column of each of the table's events that is shown. To be freed. */
static u32 *choose_events(struct annotation *annotation)
{
	const struct hist_table *table = annotation->table;
	u32 *columns = xcalloc(table->nr_events, sizeof(*columns));

	annotation->totals =
		arena__alloc(&annotation->storage, table->nr_events * sizeof(*table->totals));
	for (u32 member = 0; member < table->nr_events; member++) {
		if (!hist_table__shows_member(annotation->hists, table, member))
			continue;
		columns[member] = annotation->nr_events;
		annotation->totals[annotation->nr_events++] = table->totals[member];
	}
	return columns;
}

static void count_samples(struct annotation *annotation, const struct sampled_function *function)
{
	const struct disassembly *code = &annotation->code;
	autofree u32 *columns = choose_events(annotation);
	size_t size = annotation->nr_events * sizeof(struct table_total);
	struct table_total *of_srclines =
		arena__zalloc(&annotation->storage, annotation->srclines.len * size);
	u64 astray = 0;

	annotation->sums = arena__zalloc(&annotation->storage, size);
	annotation->counts = arena__zalloc(&annotation->storage, code->instructions.len * size);
	for (size_t i = 0; i < annotation->srclines.len; i++)
		annotation->srclines.items[i].counts = &of_srclines[i * annotation->nr_events];
	vec_for_each(count, &function->counts) {
		u64 address = count->address - function->symbol->start + code->start;
		u32 index = disassembly__find(code, address);
		u32 srcline = annotation->origins.items[index].srcline;
		u32 column = columns[count->member];

		if (!count->is_caller && code->instructions.items[index].address != address)
			astray += count->samples;
		add_count(&annotation->sums[column], count);
		add_count(&annotation__counts(annotation, index)[column], count);
		if (srcline != NO_ID)
			add_count(&annotation->srclines.items[srcline].counts[column], count);
	}
	if (astray)
		vec_push(&annotation->notes,
			 xasprintf("%llu samples of %s are not at the start of an instruction, and "
				   "count for the one around them; the code that ran may differ "
				   "from this listing",
				   astray, function->symbol->name));
}

static const char *find_skid_note(const struct hists *hists, const struct hist_table *table)
{
	for (u32 i = 0; i < table->nr_events; i++) {
		const struct evsel *evsel =
			evlist__at(hists->session->evlist, table->leader->index + i);
		u32 type = evsel->attr.type;

		if (hists__counts_calls(hists, evsel))
			return "a call includes all that happens below it";
		if (evsel__is_clock(evsel))
			return "timer samples: cost lands on the instruction after the slow one";
		if (type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
		    !evsel->attr.precise_ip)
			return "imprecise event: cost can land several instructions late (try :pp)";
	}
	return NULL;
}

static struct error *list_code(struct annotation *annotation, struct annotator *annotator,
			       struct symbol *symbol)
{
	TRY(disassembly__read(&annotation->code, symbol, annotator->options));
	annotation__interleave(annotation, &annotator->sources,
			       debug_info_of(annotator, symbol->dso));
	annotation->skid_note = find_skid_note(annotator->hists, annotation->table);
	return NULL;
}

struct error *annotation__make(struct annotation *annotation, struct annotator *annotator,
			       const struct sampled_function *function)
{
	struct symbol *symbol = function->symbol;

	*annotation = (struct annotation){ .options = annotator->options,
					   .hists = annotator->hists,
					   .table = function->table };
	TRY(error__context(
		symbol->dso->line_mask ?
			annotation__list_source(annotation, &annotator->sources, function) :
			list_code(annotation, annotator, symbol),
		"cannot annotate %s", symbol->name));
	count_samples(annotation, function);
	return NULL;
}
