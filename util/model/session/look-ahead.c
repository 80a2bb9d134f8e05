#include "model/session/session.h"

/* As far as a usual call chain reaches. */
#define PREFETCHED_LINES 5

static void hash_chain(struct session *session, const struct record_header *record,
		       struct chain_ahead *ahead)
{
	const struct evsel *evsel = record->type == PERF_RECORD_SAMPLE ?
					    evlist__event_of(session->evlist, record) :
					    NULL;
	struct sample_details details;
	const struct thread *thread;
	struct sample sample;

	ahead->addresses = NULL;
	if (!evsel || evsel__samples(evsel, PERF_SAMPLE_STACK_USER) ||
	    !sample__decode(&evsel->layout, record, &sample, &details) || !sample.callchain)
		return;
	thread = threads__find(&session->machine.threads, sample.tid);
	ahead->addresses = sample.callchain;
	ahead->hash = call_chain__hash(
		&(struct call_chain){ sample.callchain, sample.callchain_length,
				      evsel->attr.sample_max_stack == UNWOUND_MAX_STACK });
	/* A guess, since a record in between may map something. A wrong one only fetches in vain.
	 */
	ahead->versions = thread ? machine__versions(&session->machine, thread) : 0;
	machine__prefetch_chain(&session->machine, ahead->hash, ahead->versions);
}

static void fetch_stack(struct session *session, struct chain_ahead *ahead)
{
	stack_id stack = ahead->addresses ? machine__peek_stack(&session->machine, ahead->hash,
								ahead->versions) :
					    NO_ID;

	if (stack < session->stack_health.counts.len)
		prefetch(&session->stack_health.counts.items[stack]);
	ahead->stack = session->tool->reads_every_stack ? stack : NO_ID;
	if (ahead->stack != NO_ID)
		prefetch(&session->machine.stacks.entries.items[stack]);
}

static void fetch_frames(const struct session *session, const struct chain_ahead *ahead)
{
	const struct intern_table *stacks = &session->machine.stacks;

	if (!ahead->addresses || ahead->stack >= intern__count(stacks))
		return;
	for (size_t line = 0; line < MIN(intern__size(stacks, ahead->stack), 4UL * CACHE_LINE);
	     line += CACHE_LINE)
		prefetch((const char *)intern__bytes(stacks, ahead->stack) + line);
}

void session__look_ahead_at_stacks(struct session *session, const struct queued_record *records,
				   size_t present, size_t count)
{
	struct chain_ahead *chains = session->ahead.chains;

	for (size_t line = 1; present + RECORD_DISTANCE < count && line < PREFETCHED_LINES; line++)
		prefetch((const char *)records[present + RECORD_DISTANCE].header +
			 line * CACHE_LINE);
	if (present + CHAIN_DISTANCE < count)
		hash_chain(session, records[present + CHAIN_DISTANCE].header,
			   &chains[(present + CHAIN_DISTANCE) % CHAINS_AHEAD]);
	if (present + STACK_DISTANCE < count)
		fetch_stack(session, &chains[(present + STACK_DISTANCE) % CHAINS_AHEAD]);
	if (present + FRAMES_DISTANCE < count)
		fetch_frames(session, &chains[(present + FRAMES_DISTANCE) % CHAINS_AHEAD]);
	session->ahead.present = &chains[present % CHAINS_AHEAD];
}
