#include "format/data/count-records.h"

#include <math.h>

#include "base/text.h"
#include "format/data/reader.h"
#include "format/event/target.h"

enum cpu_map_form {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE
};

enum config_term {
	TERM_AGGREGATION,
	TERM_INTERVAL,
	TERM_SCALE,
	TERM_CACHE_LEVEL
};

/* Upstream takes the record of a name, a unit or a scale to be at least this long. */
#define SHORTEST_UPDATE 48

static void end_padded(struct strbuf *out, size_t start)
{
	strbuf__fill(out, '\0', -(out->len - start) % sizeof(u64));
	record__end(out, start);
}

static void add_cpu_list(struct strbuf *out, const int_vec *cpus)
{
	const u16 head[] = { CPU_MAP_LIST, (u16)cpus->len };

	strbuf__add(out, head, sizeof(head));
	vec_for_each(cpu, cpus)
		strbuf__add(out, &(u16){ (u16)*cpu }, sizeof(u16));
}

void count_records__add_maps(struct strbuf *out, const int_vec *cpus, const mapped_threads *threads)
{
	size_t start = record__begin(out, RECORD_THREAD_MAP, 0);

	strbuf__add_u64(out, threads->len);
	vec_for_each(thread, threads) {
		strbuf__add_u64(out, (u64)(s64)thread->tid);
		strbuf__add(out, thread->name, THREAD_NAME_SIZE);
	}
	record__end(out, start);
	start = record__begin(out, RECORD_CPU_MAP, 0);
	add_cpu_list(out, cpus);
	end_padded(out, start);
}

void count_records__add_config(struct strbuf *out, const struct count_config *config)
{
	const u64 terms[][2] = { { TERM_AGGREGATION, config->aggregation },
				 { TERM_INTERVAL, config->interval_ms },
				 { TERM_SCALE, !config->no_scale } };
	size_t start = record__begin(out, RECORD_STAT_CONFIG, 0);

	strbuf__add_u64(out, ARRAY_SIZE(terms));
	strbuf__add(out, terms, sizeof(terms));
	record__end(out, start);
}

static void add_update(struct strbuf *out, const struct evsel *evsel, enum update_kind kind,
		       const void *bytes, size_t size)
{
	size_t start = record__begin(out, RECORD_EVENT_UPDATE, 0);

	strbuf__add_u64(out, kind);
	strbuf__add_u64(out, evsel->ids.items[0]);
	strbuf__add(out, bytes, size);
	strbuf__fill(out, '\0', SHORTEST_UPDATE - MIN(out->len - start, SHORTEST_UPDATE));
	end_padded(out, start);
}

void count_records__describe_event(struct strbuf *out, struct evsel *evsel, const int_vec *cpus)
{
	const char *name = evsel__name(evsel);
	STRBUF(list);

	add_update(out, evsel, UPDATE_NAME, name, strlen(name) + 1);
	if (evsel->unit)
		add_update(out, evsel, UPDATE_UNIT, evsel->unit, strlen(evsel->unit) + 1);
	if (evsel->scale != 1)
		add_update(out, evsel, UPDATE_SCALE, &evsel->scale, sizeof(evsel->scale));
	add_cpu_list(&list, cpus);
	if (cpus->len)
		add_update(out, evsel, UPDATE_CPUS, list.data, list.len);
}

void count_records__add_note(struct strbuf *out, const struct evsel *evsel, const char *key,
			     const char *format, ...)
{
	va_list arguments;
	STRBUF(note);

	strbuf__add(&note, key, strlen(key) + 1);
	va_start(arguments, format);
	strbuf__vaddf(&note, format, arguments);
	va_end(arguments);
	add_update(out, evsel, UPDATE_NOTE, note.data, note.len + 1);
}

void count_records__add_count(struct strbuf *out, const struct stored_count *count)
{
	size_t start = record__begin(out, RECORD_STAT, 0);

	strbuf__add_u64(out, count->evsel->ids.items[0]);
	strbuf__add_u32(out, (u32)count->cpu);
	strbuf__add_u32(out, count->thread);
	strbuf__add_u64(out, count->value);
	strbuf__add_u64(out, count->enabled);
	strbuf__add_u64(out, count->running);
	record__end(out, start);
}

