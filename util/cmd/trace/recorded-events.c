#include "cmd/trace/recorded-events.h"

#include <fnmatch.h>
#include <traceevent/event-parse.h>

#include "base/log.h"
#include "base/process.h"
#include "format/event/tracefs.h"

static bool is_named(const struct evsel *evsel, const char *pattern)
{
	autofree char *name =
		evsel->format ? xasprintf("%s:%s", evsel->format->system, evsel->format->name) :
				NULL;

	return name && fnmatch(pattern, name, 0) == 0;
}

static struct evsel *find_event(const struct evlist *evlist, const char *pattern)
{
	evlist__for_each(evsel, evlist) {
		if (is_named(evsel, pattern))
			return evsel;
	}
	return NULL;
}

static bool is_from_this_architecture(const struct session *session)
{
	const char *architecture = features__string(session->features, FEATURE_ARCH);

	return !session->reader.recording.swap &&
	       (!*architecture || str_equal(architecture, host_system()->machine));
}

static bool has_every_hit(const struct evsel *evsel)
{
	return !evsel->attr.freq && evsel->attr.sample_period == 1 && !evsel->attr.write_backward;
}

/* The number is followed by the arguments or the result, in words of 64 bits. */
static struct error *take_call_event(struct call_events *events, struct evsel *evsel,
				     enum hit_kind kind)
{
	const struct tep_format_field *number = tep_find_field(evsel->format, "id");
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;

	if (!number || number->size != sizeof(u64) || number->offset <= 0 ||
	    (events->number_offset && events->number_offset != (u32)number->offset))
		return error__new("%s has no usable field id", evsel__name(evsel));
	if (!has_every_hit(evsel) || (evsel->attr.sample_type & needed) != needed)
		return error__remedy(error__new("entries and exits cannot be paired, since it has "
						"only some hits of %s, or not their times",
						evsel__name(evsel)),
				     "record with 'perf trace record'");
	events->number_offset = (u32)number->offset;
	call_events__use(events, evsel, kind, NULL);
	return NULL;
}

static struct error *find_calls(struct call_events *events, const struct session *session,
				const struct trace_options *options)
{
	struct evsel *entries = find_event(session->evlist, "raw_syscalls:sys_enter");
	struct evsel *exits = find_event(session->evlist, "raw_syscalls:sys_exit");
	autofree char *any_signature = NULL;

	if (!entries || !exits) {
		if (trace_selection__is_everything(&options->selection) &&
		    !options->selection.tracepoints.len && !options->summary_only &&
		    !options->with_summary)
			return NULL;
		return error__remedy(error__new("it has no system calls"),
				     "record with 'perf trace record'");
	}
	if (!is_from_this_architecture(session))
		return error__remedy(error__new("it is from another kind of processor, whose "
						"system calls have other numbers"),
				     "read it on such a machine, or with 'perf script'");
	TRY(take_call_event(events, entries, HIT_ENTRY));
	TRY(take_call_event(events, exits, HIT_EXIT));
	any_signature = tracefs_peek("events/syscalls/sys_enter_read/format");
	if (!any_signature && !options->summary_only)
		log_warning("most arguments have no names, since those come from tracefs; run as "
			    "root to read it");
	return NULL;
}

static bool is_wanted(const struct trace_selection *selection, const struct evsel *evsel)
{
	vec_for_each(named, &selection->tracepoints) {
		if (is_named(evsel, named->text))
			return true;
	}
	return false;
}

static void take_other_event(struct call_events *events, const struct session *session,
			     const struct trace_options *options, struct evsel *evsel)
{
	const struct trace_selection *selection = &options->selection;
	bool shows_all = trace_selection__is_everything(selection) && !selection->tracepoints.len;
	struct syscall *syscall =
		is_from_this_architecture(session) ?
			syscall_table__adopt_format(events->syscalls, evsel->format) :
			NULL;
	bool is_shown = shows_all && !options->summary_only && !evsel__is_dummy(evsel) &&
			(options->traces_calls || !is_named(evsel, "raw_syscalls:*"));

	if (events->has_calls && syscall && has_every_hit(evsel) && !is_wanted(selection, evsel))
		call_events__use(events, evsel, HIT_TEXTS, syscall);
	else if (is_wanted(selection, evsel) || (is_shown && evsel->format))
		call_events__use(events, evsel, HIT_TRACEPOINT, syscall);
	else if (is_shown)
		log_warning("%s: '%s' is not shown, since it is no tracepoint with a format; 'perf "
			    "script' shows it",
			    session->reader.name, evsel__name(evsel));
}

struct error *recorded_events__find(struct call_events *events, const struct session *session,
				    const struct trace_options *options)
{
	bool has_tracepoints = false, has_cpus = true;

	evlist__for_each(evsel, session->evlist)
		has_tracepoints |= evsel->format != NULL;
	if (!has_tracepoints)
		return error__remedy(error__new("it has no system calls and no tracepoints"),
				     "record with 'perf trace record'");
	vec_for_each(named, &options->selection.tracepoints) {
		if (!find_event(session->evlist, named->text))
			return error__remedy(error__new("it has no tracepoint '%s'", named->text),
					     "'perf evlist' lists its events");
	}
	vec_extend_to(&events->uses, evlist__count(session->evlist), 0);
	if (options->traces_calls)
		TRY(find_calls(events, session, options));
	evlist__for_each(evsel, session->evlist) {
		if (!events->uses.items[evsel->index].kind)
			take_other_event(events, session, options, evsel);
		has_cpus &= !events->uses.items[evsel->index].kind ||
			    evsel__samples(evsel, PERF_SAMPLE_CPU);
	}
	if (!has_cpus && (options->show_cpu || options->entry_cpus.len))
		return error__new("its samples do not say which CPU they are from");
	if (!events->has_stacks &&
	    (options->record.call_graph.mode || options->kernel_frames_of_calls))
		return error__remedy(error__new("it has no stacks"),
				     "record with 'perf trace record --call-graph auto'");
	return NULL;
}
