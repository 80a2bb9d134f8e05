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
	const struct table_total *whole = type.is_global ? annotation->totals : annotation->sums;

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

struct ranking {
	const struct annotation *annotation;
	const struct table_total *counts; /* by what is ranked, and then by event */
};

static int compare_heat(const void *left, const void *right, void *context)
{
	const struct ranking *ranking = context;
	const struct annotation *annotation = ranking->annotation;
	size_t a = *(const u32 *)left, b = *(const u32 *)right, stride = annotation->nr_events;

	for (u32 event = 0; event < annotation->nr_events; event++) {
		double of_a = annotation__percent(annotation, &ranking->counts[a * stride], event);
		double of_b = annotation__percent(annotation, &ranking->counts[b * stride], event);

		if (of_a != of_b)
			return COMPARE(of_b, of_a);
	}
	return COMPARE(a, b);
}

static u32_vec rank(const struct annotation *annotation, const struct table_total *counts,
		    size_t count)
{
	u32_vec ranked = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (annotation__heat(annotation, &counts[i * annotation->nr_events]) > 0)
			vec_push(&ranked, (u32)i);
	}
	if (ranked.len)
		qsort_r(ranked.items, ranked.len, sizeof(u32), compare_heat,
			&(struct ranking){ annotation, counts });
	return ranked;
}

u32_vec annotation__rank_instructions(const struct annotation *annotation)
{
	return rank(annotation, annotation->counts, annotation->origins.len);
}

u32_vec annotation__rank_srclines(const struct annotation *annotation)
{
	size_t count = annotation->srclines.len;

	return rank(annotation, count ? annotation->srclines.items[0].counts : NULL, count);
}