void count_records__end_round(struct strbuf *out, u64 time_ns, bool is_total)
{
	size_t start = record__begin(out, RECORD_STAT_ROUND, 0);

	strbuf__add_u64(out, is_total);
	strbuf__add_u64(out, time_ns);
	record__end(out, start);
}

void cpu_map__read(struct cursor *body, int_vec *cpus)
{
	u16 form = cursor__u16(body);
	u16 count = cursor__u16(body);

	if (form == CPU_MAP_LIST) {
		for (; count && cursor__left(body); count--)
			vec_push(cpus, (int16_t)cursor__u16(body));
	} else if (form == CPU_MAP_MASK) {
		int word_size = cursor__u16(body) == sizeof(u32) ? sizeof(u32) : sizeof(u64);

		if (word_size == sizeof(u64))
			cursor__u32(body);
		for (int byte = 0; byte < count * word_size && cursor__left(body); byte++) {
			for (u32 bits = cursor__u8(body); bits; bits &= bits - 1)
				vec_push(cpus, 8 * byte + __builtin_ctz(bits));
		}
	} else if (form == CPU_MAP_RANGE) {
		int cpu = cursor__u16(body);

		if (count & 0xff)
			vec_push(cpus, -1);
		for (int last = cursor__u16(body); cpu <= last; cpu++)
			vec_push(cpus, cpu);
	}
}

static struct error *read_cpus(struct cursor body, int_vec *cpus)
{
	cpus->len = 0;
	cpu_map__read(&body, cpus);
	int_vec__normalize(cpus);
	if (cpus->len && (cpus->items[0] < -1 || vec_last(cpus) >= MOST_CPUS))
		return error__new("a CPU's number is outside the limit of %d", MOST_CPUS);
	return NULL;
}

static void read_threads(struct cursor body, mapped_threads *threads)
{
	threads->len = 0;
	for (u64 left = cursor__u64(&body); left && cursor__left(&body) >= sizeof(u64); left--) {
		struct mapped_thread thread = { .tid = (int)cursor__u64(&body) };
		const char *name = cursor__take(&body, THREAD_NAME_SIZE);

		if (name)
			memcpy(thread.name, name, THREAD_NAME_SIZE);
		vec_push(threads, thread);
	}
}

static void read_config(struct cursor body, struct count_config *config)
{
	for (u64 left = cursor__u64(&body); left && cursor__left(&body); left--) {
		u64 term = cursor__u64(&body), value = cursor__u64(&body);

		if (term == TERM_AGGREGATION)
			config->aggregation = value;
		else if (term == TERM_INTERVAL)
			config->interval_ms = value;
		else if (term == TERM_SCALE)
			config->no_scale = !value;
		else if (term == TERM_CACHE_LEVEL)
			config->cache_level = value;
		config->knows_caches |= term == TERM_CACHE_LEVEL;
	}
}

/* The first of perf 7's tool events from @index on, or NULL. */
static struct evsel *next_without_id(const struct evlist *evlist, u32 index)
{
	struct evsel *evsel;

	while ((evsel = evlist__at(evlist, index++)) && evsel->attr.type != UPSTREAM_TOOL_TYPE)
		;
	return evsel;
}

static struct error *read_update(struct count_reader *counts, struct cursor body)
{
	const struct evlist *evlist = &counts->reader->recording.evlist;
	u64 kind = cursor__u64(&body), id = cursor__u64(&body);
	struct evsel *evsel = evlist__event_of_id(evlist, id);

	if (!evsel || (!id && next_without_id(evlist, 0)))
		return NULL;
	if (kind == UPDATE_CPUS)
		return read_cpus(body, &evsel->cpus);
	if (kind == UPDATE_UNIT) {
		free(evsel->unit);
		evsel->unit = text_printable(cursor__cstring(&body));
	} else if (kind == UPDATE_SCALE) {
		u64 bits = cursor__u64(&body);

		memcpy(&evsel->scale, &bits, sizeof(bits));
		if (!isfinite(evsel->scale) || evsel->scale <= 0 || evsel->scale > 1e18)
			return error__new("the scale of '%s' is damaged", evsel__name(evsel));
	} else if (kind == UPDATE_NOTE) {
		char *key = xstrdup(cursor__cstring(&body));

		vec_push(&counts->notes, { evsel, key, xstrdup(cursor__cstring(&body)) });
	}
	return NULL;
}

/* Counts without an id come in the order of their events, and each event's start in one place. */
struct idless_counts {
	struct stored_count first;
	struct evsel *latest;
};

