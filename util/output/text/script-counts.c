#include "output/text/script-counts.h"

static void print_round(const struct count_reader *counts, bool with_heading, struct output *out)
{
	if (with_heading)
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
}

struct error *script_counts__print(struct reader *reader, struct output *out)
{
	__cleanup(count_reader__free) struct count_reader counts = { .reader = reader };
	u64 nr_printed = 0;

	for (bool is_whole = true; is_whole && !out->error_code;) {
		TRY(count_reader__next_round(&counts, &is_whole));
		/* In a whole file, counts after the last round only repeat it. */
		if (is_whole || (counts.round.len && (reader->damage || !nr_printed)))
			print_round(&counts, !nr_printed++, out);
	}
	if (!nr_printed)
		return error__new("%s holds neither samples nor counts", reader->name);
	return reader__conclude(reader);
}
