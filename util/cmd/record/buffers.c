#include "cmd/record/buffers.h"

#include "base/log.h"
#include "capture/ring.h"
#include "format/event/loss-advice.h"

#define USUAL_RING (512ULL << 10)
#define LARGEST_DEFAULT_RING (32ULL << 20)
#define ALL_DEFAULT_RINGS (256ULL << 20)
/* Threads may switch a hundred times as often as they are sampled. */
#define OFF_CPU_RING (8ULL << 20)
/* A switch takes the room of a whole copy, however little it uses. These last 40 ms at 50 kHz. */
#define WANTED_SWITCHES 2048
#define ALL_OFF_CPU_RINGS (1ULL << 30)
#define MEMORY_TO_OFF_CPU_RINGS 16
/* --threads is given against losses. Room does here what more threads do upstream. */
#define THREADS_FACTOR 8
/* For an event with a fixed period, whose rate nobody knows. */
#define ASSUMED_FREQUENCY 4000
#define USUAL_SAMPLE 64
#define USUAL_CALL_CHAIN 256

/* How long the recorder may be away before a ring is full. */
#define WANTED_MILLISECONDS 100
/* One that runs without end is away while it changes pieces, and must be small on any machine. */
#define WANTED_MILLISECONDS_WITHOUT_END 500
#define ALL_RINGS_WITHOUT_END (64ULL << 20)
#define LEAST_MILLISECONDS 14
/* A counter's first samples come in a burst, until the kernel has found its period. */
#define WANTED_SAMPLES 16
#define FEWEST_SAMPLES 7
#define LOWEST_FITTED_FREQUENCY 499
#define SMALLEST_FITTED_COPY 4096

static u64 sample_size(const struct evsel *evsel)
{
	u64 chain = evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN) ? USUAL_CALL_CHAIN : 0;

	return MIN(USUAL_SAMPLE + chain + evsel->attr.sample_stack_user, RECORD_MAX_SIZE);
}

/* Events for different kinds of core never share a ring, but only the first is counted. */
static u64 bytes_a_second(const struct record_options *options)
{
	const struct evsel *first = evlist__at(&options->evlist, 0);
	u64 bytes = 0;

	evlist__for_each(evsel, &options->evlist) {
		bool is_elsewhere = evsel->cpus.len && first->cpus.len &&
				    !int_vec__contains(&evsel->cpus, first->cpus.items[0]);

		if (!evsel__is_dummy(evsel) && evsel->attr.sample_period && !is_elsewhere &&
		    evsel != options->switches && !evsel->heap_event)
			bytes += sample_size(evsel) *
				 (evsel->attr.freq ? evsel->attr.sample_freq : ASSUMED_FREQUENCY);
	}
	return bytes;
}

static u64 largest_sample(const struct record_options *options)
{
	u64 size = 0;

	evlist__for_each(evsel, &options->evlist)
		size = MAX(size, sample_size(evsel));
	return size;
}

static size_t grow_for_switches(const struct evsel *switches, size_t size, size_t nr_rings)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * (u64)getpagesize();
	u64 most = MIN(memory / MEMORY_TO_OFF_CPU_RINGS, ALL_OFF_CPU_RINGS);

	while (!switches->attr.exclude_kernel && size < sample_size(switches) * WANTED_SWITCHES &&
	       size * 2 * nr_rings <= most)
		size *= 2;
	return size;
}

static size_t wanted_size(const struct record_options *options, size_t nr_rings)
{
	u64 milliseconds = options->steward ? WANTED_MILLISECONDS_WITHOUT_END : WANTED_MILLISECONDS;
	u64 most = options->steward ? ALL_RINGS_WITHOUT_END : ALL_DEFAULT_RINGS;
	u64 wanted = MAX(bytes_a_second(options) * milliseconds / 1000,
			 largest_sample(options) * WANTED_SAMPLES);
	size_t size = USUAL_RING;

	if (options->threads.given)
		wanted = MAX(wanted, USUAL_RING) * THREADS_FACTOR;
	if (options->off_cpu)
		wanted = MAX(wanted, MAX(OFF_CPU_RING, sample_size(options->switches) * 512));
	while (size < wanted && size < LARGEST_DEFAULT_RING && size * 2 * nr_rings <= most)
		size *= 2;
	return options->off_cpu ? grow_for_switches(options->switches, size, nr_rings) : size;
}

static u64 locked_by_a_cpu(const struct record_options *options, size_t size)
{
	u64 page = (u64)getpagesize();

	return size + page + (tracks_apart(options) ? ring_size_apart(size) + page : 0);
}

static bool halve_frequencies(struct record_options *options)
{
	bool any = false;

	evlist__for_each(evsel, &options->evlist) {
		/* Just off a round number, so that it does not beat with a program's timers. */
		u64 half = (evsel->attr.sample_freq - 1) / 2;

		if (evsel->attr.freq && evsel->attr.sample_freq && !options->frequency &&
		    !evsel->terms.frequency && half >= LOWEST_FITTED_FREQUENCY) {
			evsel->attr.sample_freq = half;
			any = true;
		}
	}
	return any;
}

static bool halve_copies(struct record_options *options)
{
	bool any = false;

	evlist__for_each(evsel, &options->evlist) {
		u32 half = ALIGN_UP(evsel->attr.sample_stack_user / 2, sizeof(u64));

		if (evsel->is_unwound_early && half >= SMALLEST_FITTED_COPY) {
			evsel->attr.sample_stack_user = half;
			any = true;
		}
	}
	return any;
}

