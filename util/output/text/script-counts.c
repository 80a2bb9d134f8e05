#include "output/text/script-counts.h"

#include "base/text.h"
#include "format/event/target.h"

#define THREAD_NAME_SIZE 16

enum cpu_map_form {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE
};

/* A reading that waits for the end of its round, which has the time. */
struct count {
	struct evsel *evsel;
	u32 cpu_index, thread_index;
	u64 value, enabled, running;
};

struct count_printer {
	struct evlist *evlist;
	struct output *out;
	int_vec cpus, threads;
	VEC(struct count) round;
	bool has_heading;
};

bool recording_holds_counts(const struct recording *recording)
{
	/* A stream has no features, but its events show that they were only counted. */
	evlist__for_each(evsel, &recording->evlist) {
		if (evsel->attr.sample_period || evsel->attr.sample_type & ~PERF_SAMPLE_IDENTIFIER)
			return recording->features.present[FEATURE_STAT];
	}
	return true;
}

static void read_cpu_mask(struct cursor *body, u16 nr_words, int_vec *cpus)
{
	size_t word_size = cursor__u16(body);

	if (word_size == sizeof(u64))
		cursor__u32(body);
	for (int first = 0; nr_words-- && !body->failed && first < MOST_CPUS;) {
		u64 word = word_size == sizeof(u64) ? cursor__u64(body) : cursor__u32(body);

		for (; word; word &= word - 1)
			vec_push(cpus, first + __builtin_ctzll(word));
		first += word_size == sizeof(u64) ? 64 : 32;
	}
}

/* -1 stands for any CPU. */
static void read_cpus(struct cursor body, int_vec *cpus)
{
	u16 form = cursor__u16(&body), count = cursor__u16(&body);

	cpus->len = 0;
	if (form == CPU_MAP_MASK) {
		read_cpu_mask(&body, count, cpus);
	} else if (form == CPU_MAP_RANGE) {
		int first = cursor__u16(&body), last = cursor__u16(&body);

		if (count)
			vec_push(cpus, -1);
		for (int cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
			vec_push(cpus, cpu);
	} else {
		while (count-- && cursor__left(&body) >= sizeof(u16))
			vec_push(cpus, (int16_t)cursor__u16(&body));
	}
}

static void read_threads(struct cursor body, int_vec *threads)
{
	threads->len = 0;
	for (u64 left = cursor__u64(&body); left && cursor__left(&body) >= sizeof(u64); left--) {
		vec_push(threads, (int)cursor__u64(&body));
		cursor__take(&body, THREAD_NAME_SIZE);
	}
}

/* An event outside the cores, or of one kind of core, has CPUs of its own. */
static void read_event_cpus(struct count_printer *printer, struct cursor body)
{
	const u64 update_of_cpus = 3;
	u64 kind = cursor__u64(&body);
	struct evsel *evsel = evlist__event_of_id(printer->evlist, cursor__u64(&body));

	if (evsel && kind == update_of_cpus)
		read_cpus(body, &evsel->cpus);
}

static struct error *read_count(struct count_printer *printer, struct cursor body)
{
	struct count count = { .evsel = evlist__event_of_id(printer->evlist, cursor__u64(&body)) };

	count.cpu_index = cursor__u32(&body);
	count.thread_index = cursor__u32(&body);
	count.value = cursor__u64(&body);
	count.enabled = cursor__u64(&body);
	count.running = cursor__u64(&body);
	if (body.failed || !count.evsel)
		return error__new("a count is cut off, or of no known event");
	vec_push(&printer->round, count);
	return NULL;
}

static int compare_counts(const void *a, const void *b)
{
	const struct count *x = a, *y = b;

	return COMPARE(x->evsel->index, y->evsel->index)	 ?:
		       COMPARE(x->thread_index, y->thread_index) ?:
		       COMPARE(x->cpu_index, y->cpu_index);
}

static int number_at(const int_vec *numbers, u32 index)
{
	return index < numbers->len ? numbers->items[index] : -1;
}

static void print_round(struct count_printer *printer, u64 time)
{
	struct strbuf *text = &printer->out->text;

	if (!printer->has_heading)
		strbuf__addf(text, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL",
			     "ENA", "RUN", "TIME", "EVENT");
	printer->has_heading = true;
	vec_sort(&printer->round, compare_counts);
	vec_for_each(count, &printer->round) {
		const int_vec *own_cpus = &count->evsel->cpus;
		bool uses_own_cpus = own_cpus->len && number_at(&printer->cpus, 0) >= 0;

		strbuf__addf(text, "%3d %8d %15llu %15llu %15llu %15llu %s\n",
			     number_at(uses_own_cpus ? own_cpus : &printer->cpus, count->cpu_index),
			     number_at(&printer->threads, count->thread_index), count->value,
			     count->enabled, count->running, time, evsel__name(count->evsel));
	}
	printer->round.len = 0;
	output__flush(printer->out);
}

static struct error *take_record(struct count_printer *printer, const struct record_header *record)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_STAT)
		return read_count(printer, body);
	if (record->type == RECORD_CPU_MAP) {
		read_cpus(body, &printer->cpus);
	} else if (record->type == RECORD_THREAD_MAP) {
		read_threads(body, &printer->threads);
	} else if (record->type == RECORD_EVENT_UPDATE) {
		read_event_cpus(printer, body);
	} else if (record->type == RECORD_STAT_ROUND) {
		cursor__u64(&body); /* whether it is the last */
		print_round(printer, cursor__u64(&body));
	}
	return NULL;
}

struct error *script_counts__print(struct reader *reader, struct output *out)
{
	struct count_printer printer = { .evlist = &reader->recording.evlist, .out = out };
	struct error *error = NULL;
	struct record record;

	if (reader->recording.swap)
		return error__new("%s holds counts in the other byte order, which cannot be read",
				  reader->name);
	while (!error && !out->error_code && reader__next(reader, &record))
		error = error__context(take_record(&printer, record.header), "%s: at offset %llu",
				       reader->name, record.offset);
	/* Its time is unknown. In a whole file, counts after the last round only repeat it. */
	if (printer.round.len && (reader->damage || !printer.has_heading))
		print_round(&printer, 0);
	if (!error && !printer.has_heading)
		error = error__new("%s holds neither samples nor counts", reader->name);
	vec_free(&printer.cpus);
	vec_free(&printer.threads);
	vec_free(&printer.round);
	return error ? error : reader__conclude(reader);
}
