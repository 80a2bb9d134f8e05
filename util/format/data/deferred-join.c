#include "format/data/deferred-join.h"

/* Samples whose threads still sleep in the kernel. Past this many bytes, they wait no longer. */
#define MOST_WAITING_BYTES (16U << 20)

void deferred_join__add_sample(struct deferred_join *join, const struct record_header *record)
{
	strbuf__add(&join->samples, record, record->size);
}

void deferred_join__add_chain(struct deferred_join *join, const struct record_header *record,
			      const struct sample *sample_id)
{
	struct deferred_chains *chains = join->chains;
	struct deferred_chain chain;

	if (!record__decode_deferred_chain(record, &chain))
		return;
	hashmap__put(&chains->offset_by_cookie, chain.cookie, (u32)sample_id->tid,
		     (u32)chains->records.len);
	strbuf__add(&chains->records, record, record->size);
}

static bool find_chain(const struct deferred_join *join, const struct sample *sample,
		       struct deferred_chain *chain)
{
	u64 cookie = sample->callchain[sample->callchain_length - 1];

	for (size_t i = 0; i < ARRAY_SIZE(join->chains); i++) {
		const struct deferred_chains *chains = &join->chains[i];
		u32 offset = hashmap__get(&chains->offset_by_cookie, cookie, (u32)sample->tid);

		if (offset == NO_ID)
			offset = hashmap__get(&chains->offset_by_cookie, cookie, (u32)-1);
		if (offset != NO_ID)
			return record__decode_deferred_chain(
				(const struct record_header *)(chains->records.data + offset),
				chain);
	}
	return false;
}

static void add_joined(const struct record_header *record, const struct sample *sample,
		       const struct deferred_chain *user, struct strbuf *out)
{
	const char *first = (const char *)record;
	const char *before = (const char *)(sample->callchain - 1);
	const char *after = (const char *)(sample->callchain + sample->callchain_length);
	size_t room = (RECORD_MAX_SIZE - record->size) / sizeof(u64) + sample->callchain_length;
	autovec u64_vec chain = { 0 };
	size_t start = out->len;

	sample__join_callchain(sample, user, &chain);
	chain.len = MIN(chain.len, room);
	strbuf__add(out, first, (size_t)(before - first));
	strbuf__add_u64(out, chain.len);
	strbuf__add(out, chain.items, chain.len * sizeof(u64));
	strbuf__add(out, after, (size_t)(first + record->size - after));
	record__end(out, start);
}

static void forget(struct deferred_chains *chains)
{
	strbuf__free(&chains->records);
	hashmap__free(&chains->offset_by_cookie);
}

void deferred_join__end_round(struct deferred_join *join, const struct evlist *evlist, bool is_last,
			      struct strbuf *out)
{
	const char *next = strbuf__str(&join->samples), *end = next + join->samples.len;
	const struct record_header *record;
	struct strbuf waiting = { 0 };

	while ((record = record__next(&next, end))) {
		const struct evsel *evsel = evlist__event_of(evlist, record);
		struct deferred_chain chain = { 0 };
		struct sample_details details;
		struct sample sample;

		if (!evsel || !sample__decode(&evsel->layout, record, &sample, &details) ||
		    !sample__is_deferred(&sample))
			continue;
		if (find_chain(join, &sample, &chain)) {
			add_joined(record, &sample, &chain, out);
		} else if (is_last || (size_t)(end - next) > MOST_WAITING_BYTES) {
			add_joined(record, &sample, &chain, out);
			join->unmatched++;
		} else {
			strbuf__add(&waiting, record, record->size);
		}
	}
	strbuf__free(&join->samples);
	join->samples = waiting;
	forget(&join->chains[1]);
	join->chains[1] = join->chains[0];
	join->chains[0] = (struct deferred_chains){ 0 };
}

void deferred_join__free(struct deferred_join *join)
{
	strbuf__free(&join->samples);
	forget(&join->chains[0]);
	forget(&join->chains[1]);
}
