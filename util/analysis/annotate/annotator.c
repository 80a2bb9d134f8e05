#include "analysis/annotate/annotator.h"

#include "analysis/annotate/interleave.h"

void annotator__init(struct annotator *annotator, struct hists *hists,
		     const struct annotate_options *options)
{
	*annotator = (struct annotator){
		.hists = hists,
		.options = options,
		.sources = { .options = options, .symfs = hists->session->machine.options->symfs },
	};
}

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
	u32 index = hashmap__get(&annotator->index_by_dso, dso->id, 0);

	if (index == NO_ID) {
		index = (u32)annotator->indexes.len;
		hashmap__put(&annotator->index_by_dso, dso->id, 0, index);
		vec_push(&annotator->indexes, source_index__open(dso));
	}
	return annotator->indexes.items[index];
}

static void add_count(struct table_total *total, const struct address_count *count)
{
	total->period += count->period;
	total->samples += count->samples;
}

static void count_samples(struct annotation *annotation, const struct hists *hists,
			  const struct sampled_function *function)
{
	const struct disassembly *code = &annotation->code;
	size_t size = annotation->nr_events * sizeof(struct table_total);
	u64 astray = 0;

	annotation->sums = arena__zalloc(&annotation->storage, size);
	annotation->counts = arena__zalloc(&annotation->storage, code->instructions.len * size);
	vec_for_each(srcline, &annotation->srclines)
		srcline->counts = arena__zalloc(&annotation->storage, size);
	vec_for_each(count, &function->counts) {
		u64 address = frame__address(hists__frame(hists, count->frame)) -
			      function->symbol->start + code->start;
		u32 index = disassembly__find(code, address);
		u32 srcline = annotation->origins.items[index].srcline;

		if (code->instructions.items[index].address != address)
			astray += count->samples;
		add_count(&annotation->sums[count->member], count);
		add_count(
			&annotation->counts[(size_t)index * annotation->nr_events + count->member],
			count);
		if (srcline != NO_ID)
			add_count(&annotation->srclines.items[srcline].counts[count->member],
				  count);
	}
	if (astray)
		vec_push(&annotation->notes,
			 xasprintf("%llu samples of %s are not at the start of an instruction, and "
				   "count for the one around them; the code that ran may differ "
				   "from this listing",
				   astray, function->symbol->name));
}

struct error *annotation__make(struct annotation *annotation, struct annotator *annotator,
			       const struct sampled_function *function)
{
	struct symbol *symbol = function->symbol;

	*annotation = (struct annotation){ .options = annotator->options,
					   .table = function->table,
					   .nr_events = function->table->nr_events };
	TRY(error__context(disassembly__read(&annotation->code, symbol, annotator->options),
			   "cannot annotate %s", symbol->name));
	annotation__interleave(annotation, &annotator->sources,
			       debug_info_of(annotator, symbol->dso));
	count_samples(annotation, annotator->hists, function);
	return NULL;
}
