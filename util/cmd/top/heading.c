#include "cmd/top/heading.h"

#include "base/text.h"
#include "format/event/kinds.h"
#include "output/text/record-text.h"

struct error *heading__describe_target(struct strbuf *text, const struct target *target)
{
	const int_vec *tasks = target->pids.len ? &target->pids : &target->tids;
	autovec int_vec online = { 0 };

	if (tasks->len) {
		strbuf__addf(text, "(target_%s: ", target->pids.len ? "pid" : "tid");
		vec_for_each(task, tasks)
			strbuf__addf(text, "%s%d", task == tasks->items ? "" : ",", *task);
	} else if (target->user) {
		strbuf__add_str(text, "(uid: ");
		text_add_printable(text, target->user, strlen(target->user));
	} else {
		strbuf__add_str(text, "(all");
	}
	if (target->chosen_cpus.len) {
		strbuf__addf(text, ", CPU%s: ", target->chosen_cpus.len > 1 ? "s" : "");
		cpu_list_text(text, &target->chosen_cpus);
	} else if (!tasks->len) {
		TRY(cpus_online(&online));
		strbuf__addf(text, ", %zu CPU%s", online.len, online.len > 1 ? "s" : "");
	}
	strbuf__add_char(text, ')');
	return NULL;
}

static double samples_per_second(const struct interval_counts *counts)
{
	return counts->length_ns ?
		       (double)counts->samples * NSEC_PER_SEC / (double)counts->length_ns :
		       0;
}

void heading__add_line(struct strbuf *text, const struct live *live, struct evsel *shown)
{
	const struct interval_counts *latest = &live->latest;
	u32 nr_events = 0;

	strbuf__addf(text,
		     "   PerfTop:%8.0f irqs/sec  kernel:%4.1f%%  exact: %4.1f%% lost: %llu/%llu "
		     "drop: %llu/%llu [",
		     samples_per_second(latest), percent_of(latest->in_kernel, latest->samples),
		     percent_of(latest->exact, latest->samples), latest->lost, live->total_lost,
		     latest->dropped, live->total_dropped);
	evlist__for_each(evsel, live->session.evlist)
		nr_events += evsel__is_shown(evsel);
	if (nr_events == 1)
		strbuf__addf(text, "%llu%s ", shown->attr.sample_period,
			     shown->attr.freq ? "Hz" : "");
	strbuf__addf(text, "%s],  %s", evsel__title(shown), live->options->target_text.data);
}

void heading__add_status(struct strbuf *text, const struct live *live)
{
	const struct top_options *options = live->options;

	if (live->ended)
		strbuf__add_str(text, "exited");
	else
		strbuf__addf(text, "%.0f/s", samples_per_second(&live->latest));
	if (live->total_lost + live->total_dropped)
		strbuf__addf(text, ", lost %llu", live->total_lost + live->total_dropped);
	strbuf__add_str(text, options->zero ? ", zeroing" : "");
	strbuf__add_str(text, options->hide_kernel ? ", no kernel" : "");
	strbuf__add_str(text, options->hide_user ? ", no user" : "");
	strbuf__addf(text, " %s", live->options->target_text.data);
}
