#include "model/session/whole-events.h"

#include "base/log.h"
#include "base/text.h"
#include "format/data/event-features.h"
#include "format/event/kinds.h"

/* As "cpu_atom/cycles/" does. */
static bool asks_for_one_kind(const struct evlist *evlist, const char *asked)
{
	evlist__for_each(evsel, evlist) {
		const char *rest = asked && evsel->first_kind && evsel->pmu_name ?
					   str_after(asked, evsel->pmu_name) :
					   NULL;

		if (rest && (!*rest || *rest == '/'))
			return true;
	}
	return false;
}

void evlist__make_whole(struct evlist *evlist, const struct feature_set *features,
			const struct session_options *options)
{
	__cleanup(str_vec__free) str_vec kinds = { 0 };

	features__list_core_kinds(features, &kinds);
	features__apply_multiplexing(features, evlist);
	evlist__link_kinds(evlist, &kinds);
	if (options->adds_up_kinds && !asks_for_one_kind(evlist, options->chosen_event))
		evlist__add_up_kinds(evlist);
}

static void warn_of_multiplexing(const char *recording, struct evsel *evsel)
{
	/* The first kind has the name of the sum by now. */
	autofree char *name = evsel->added_kinds && evsel->pmu_name ?
				      xasprintf("%s/%s/", evsel->pmu_name, evsel__name(evsel)) :
				      xstrdup(evsel__name(evsel));

	if (evsel->sampled_share)
		log_warning("%s: '%s' had a counter for only %.1f%% of the time; %s", recording,
			    name, 100 * evsel->sampled_share,
			    evsel->is_left_unscaled ? "its periods are too low, since a pipe "
						      "cannot be scaled: record to a file" :
						      "its periods are scaled up");
	else if (evsel->is_left_unscaled)
		log_warning("%s: '%s' was left without a counter, so its periods are too low",
			    recording, name);
}

void evlist__tell_of_whole(struct evlist *evlist, const struct feature_set *features,
			   const char *name, const struct tool *tool)
{
	bool is_scaled = false;

	evlist__for_each(evsel, evlist)
		is_scaled |= evsel->sampled_share > 0;
	/* A pipe tells of multiplexing only after its samples. */
	features__apply_multiplexing(features, evlist);
	evlist__for_each(evsel, evlist) {
		evsel->is_left_unscaled |= evsel->sampled_share && !is_scaled;
		if (tool->reports_losses)
			continue;
		warn_of_multiplexing(name, evsel);
		if (evsel->added_kinds && !tool->no_stack_warnings)
			log_status("perf: note: %s: '%s' is the sum of %s", name,
				   evsel__name(evsel), evsel->added_kinds);
	}
}
