#include "model/session/selection.h"

#include "base/log.h"
#include "format/event/kinds.h"
#include "model/session/pieces.h"

static struct error *find_waits(struct selection *selection, const struct reader *reader)
{
	struct evsel *clock = NULL;

	evlist__for_each(evsel, &reader->recording.evlist) {
		/* Upstream's event of that name holds totals from BPF, without states or times. */
		if (evsel->is_off_cpu &&
		    evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES))
			selection->waits = evsel;
		if (!clock && evsel__is_clock(evsel))
			clock = evsel;
	}
	if (!selection->options->wall)
		return NULL;
	if (!selection->waits)
		return error__remedy(error__new("--wall: %s has no waits", reader->name),
				     "record with --off-cpu");
	if (!clock)
		return error__remedy(
			error__new("--wall: %s has no samples of time on the CPU", reader->name),
			"record with --off-cpu and without -e, or add -e cpu-clock");
	if (clock->attr.exclude_kernel || clock->attr.exclude_user)
		log_warning(
			"--wall: %s has no samples of time on the CPU in %s, so a thread's total "
			"is less than the time that it lived",
			reader->name, clock->attr.exclude_kernel ? "the kernel" : "user space");
	selection->wall_event = clock;
	evsel__set_name(clock, WALL_EVENT);
	return NULL;
}

struct error *selection__prepare(struct selection *selection, struct reader *reader)
{
	const struct session_options *options = selection->options;
	const struct feature_set *features = &reader->recording.features;
	u64 sample_type = evlist__sample_type(&reader->recording.evlist);
	struct cursor cpu_counts = features__cursor(features, FEATURE_NRCPUS);
	u32 nr_cpus = cursor__u32(&cpu_counts);
	struct time_basis basis = time_basis__of(features);

	TRY(find_waits(selection, reader));
	if (options->itrace && features->present[FEATURE_AUXTRACE])
		return error__remedy(
			error__new("--itrace: decoding the hardware trace in %s is not supported",
				   reader->name),
			"leave it out to see the ordinary samples");
	if (options->cpus.len && nr_cpus && (u32)vec_last(&options->cpus) >= nr_cpus)
		return error__new("--cpu: %s is from a machine without a CPU %d", reader->name,
				  vec_last(&options->cpus));
	if (options->cpus.len && !(sample_type & PERF_SAMPLE_CPU))
		return error__remedy(
			error__new("--cpu: the samples of %s do not say which CPU they are from",
				   reader->name),
			"record with --sample-cpu or -a");
	if (options->time && !(sample_type & PERF_SAMPLE_TIME))
		return error__new("--time: the samples of %s have no times", reader->name);
	if (!options->time)
		return NULL;
	if (options->pieces)
		basis.has_span |=
			piece_spans__find(options->pieces, &reader->recording, &basis.span);
	return error__context(time_ranges__parse(&selection->time_ranges, options->time, &basis),
			      "--time");
}

/* The page's ledger.js has the same rule. */
static u64 part_of_wait(const struct session_event *wait, u64 length)
{
	u64 whole = wait->wait_end - wait->wait_start;

	if (!wait->summed)
		return length;
	if (length == whole)
		return wait->sample.period;
	return (u64)((double)MIN(wait->sample.period, whole) *
		     (double)(length - MIN(wait->slack, length)) / (double)whole);
}

/* Leaves of a wait the part that lies in the ranges. */
static void clip_to(const time_ranges *ranges, struct session_event *wait)
{
	u64 period = 0, start = wait->wait_end, end = wait->wait_start;

	vec_for_each(range, ranges) {
		u64 first = MAX(end, range->first), last = MIN(wait->wait_end, range->last);

		if (first < last) {
			period += part_of_wait(wait, last - first);
			start = MIN(start, first);
			end = last;
		}
	}
	wait->sample.period = period;
	wait->sample.time = wait->wait_end = end;
	/* A wait that lies in several ranges is shown as one span. */
	wait->wait_start = wait->summed ? MIN(start, end) : end - period;
}

static void place_wait(struct session_event *wait)
{
	const struct wait_cause cause = wait_cause__decode(&wait->sample);
	u64 end = wait->sample.time - MIN(cause.window.ago, wait->sample.time);

	wait->summed = cause.summed;
	wait->slack = cause.window.slack;
	wait->wait_start = end - MIN(cause.summed ? cause.window.length : wait->sample.period, end);
	wait->wait_end = end;
}

/* Returns whether any of it is left. */
static bool take_wait(const struct selection *selection, struct session_event *wait)
{
	wait->state = wait->sample.misc & MISC_WAIT_RUNNABLE ? STATE_RUNNABLE :
		      wait->sample.misc & MISC_WAIT_UNKNOWN  ? STATE_UNKNOWN :
							       STATE_BLOCKED;
	place_wait(wait);
	if (selection->options->time)
		clip_to(&selection->time_ranges, wait);
	stack_health__count_wait(&wait->worker->health, &wait->sample);
	if (selection->wall_event)
		wait->evsel = selection->wall_event;
	return wait->sample.period;
}

/* Makes the sample stand for all of its event's work: all of the time, on every kind of core. */
static void make_whole(struct session_event *event)
{
	const struct evsel *evsel = event->evsel;

	if (unlikely(evsel->sampled_share))
		event->sample.period =
			(u64)MIN((double)event->sample.period / evsel->sampled_share + 0.5, 0x1p63);
	if (unlikely(evsel__is_added_to_another(evsel)))
		event->evsel = evsel->first_kind;
}

static bool is_in_ranges(const struct selection *selection, const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	const struct session_options *options = selection->options;

	if (options->time && sample->time && !heap_event__is_state(event->evsel->heap_event) &&
	    !time_ranges__contain(&selection->time_ranges, sample->time))
		return false;
	return !options->cpus.len || sample->cpu < 0 ||
	       int_vec__contains(&options->cpus, sample->cpu);
}

static void survey_leaf(const struct sample_filter *filter, const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	struct worker *worker = event->worker;
	struct frame leaf = { .cpumode = sample->cpumode };

	if (!sample->ip || event->state != STATE_RUNNING ||
	    !filter__takes_task(filter, sample->pid, sample->tid) ||
	    !filter__takes_comm(filter, event->thread->name))
		return;
	if (sample->cpumode == PERF_RECORD_MISC_USER)
		leaf = resolver__locate(&worker->resolver, event->thread, sample->cpumode,
					sample->ip);
	*survey__add(&worker->leaves, event->number, 1)->frames = leaf;
}

bool selection__take(const struct selection *selection, struct session_event *event)
{
	const struct session_options *options = selection->options;
	struct worker *worker = event->worker;
	struct event_totals *totals;

	make_whole(event);
	if (unlikely(event->evsel == selection->waits) ?
		    !take_wait(selection, event) :
		    selection->wall_event && event->evsel != selection->wall_event)
		return false;
	totals = sample_totals__of(&worker->totals, event->evsel);
	totals->samples++;
	if (unlikely(options->side != SIDE_BOTH &&
		     cpumode__is_guest(event->sample.cpumode) != (options->side == SIDE_GUEST))) {
		worker->totals.other_side++;
		return false;
	}
	if (!is_in_ranges(selection, event))
		return false;
	totals->selected_samples++;
	totals->selected_period += event->sample.period;
	if (selection->surveys_names && survey__offer(&worker->leaves, event->number))
		survey_leaf(&options->filter, event);
	return true;
}
