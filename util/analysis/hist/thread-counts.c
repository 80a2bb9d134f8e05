#include "analysis/hist/thread-counts.h"

#include "base/log.h"

/* A thread has a counter on each CPU, and a record for each. */
static void add_count(struct thread_counts *counts, const struct sample *read,
		      const struct evsel *evsel, u64 value)
{
	u32 index =
		hashmap__add(&counts->index, (u32)read->tid, (u32)read->pid, counts->threads.len);
	u64_vec *sums;

	if (index == counts->threads.len)
		vec_push(&counts->threads, { .pid = read->pid, .tid = read->tid });
	sums = &counts->threads.items[index].counts;
	vec_extend_to(sums, evsel->index + 1UL, 0);
	sums->items[evsel->index] += value;
}

static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct thread_counts *counts = container_of(tool, struct thread_counts, builder.tool);
	const struct evsel *own = event->evsel;
	struct sample_details details;
	struct sample read;

	if (event->record->type != PERF_RECORD_READ)
		return;
	if (!sample__decode_read(&own->layout, event->record, &read, &details)) {
		sample_totals__count_malformed(&session->totals.samples, event->offset,
					       event->record->type);
		return;
	}
	if (!filter__takes_task(&session->options->filter, read.pid, read.tid))
		return;
	/* Each member of a group gets a record, which repeats the counts of the others. */
	for (u64 i = 0; i < details.nr_counts; i++) {
		struct counter_reading reading = sample__count(&own->layout, &read, i);

		if (details.nr_counts == 1 ||
		    evlist__event_of_id(session->evlist, reading.id) == own)
			add_count(counts, &read, own, reading.value);
	}
}

struct error *thread_counts__collect(struct thread_counts *counts, struct hists *hists)
{
	struct session *session = hists->session;
	bool is_counted = false;

	evlist__for_each(evsel, session->evlist)
		is_counted |= evsel->attr.inherit_stat;
	if (!is_counted)
		return error__remedy(
			error__new("-T: %s has no counts of threads", session->reader.name),
			"record with -s, or sort by pid");
	hists__plan(hists, &hists->own_plan);
	profile_builder__init(&counts->builder, &hists->own_plan);
	counts->builder.tool.record = take_record;
	TRY(profile_builder__run(&counts->builder, session, &hists->own_profile));
	hists__view(hists, &hists->own_profile);
	if (!session->totals.records[PERF_RECORD_READ])
		log_warning("-T: no thread that the command started exited while it was recorded");
	return NULL;
}

void thread_counts__free(struct thread_counts *counts)
{
	vec_for_each(thread, &counts->threads)
		vec_free(&thread->counts);
	vec_free(&counts->threads);
	hashmap__free(&counts->index);
}
