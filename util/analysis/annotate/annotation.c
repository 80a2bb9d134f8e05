#include "analysis/annotate/annotation.h"

#include "analysis/annotate/interleave.h"

void annotator__init(struct annotator *annotator, struct hists *hists,
		     const struct annotate_options *options)
{
	*annotator = (struct annotator){
		.hists = hists,
		.options = options,
		.sources = { .options = options, .symfs = hists->machine->options->symfs },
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

static void count_samples(struct annotation *annotation, const struct machine *machine,
			  const struct sampled_function *function)
{
	const struct disassembly *code = &annotation->code;
	size_t size = annotation->nr_events * sizeof(struct table_total);
	u64 astray = 0;

	annotation->sums = arena__zalloc(&annotation->storage, size);
	annotation->counts = arena__zalloc(&annotation->storage, code->instructions.len * size);
	vec_for_each(place, &annotation->places)
		place->counts = arena__zalloc(&annotation->storage, size);
	vec_for_each(count, &function->counts) {
		u64 address = frame__address(machine__frame_at(machine, count->frame)) -
			      function->symbol->start + code->start;
		u32 index = disassembly__find(code, address);
		u32 place = annotation->origins.items[index].place;

		if (code->instructions.items[index].address != address)
			astray += count->samples;
		add_count(&annotation->sums[count->member], count);
		add_count(
			&annotation->counts[(size_t)index * annotation->nr_events + count->member],
			count);
		if (place != NO_ID)
			add_count(&annotation->places.items[place].counts[count->member], count);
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
	count_samples(annotation, annotator->hists->machine, function);
	return NULL;
}

void annotation__free(struct annotation *annotation)
{
	disassembly__free(&annotation->code);
	vec_free(&annotation->lines);
	vec_free(&annotation->origins);
	vec_free(&annotation->places);
	str_vec__free(&annotation->notes);
	arena__free(&annotation->storage);
}

double annotation__percent(const struct annotation *annotation, const struct table_total *counts,
			   u32 event)
{
	struct percent_type type = annotation->options->percent;
	const struct table_total *whole =
		type.is_global ? annotation->table->totals : annotation->sums;

	return type.by_hits ? percent_of(counts[event].samples, whole[event].samples) :
			      percent_of(counts[event].period, whole[event].period);
}

double annotation__heat(const struct annotation *annotation, const struct table_total *counts)
{
	double heat = 0;

	for (u32 event = 0; event < annotation->nr_events; event++)
		heat = MAX(heat, annotation__percent(annotation, counts, event));
	return heat;
}

typedef const struct table_total *counts_getter(const struct annotation *annotation, u32 index);

struct ranking {
	const struct annotation *annotation;
	counts_getter *counts_of;
};

static int compare_heat(const void *left, const void *right, void *context)
{
	const struct ranking *ranking = context;
	const struct annotation *annotation = ranking->annotation;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	for (u32 event = 0; event < annotation->nr_events; event++) {
		double of_a =
			annotation__percent(annotation, ranking->counts_of(annotation, a), event);
		double of_b =
			annotation__percent(annotation, ranking->counts_of(annotation, b), event);

		if (of_a != of_b)
			return COMPARE(of_b, of_a);
	}
	return COMPARE(a, b);
}

static void rank(const struct annotation *annotation, counts_getter *counts_of, size_t count,
		 u32_vec *ranked)
{
	for (u32 i = 0; i < count; i++) {
		if (annotation__heat(annotation, counts_of(annotation, i)) > 0)
			vec_push(ranked, i);
	}
	if (ranked->len)
		qsort_r(ranked->items, ranked->len, sizeof(u32), compare_heat,
			&(struct ranking){ annotation, counts_of });
}

void annotation__rank_instructions(const struct annotation *annotation, u32_vec *ranked)
{
	rank(annotation, annotation__counts, annotation->origins.len, ranked);
}

static const struct table_total *counts_of_place(const struct annotation *annotation, u32 place)
{
	return annotation->places.items[place].counts;
}

void annotation__rank_places(const struct annotation *annotation, u32_vec *ranked)
{
	rank(annotation, counts_of_place, annotation->places.len, ranked);
}

const char *annotation__skid_note(const struct hists *hists, const struct hist_table *table)
{
	for (u32 i = 0; i < table->nr_events; i++) {
		const struct evsel *evsel =
			evlist__at(hists->session->evlist, table->leader->index + i);
		u32 type = evsel->attr.type;

		if (evsel__is_clock(evsel))
			return "timer samples: cost lands on the instruction after the slow one";
		if (type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
		    !evsel->attr.precise_ip)
			return "imprecise event: cost can land several instructions late (try :pp)";
	}
	return NULL;
}
