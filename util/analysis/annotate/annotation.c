#include "analysis/annotate/annotation.h"

void annotation__free(struct annotation *annotation)
{
	disassembly__free(&annotation->code);
	vec_free(&annotation->lines);
	vec_free(&annotation->origins);
	vec_free(&annotation->srclines);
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

static const struct table_total *counts_of_srcline(const struct annotation *annotation, u32 srcline)
{
	return annotation->srclines.items[srcline].counts;
}

void annotation__rank_srclines(const struct annotation *annotation, u32_vec *ranked)
{
	rank(annotation, counts_of_srcline, annotation->srclines.len, ranked);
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
