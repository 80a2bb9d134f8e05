#include "model/session/whole-events.h"

#include "base/log.h"
#include "base/text.h"
#include "format/data/event-features.h"
#include "format/event/kinds.h"

/* As "cpu_atom/cycles/" does. */
static bool asks_for_one_kind(const struct session *session)
{
	const char *asked = session->options->chosen_event;

	evlist__for_each(evsel, session->evlist) {
		const char *rest = asked && evsel->first_kind && evsel->pmu_name ?
					   str_after(asked, evsel->pmu_name) :
					   NULL;

		if (rest && (!*rest || *rest == '/'))
			return true;
	}
	return false;
}

void session__make_events_whole(struct session *session)
{
	__cleanup(str_vec__free) str_vec kinds = { 0 };

	features__list_core_kinds(session->features, &kinds);
	features__apply_multiplexing(session->features, session->evlist);
	evlist__link_kinds(session->evlist, &kinds);
	if (session->options->adds_up_kinds && !asks_for_one_kind(session))
		evlist__add_up_kinds(session->evlist);
}

static void warn_of_multiplexing(const struct session *session, struct evsel *evsel)
{
	/* The first kind has the name of the sum by now. */
	autofree char *name = evsel->added_kinds && evsel->pmu_name ?
				      xasprintf("%s/%s/", evsel->pmu_name, evsel__name(evsel)) :
				      xstrdup(evsel__name(evsel));

	if (evsel->sampled_share)
		log_warning("%s: '%s' had a counter for only %.1f%% of the time; %s",
			    session->reader.name, name, 100 * evsel->sampled_share,
			    evsel->is_left_unscaled ? "its periods are too low, since a pipe "
						      "cannot be scaled: record to a file" :
						      "its periods are scaled up");
	else if (evsel->is_left_unscaled)
		log_warning("%s: '%s' was left without a counter, so its periods are too low",
			    session->reader.name, name);
}

void session__tell_of_whole_events(struct session *session)
{
	bool is_scaled = false;

	evlist__for_each(evsel, session->evlist)
		is_scaled |= evsel->sampled_share > 0;
	/* A pipe tells of multiplexing only after its samples. */
	features__apply_multiplexing(session->features, session->evlist);
	evlist__for_each(evsel, session->evlist) {
		evsel->is_left_unscaled |= evsel->sampled_share && !is_scaled;
		if (session->tool->reports_losses)
			continue;
		warn_of_multiplexing(session, evsel);
		if (evsel->added_kinds && !session->tool->no_stack_warnings)
			log_status("perf: note: %s: '%s' is the sum of %s", session->reader.name,
				   evsel__name(evsel), evsel->added_kinds);
	}
}
