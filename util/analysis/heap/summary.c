#include "analysis/heap/summary.h"

#include "base/number.h"
#include "base/text.h"
#include "model/stacks/application.h"
#include "model/stacks/interpreter.h"

#define MOST_GROWING_SITES 5
#define NAMES_OF_A_SITE 4
#define LEAST_PERCENT_OF_PEAK 1

struct growing_site {
	const struct heap_site *site;
	double rate;
};

static void add_name(struct strbuf *out, const struct frame *frame, bool with_line)
{
	const struct place_list *places = with_line ? frame__places(frame, true) : NULL;
	const char *line =
		places && places->count ? places->places[places->count - 1].file_and_line : NULL;
	autofree char *name = frame__describe(frame);

	strbuf__add_str(out, name);
	if (line)
		strbuf__addf(out, " (%s)", line);
}

static void add_site(struct strbuf *out, const struct heap_site *site)
{
	static const struct stack_rules whole = { .max_depth = UINT32_MAX };
	__cleanup(stack__free) struct stack stack = { 0 };
	struct resolver *resolver = xcalloc(1, sizeof(*resolver));
	struct sample sample = { .callchain = site->chain.items,
				 .callchain_length = site->chain.len };
	autovec u64_vec shown = { 0 };
	size_t first;

	resolver->rules.with_symbols = true;
	sample__hide_interpreter(&sample, resolver, &site->thread, &shown);
	stack__walk(&stack, resolver, &site->thread,
		    &(struct call_chain){ sample.callchain, sample.callchain_length,
					  .origin = CHAIN_FROM_RECORDER },
		    &whole);
	stack__resolve(&stack, resolver, &site->thread, &sample, &whole, false);
	first = stack__find_application(resolver, &stack.frames).index;
	first = first < stack.frames.len ? first : 0;
	for (size_t i = first; i < MIN(stack.frames.len, first + NAMES_OF_A_SITE); i++) {
		const struct frame *frame = resolver__at(resolver, stack.frames.items[i]);

		if (i > first && frame->map &&
		    str_starts_with(frame->map->dso->short_name, "libc.so"))
			break;
		strbuf__add_str(out, i == first ? "" : " < ");
		add_name(out, frame, i < first + 2);
	}
	resolver__free(resolver);
	free(resolver);
}

static int compare_rates(const void *a, const void *b)
{
	const struct growing_site *left = a, *right = b;

	return COMPARE(right->rate, left->rate) ?: COMPARE(left->site, right->site);
}

static void add_growth(struct strbuf *out, const struct heap_ledger *heap, const char *prefix)
{
	autovec VEC(struct growing_site) growing = { 0 };

	vec_for_each(site, &heap->trends.sites) {
		double rate = heap_site__steady_growth(site, &heap->trends);

		if (rate > 0 && site->live_at[HEAP_CHECKPOINTS - 1] >=
					heap->totals.of[HEAP_PEAK] / 100 * LEAST_PERCENT_OF_PEAK)
			vec_push(&growing, { site, rate });
	}
	vec_sort(&growing, compare_rates);
	for (size_t i = 0; i < MIN(growing.len, MOST_GROWING_SITES); i++) {
		strbuf__addf(out, "%sGrows steadily, by %s a second: ", prefix,
			     readable_bytes((u64)growing.items[i].rate).text);
		add_site(out, growing.items[i].site);
		strbuf__add_char(out, '\n');
	}
}

void heap_summary__add(struct strbuf *out, struct session *session, const char *prefix)
{
	const struct heap_ledger *heap = &session->dispatcher.heap;
	const u64 *totals = heap->totals.of;

	if (!heap_ledger__is_open(heap))
		return;
	strbuf__addf(out, "%sHeap: %s allocated in %llu calls; ", prefix,
		     readable_bytes(totals[HEAP_ALLOCATED]).text, totals[HEAP_COUNT]);
	if (heap->totals.has_lost_frees)
		strbuf__add_str(out, "frees were lost, so the peak and what is live are unknown\n");
	else
		strbuf__addf(out, "%s at the peak; %s live at the end\n",
			     readable_bytes(totals[HEAP_PEAK]).text,
			     readable_bytes(totals[HEAP_LIVE]).text);
	if (totals[HEAP_MAPPED])
		strbuf__addf(out, "%sMapped apart from it: %s", prefix,
			     readable_bytes(totals[HEAP_MAPPED]).text);
	if (totals[HEAP_MAPPED] && !heap->totals.has_lost_frees)
		strbuf__addf(out, "; %s at the end",
			     readable_bytes(totals[HEAP_STILL_MAPPED]).text);
	strbuf__add_str(out, totals[HEAP_MAPPED] ? "\n" : "");
	if (!heap->totals.has_lost_frees)
		add_growth(out, heap, prefix);
}
