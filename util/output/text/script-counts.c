#include "output/text/script-counts.h"

static bool print_round(void *output, const struct count_reader *counts, bool is_first)
{
	struct output *out = output;

	if (is_first)
		strbuf__addf(&out->text, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL",
			     "ENA", "RUN", "TIME", "EVENT");
	vec_for_each(count, &counts->round) {
		const mapped_threads *threads = &counts->threads;

		strbuf__addf(&out->text, "%3d %8d %15llu %15llu %15llu %15llu %s\n", count->cpu,
			     count->thread < threads->len ? threads->items[count->thread].tid : -1,
			     count->value, count->enabled, count->running, counts->time_ns,
			     evsel__name(count->evsel));
	}
	output__flush(out);
	return !out->error_code;
}

struct error *script_counts__read(struct reader *reader, round_taker *take, void *context)
{
	__cleanup(count_reader__free) struct count_reader counts = { .reader = reader };
	u64 nr_taken = 0;

	for (bool is_whole = true, wants_more = true; is_whole && wants_more;) {
		TRY(count_reader__next_round(&counts, &is_whole));
		/* In a whole file, counts after the last round only repeat it. */
		if (is_whole || (counts.round.len && (reader->damage || !nr_taken)))
			wants_more = take(context, &counts, !nr_taken++);
	}
	if (!nr_taken)
		return error__new("%s holds neither samples nor counts", reader->name);
	return reader__conclude(reader);
}

struct error *script_counts__print(struct reader *reader, struct output *out)
{
	return script_counts__read(reader, print_round, out);
}
