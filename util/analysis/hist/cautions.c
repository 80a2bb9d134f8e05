#include "analysis/hist/cautions.h"

#include "analysis/hist/internal.h"
#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"

/* Sets @name, to NULL if there is none. Returns false once @index is past the last. */
typedef bool get_name(struct hists *hists, u32 index, const char **name);

static bool get_comm(struct hists *hists, u32 index, const char **name)
{
	const u64 *words;

	if (index >= intern__count(&hists->contexts))
		return false;
	words = intern__bytes(&hists->contexts, index);
	*name = threads__comm_name(&hists->machine->threads, (comm_id)words[CONTEXT_COMM]);
	return true;
}

static bool get_dso(struct hists *hists, u32 index, const char **name)
{
	const struct dso *dso;

	if (index >= hists->machine->frames.len)
		return false;
	dso = frame__dso(machine__frame_at(hists->machine, index));
	*name = dso ? dso->short_name : NULL;
	return true;
}

static bool get_symbol(struct hists *hists, u32 index, const char **name)
{
	const struct symbol *symbol;

	if (index >= hists->machine->frames.len)
		return false;
	symbol = machine__symbol(hists->machine, index);
	*name = symbol ? symbol->name : NULL;
	return true;
}

static bool suggest_name(struct hists *hists, const char *flag, const str_vec *typed, get_name *get)
{
	vec_for_each(wanted, typed) {
		struct suggestion suggestion = { .typed = *wanted };
		bool is_known = false;
		const char *name;

		for (u32 i = 0; !is_known && get(hists, i, &name); i++) {
			if (!name)
				continue;
			is_known = str_equal(name, *wanted);
			suggestion__offer(&suggestion, name);
		}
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
	    !hists->filters_samples && !options->time && !options->cpus.len)
		return;
	vec_for_each(table, &hists->tables) {
		if (table->rows.len)
			return;
	}
	if (!suggest_name(hists, "--comms", &filter->comms, get_comm) &&
	    !suggest_name(hists, "--dsos", &filter->dsos, get_dso) &&
	    !suggest_name(hists, "--symbols", &filter->symbols, get_symbol))
		log_warning("no sample passes the filters");
}

static void warn_of_unrecorded_keys(const struct hists *hists)
{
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
	if (!hists->session->waits && column_layout__has_key(&hists->layout, "state"))
		log_warning("%s has nothing for the key 'state'; record with --off-cpu",
			    hists->session->reader.name);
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
	if (!hists->session->totals.good_samples) {
		log_warning("%s has no samples", hists->session->reader.name);
		return;
	}
	warn_if_all_filtered(hists);
	warn_of_unrecorded_keys(hists);
	if (hists->options->columns.mode == HIST_BRANCH)
		warn_of_missing_branches(hists);
}