static struct evsel *event_of_count(const struct evlist *evlist, u64 id,
				    const struct stored_count *count, struct idless_counts *idless)
{
	struct evsel *tool = id ? NULL : next_without_id(evlist, 0);

	if (!tool)
		return evlist__event_of_id(evlist, id);
	if (!idless->latest)
		*idless = (struct idless_counts){ *count, tool };
	else if (count->cpu == idless->first.cpu && count->thread == idless->first.thread)
		idless->latest = next_without_id(evlist, idless->latest->index + 1);
	return idless->latest;
}

static struct error *read_count(struct count_reader *counts, struct cursor body,
				struct idless_counts *idless)
{
	u64 id = cursor__u64(&body);
	struct stored_count count = { .cpu = (int)cursor__u32(&body) };

	count.thread = cursor__u32(&body);
	count.value = cursor__u64(&body);
	count.enabled = cursor__u64(&body);
	count.running = cursor__u64(&body);
	count.evsel = event_of_count(&counts->reader->recording.evlist, id, &count, idless);
	if (body.failed || !count.evsel)
		return error__new("a count is cut off, or of no known event");
	vec_push(&counts->round, count);
	return NULL;
}

static struct error *take_record(struct count_reader *counts, const struct record_header *record,
				 struct idless_counts *idless)
{
	struct cursor body = record__body(record);

	switch (record->type) {
	case RECORD_STAT:
		return read_count(counts, body, idless);
	case RECORD_CPU_MAP:
		return read_cpus(body, &counts->cpus);
	case RECORD_EVENT_UPDATE:
		return read_update(counts, body);
	case RECORD_THREAD_MAP:
		read_threads(body, &counts->threads);
		break;
	case RECORD_STAT_CONFIG:
		read_config(body, &counts->config);
		break;
	case RECORD_STAT_ROUND:
		cursor__u64(&body); /* whether it is the total */
		counts->time_ns = cursor__u64(&body);
		break;
	default:
		break;
	}
	return NULL;
}

static int compare_counts(const void *a, const void *b)
{
	const struct stored_count *x = a, *y = b;

	return COMPARE(x->evsel->index, y->evsel->index) ?:
		       COMPARE(x->thread, y->thread)	 ?:
							   COMPARE(x->cpu, y->cpu);
}

/* Before perf 5.17 a count has its CPU's index in the event's map, and not the CPU's number. */
static void number_cpus(const int_vec *all_cpus, struct stored_count *first,
			const struct stored_count *end)
{
	bool has_own = first->evsel->cpus.len && all_cpus->len && all_cpus->items[0] >= 0;
	const int_vec *cpus = has_own ? &first->evsel->cpus : all_cpus;
	bool are_numbers = true;

	for (const struct stored_count *count = first; count < end; count++)
		are_numbers &= int_vec__contains(cpus, count->cpu);
	for (struct stored_count *count = first; !are_numbers && count < end; count++)
		count->cpu = (u32)count->cpu < cpus->len ? cpus->items[count->cpu] : -1;
}

struct error *count_reader__next_round(struct count_reader *counts, bool *is_whole)
{
	struct reader *reader = counts->reader;
	struct idless_counts idless = { 0 };
	struct record record;

	if (reader->recording.swap)
		return error__new("%s holds counts in the other byte order, which cannot be read",
				  reader->name);
	counts->round.len = counts->time_ns = 0;
	for (*is_whole = false; !*is_whole && reader__next(reader, &record);) {
		TRY(error__context(take_record(counts, record.header, &idless),
				   "%s: at offset %llu", reader->name, record.offset));
		*is_whole = record.header->type == RECORD_STAT_ROUND;
	}
	vec_sort(&counts->round, compare_counts);
	for (size_t first = 0, end = 0; first < counts->round.len; first = end) {
		struct stored_count *round = counts->round.items;

		while (end < counts->round.len && round[end].evsel == round[first].evsel)
			end++;
		number_cpus(&counts->cpus, round + first, round + end);
	}
	return NULL;
}

void count_reader__free(struct count_reader *counts)
{
	vec_for_each(note, &counts->notes) {
		free(note->key);
		free(note->value);
	}
	vec_free(&counts->notes);
	vec_free(&counts->cpus);
	vec_free(&counts->threads);
	vec_free(&counts->round);
}
