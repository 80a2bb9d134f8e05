#include "analysis/hist/cautions.h"

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "format/data/recording-kind.h"

typedef const char *name_of_frame(const struct frame *frame);

static const char *dso_name(const struct frame *frame)
{
	return frame->map ? frame->map->dso->short_name : NULL;
}

static const char *symbol_name(const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);

	return symbol ? symbol->name : NULL;
}

/* Among the names of the sampled frames; or without @name_of, among the comms. */
static bool suggest_name(const struct hists *hists, const char *flag, const str_vec *typed,
			 name_of_frame *name_of)
{
	vec_for_each(wanted, typed) {
		struct suggestion suggestion = { .typed = *wanted };
		struct hashmap offered = { 0 };
		bool is_known = false;

		vec_for_each(sample, &hists->profile->samples) {
			const char *name = name_of ? name_of(hists__frame(hists, sample->leaf)) :
						     profile__comm(hists->profile, sample->labels);
			size_t count = offered.len;

			if (!name || hashmap__add(&offered, (uintptr_t)name, 0, count) != count)
				continue;
			is_known |= str_equal(name, *wanted);
			suggestion__offer(&suggestion, name);
		}
		hashmap__free(&offered);
		if (!is_known && *suggestion.best) {
			log_warning("no sample passes the filters; did you mean %s '%s'?", flag,
				    suggestion.best);
			return true;
		}
	}
	return false;
}

static void warn_if_all_filtered(struct hists *hists)
{
	const struct session_options *options = hists->session->options;
	const struct sample_filter *filter = &options->filter;

	if (!filter->comms.len && !filter->dsos.len && !filter__looks_at_symbols(filter) &&
	    !filter__looks_at_tasks(filter) && !hists->options->only_with_parent &&
	    !options->time && !options->cpus.len && !filter->parallelisms.len)
		return;
	vec_for_each(table, &hists->tables) {
		if (table->rows.len)
			return;
	}
	if (!suggest_name(hists, "--comms", &filter->comms, NULL) &&
	    !suggest_name(hists, "--dsos", &filter->dsos, dso_name) &&
	    !suggest_name(hists, "--symbols", &filter->symbols, symbol_name))
		log_warning("no sample passes the filters");
}

static void warn_of_unrecorded_keys(const struct hists *hists)
{
	static const char *const wait_keys[] = { "state", "waker", "lock" };
	static const struct {
		const char *key;
		u64 needs;
		const char *record_flag;
	} keys[] = {
		{ "cpu", PERF_SAMPLE_CPU, "--sample-cpu" },
		{ "socket", PERF_SAMPLE_CPU, "--sample-cpu" },
		{ "parent", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER, "-g" },
		{ "time", PERF_SAMPLE_TIME, "-T" },
	};
	u64 recorded = evlist__sample_type(hists->session->evlist);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!(recorded & keys[i].needs) &&
		    column_layout__has_key(&hists->layout, keys[i].key))
			log_warning("%s has nothing for the key '%s'; record with %s",
				    hists->session->reader.name, keys[i].key, keys[i].record_flag);
	}
	if (!hists->session->machine.threads.programs.described.len &&
	    profile_plan__find_label(hists->profile->plan, label__program) != NO_ID)
		log_warning("%s has no process's arguments; record with --arguments",
			    hists->session->reader.name);
	for (size_t i = 0; !hists->session->selection.waits && i < ARRAY_SIZE(wait_keys); i++) {
		if (column_layout__has_key(&hists->layout, wait_keys[i]))
			log_warning("%s has nothing for the key '%s'; record with --off-cpu",
				    hists->session->reader.name, wait_keys[i]);
	}
}

static void warn_of_missing_branches(const struct hists *hists)
{
	vec_for_each(table, &hists->tables) {
		if (!hist_table__sum(table).samples &&
		    session__event_totals(hists->session, table->leader).samples)
			log_warning("no branches of '%s' are shown; --no-branch-stack shows its "
				    "samples",
				    evsel__name(table->leader));
	}
}

void hists__warn_of_blanks(struct hists *hists)
{
	if (!hists->session->totals.samples.good_samples) {
		const struct reader *reader = &hists->session->reader;

		log_warning("%s has no samples%s", reader->name,
			    recording_holds_counts(&reader->recording) ?
				    ", but counts; read it with 'perf stat report'" :
				    "");
		return;
	}
	warn_if_all_filtered(hists);
	warn_of_unrecorded_keys(hists);
	if (hists->options->columns.mode == HIST_BRANCH)
		warn_of_missing_branches(hists);
}
