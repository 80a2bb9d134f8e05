#include "cmd/top/history.h"

#define ALL_EIGHTHS 8
/* Of the tables that find and count a sample. */
#define BYTES_AROUND_A_SAMPLE 96

/* Followed by the chain, the tracepoint's payload and the command's name. It has no padding. */
struct kept_sample {
	u64 ip;
	u32 user_version, kernel_version; /* of the address spaces */
	u32 event;
	s32 pid, tid, cpu;
	u32 chain_length;
	u32 payload_size;
	u16 cpumode;
	u16 origin;
	u16 has_chain;
	u16 was_unwound;
};

static struct address_space *find_space(const struct history *history, u32 version)
{
	return history->spaces.items[hashmap__get(&history->space_by_version, version, 0)];
}

/* A space that is shared never changes: its process goes on with a copy. */
static void keep_space(struct history *history, struct address_space *space)
{
	if (hashmap__get(&history->space_by_version, space->version, 0) != NO_ID)
		return;
	hashmap__put(&history->space_by_version, space->version, 0, (u32)history->spaces.len);
	vec_push(&history->spaces, space__share(space));
	history->bytes += space->spans.len * sizeof(struct span);
}

static struct history_counts *find_counts(struct history *history, const void *sample, size_t size)
{
	u32 id = intern__add(&history->samples, sample, size);

	if (id == history->counts.len) {
		vec_extend_to(&history->counts, id + 1, 0);
		history->bytes += size + BYTES_AROUND_A_SAMPLE;
	}
	return &history->counts.items[id];
}

/* Rounds up or down at random, so that on average the share that is kept is exact. */
static struct weight thin(struct history *history, struct weight weight, u32 eighths_kept)
{
	u64 samples;

	history->random_state =
		history->random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	samples = (weight.samples * eighths_kept + (history->random_state >> 61)) / ALL_EIGHTHS;
	if (samples == weight.samples)
		return weight;
	return (struct weight){ samples,
				weight.period / weight.samples * samples +
					weight.period % weight.samples * samples / weight.samples };
}

static void drop_the_faded(struct history *history)
{
	struct history kept = { .random_state = history->random_state };

	for (u32 id = 0; id < history->counts.len; id++) {
		const struct kept_sample *sample = intern__bytes(&history->samples, id);
		struct history_counts counts = history->counts.items[id];

		if (!counts.settled.samples && !counts.fresh.samples)
			continue;
		*find_counts(&kept, sample, intern__size(&history->samples, id)) = counts;
		keep_space(&kept, find_space(history, sample->user_version));
		keep_space(&kept, find_space(history, sample->kernel_version));
	}
	history__free(history);
	*history = kept;
}

static void drop_half(struct history *history)
{
	vec_for_each(counts, &history->counts) {
		counts->settled = thin(history, counts->settled, ALL_EIGHTHS / 2);
		counts->fresh = thin(history, counts->fresh, ALL_EIGHTHS / 2);
	}
	drop_the_faded(history);
}

void history__add(struct history *history, struct session *session,
		  const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	struct address_space *user = event->thread->process->space;
	struct address_space *kernel = session->machine.host.space;
	struct strbuf *bytes = &history->scratch;
	struct found_chain found = { 0 };
	bool has_chain = session__chain(session, event, &found);
	struct kept_sample kept = {
		.ip = sample->ip,
		.user_version = user->version,
		.kernel_version = kernel->version,
		.event = event->evsel->index,
		.pid = sample->pid,
		.tid = sample->tid,
		.cpu = sample->cpu,
		.chain_length = (u32)found.chain.length,
		.payload_size = sample->details->raw ? sample->details->raw_size : 0,
		.cpumode = sample->cpumode,
		.origin = (u16)found.origin,
		.has_chain = has_chain,
		.was_unwound = found.chain.was_unwound,
	};
	struct weight *fresh;

	strbuf__clear(bytes);
	strbuf__add(bytes, &kept, sizeof(kept));
	strbuf__add(bytes, found.chain.addresses, kept.chain_length * sizeof(u64));
	strbuf__add(bytes, sample->details->raw, kept.payload_size);
	strbuf__add_str(bytes, threads__comm_name(&session->machine.threads, event->thread->comm));
	fresh = &find_counts(history, bytes->data, bytes->len)->fresh;
	fresh->samples++;
	fresh->period += sample->period;
	keep_space(history, user);
	keep_space(history, kernel);
	while (history->bytes > MOST_HISTORY_BYTES)
		drop_half(history);
}

void history__settle(struct history *history, u32 eighths_kept)
{
	vec_for_each(counts, &history->counts) {
		struct weight old = thin(history, counts->settled, eighths_kept);

		*counts =
			(struct history_counts){ .settled = { old.samples + counts->fresh.samples,
							      old.period + counts->fresh.period } };
	}
	drop_the_faded(history);
}

static void replay_sample(const struct history *history, struct session *session, u32 id,
			  history_visitor *visit, void *context)
{
	const struct kept_sample *kept = intern__bytes(&history->samples, id);
	const unaligned_u64 *addresses = (const unaligned_u64 *)(kept + 1);
	const char *payload = (const char *)(addresses + kept->chain_length);
	struct weight weight = history->counts.items[id].settled;
	struct found_chain found = { { addresses, kept->chain_length, kept->was_unwound },
				     (enum stack_origin)kept->origin };
	struct sample_details details = { .raw = kept->payload_size ? payload : NULL,
					  .raw_size = kept->payload_size };
	struct process process = { .space = find_space(history, kept->user_version) };
	struct thread thread = {
		.pid = kept->pid,
		.tid = kept->tid,
		.comm = threads__comm(&session->machine.threads, payload + kept->payload_size),
		.process = &process,
	};
	struct session_event event = {
		.evsel = evlist__at(session->evlist, kept->event),
		.sample = { .ip = kept->ip,
			    .period = weight.period,
			    .pid = kept->pid,
			    .tid = kept->tid,
			    .cpu = kept->cpu,
			    .cpumode = (u8)kept->cpumode,
			    .details = &details },
		.thread = &thread,
		.kept_chain = kept->has_chain ? &found : NULL,
	};

	session->machine.host.space = find_space(history, kept->kernel_version);
	visit(context, &event, weight.samples);
}

void history__replay(const struct history *history, struct session *session, history_visitor *visit,
		     void *context)
{
	struct address_space *present_kernel = session->machine.host.space;

	for (u32 id = 0; id < history->counts.len; id++) {
		if (history->counts.items[id].settled.samples)
			replay_sample(history, session, id, visit, context);
	}
	session->machine.host.space = present_kernel;
}

void history__free(struct history *history)
{
	vec_for_each(space, &history->spaces)
		space__release(*space);
	vec_free(&history->spaces);
	hashmap__free(&history->space_by_version);
	intern__free(&history->samples);
	vec_free(&history->counts);
	strbuf__free(&history->scratch);
	history->bytes = 0;
}