static void add_reason(const struct record_options *options, const struct buffer_plan *plan,
		       struct strbuf *text)
{
	strbuf__addf(text, "each %s's buffer is only %zu KiB: ",
		     options->target.per_thread ? "thread" : "CPU", plan->ring_size >> 10);
	if (plan->is_limited)
		lockable_bytes__explain(text);
	else if (options->ring_size)
		strbuf__add_str(text, "-m says so");
	else
		strbuf__addf(text, "without -m they take at most %llu MiB together",
			     ALL_DEFAULT_RINGS >> 20);
	if (plan->is_shared)
		strbuf__add_str(text, ", and some of that is in use");
}

/* The copy gives way last: a lower rate costs precision, but a cut stack is wrong. */
static bool fit_samples(struct record_options *options, struct buffer_plan *plan)
{
	bool has_changed = false;

	if (options->call_graph.mode != CALL_GRAPH_AUTO)
		return false;
	while (largest_sample(options) * FEWEST_SAMPLES > plan->ring_size && halve_copies(options))
		has_changed = plan->is_shorter = true;
	while (bytes_a_second(options) * LEAST_MILLISECONDS / 1000 > plan->ring_size &&
	       halve_frequencies(options))
		has_changed = plan->is_slower = true;
	return has_changed;
}

struct error *buffers__plan(struct record_options *options, struct buffer_plan *plan)
{
	autovec int_vec online = { 0 };
	size_t nr_rings;
	u64 lockable;

	TRY(cpus_online(&online));
	lockable = lockable_bytes(online.len, options->nr_rivals);
	nr_rings = options->target.chosen_cpus.len ?: options->target.pinned_cpus.len ?: online.len;
	if (options->target.per_thread) {
		TRY(target__resolve(&options->target, 0));
		nr_rings = options->target.threads.len;
	}
	*plan = (struct buffer_plan){ .ring_size = options->ring_size ?:
							   wanted_size(options, nr_rings) };
	while (plan->ring_size > (size_t)getpagesize() &&
	       locked_by_a_cpu(options, plan->ring_size) * nr_rings > lockable) {
		plan->ring_size /= 2;
		plan->is_limited = true;
	}
	fit_samples(options, plan);
	return NULL;
}

bool buffers__suit_auto(u64 frequency, size_t nr_pinned, u32 nr_rivals)
{
	const struct record_options with_auto = { .call_graph.mode = CALL_GRAPH_AUTO };
	u64 needed = MIN(frequency ?: DEFAULT_FREQUENCY, UINT32_MAX) * RECORD_MAX_SIZE *
		     LEAST_MILLISECONDS / 1000;
	autovec int_vec online = { 0 };
	size_t size = USUAL_RING, nr_cpus;

	error__free(cpus_online(&online));
	nr_cpus = nr_pinned ?: online.len;
	while (size < needed)
		size *= 2;
	return size <= LARGEST_DEFAULT_RING && size * nr_cpus <= ALL_DEFAULT_RINGS &&
	       locked_by_a_cpu(&with_auto, size) * nr_cpus <= lockable_bytes(online.len, nr_rivals);
}

bool buffers__shrink(struct record_options *options, struct buffer_plan *plan, size_t size)
{
	plan->is_limited = plan->is_shared = true;
	plan->ring_size = size;
	return fit_samples(options, plan);
}

struct error *buffers__check(const struct record_options *options, const struct buffer_plan *plan)
{
	const struct perf_event_attr *first = &evlist__at(&options->evlist, 0)->attr;
	STRBUF(reason);
	STRBUF(change);

	add_reason(options, plan, &reason);
	/* A record of lost samples must fit before it. */
	if (largest_sample(options) + USUAL_CALL_CHAIN >= plan->ring_size)
		return error__remedy(error__new("a sample takes %llu KiB, and %s",
						ALIGN_UP(largest_sample(options), 1024) >> 10,
						reason.data),
				     "raise that, or copy less of the stack");
	if (plan->is_slower && first->freq)
		strbuf__addf(&change, " at %llu Hz", (u64)first->sample_freq);
	if (plan->is_shorter && first->sample_stack_user)
		strbuf__addf(&change, "%s %u KiB of each stack",
			     change.len ? " and copying" : " with",
			     (first->sample_stack_user + 512) >> 10);
	if (plan->is_slower || plan->is_shorter)
		log_warning("sampling%s, since %s", change.len ? change.data : " less",
			    reason.data);
	if (plan->ring_size < options->ring_size)
		log_warning("-m asks for %zu KiB, but %s", options->ring_size >> 10, reason.data);
	return NULL;
}

void buffers__advise(const struct record_options *options, const struct buffer_plan *plan,
		     bool is_chronic, struct strbuf *text)
{
	/* A buffer evens out bursts. If the recorder is behind all the time, no size will do. */
	strbuf__addf(text, "use %s%s", plan->is_limited || is_chronic ? "" : "a larger -m or ",
		     evlist__advice_on_losses(&options->evlist));
	if (!plan->is_limited)
		return;
	strbuf__add_str(text, ", or raise a limit: ");
	lockable_bytes__explain(text);
}
