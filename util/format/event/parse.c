/*
 *	list  := (event | group) ("," list)?
 *	group := name? "{" event ("," event)* "}" (":" modifiers)?
 *	event := (name | system ":" name | breakpoint) ("/" terms "/" modifiers? | ":" modifiers)?
 *	breakpoint := "mem:" address ("/" length)? (":" access)?
 */
#include "format/event/parse.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>

#include "base/number.h"
#include "base/text.h"
#include "format/event/kinds.h"
#include "format/event/lookup.h"
#include "format/event/modifiers.h"
#include "format/event/tracefs.h"
#include "format/event/vendor-events.h"

#define NAME_ENDS ",:/{}= \t\r\n"
#define LONGEST_MISTYPED_MODIFIERS 3

struct event_parser {
	const char *at; /* after an error, its place */
	struct event_lookup lookup;
};

static void written_event__free(struct written_event *event)
{
	term_list__free(&event->terms);
	free(event->text);
	free(event->name);
	free(event->modifiers);
}

static char *scan_name(struct event_parser *parser)
{
	const char *start = parser->at;

	parser->at += strcspn(start, NAME_ENDS);
	return xstrndup(start, (size_t)(parser->at - start));
}

static bool take(struct event_parser *parser, char wanted)
{
	if (*parser->at != wanted)
		return false;
	parser->at++;
	return true;
}

/* Reads the terms and modifiers that end an event, and completes it. */
static struct error *scan_ending(struct event_parser *parser, struct written_event *event)
{
	const char *modifiers;

	event->has_slashes = take(parser, '/');
	if (event->has_slashes) {
		TRY(term_list__scan(&event->terms, &parser->at));
		if (!take(parser, '/'))
			return error__new("expected '/' after the terms");
	}
	take(parser, ':');
	modifiers = parser->at;
	TRY(modifiers_scan(&parser->at));
	event->modifiers = xstrndup(modifiers, (size_t)(parser->at - modifiers));
	event->text = xstrndup(event->start, (size_t)(parser->at - event->start));
	return NULL;
}

/* For an error from looking up an event. NULL stays NULL. */
static struct error *place(struct event_parser *parser, const struct written_event *event,
			   struct error *error)
{
	if (error)
		parser->at = parser->lookup.fault_at ? parser->lookup.fault_at : event->start;
	return error;
}

static struct error *scan_number(struct event_parser *parser, const char *what, u64 *value)
{
	const char *start = parser->at;
	autofree char *word = scan_name(parser);

	if (parse_u64(word, value))
		return NULL;
	parser->at = start;
	return error__new("expected %s, in decimal or after 0x", what);
}

static struct error *scan_access(struct event_parser *parser, u32 *access)
{
	for (; isalpha((u8)*parser->at); parser->at++) {
		u32 bit = *parser->at == 'r' ? HW_BREAKPOINT_R :
			  *parser->at == 'w' ? HW_BREAKPOINT_W :
			  *parser->at == 'x' ? HW_BREAKPOINT_X :
					       0;

		if (!bit || (*access & bit) || (*access && ((*access | bit) & HW_BREAKPOINT_X)))
			return error__new("a breakpoint's access is r, w, rw or x");
		*access |= bit;
	}
	return NULL;
}

static struct error *parse_breakpoint(struct event_parser *parser, struct written_event *event)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_BREAKPOINT };

	TRY(scan_number(parser, "an address", &attr.bp_addr));
	if (parser->at[0] == '/' && isdigit((u8)parser->at[1])) {
		const char *length = ++parser->at;

		TRY(scan_number(parser, "a length", &attr.bp_len));
		if (!attr.bp_len) {
			parser->at = length;
			return error__new("a breakpoint's length cannot be 0");
		}
	}
	if (parser->at[0] == ':' && strspn(parser->at + 1, "rwx")) {
		parser->at++;
		TRY(scan_access(parser, &attr.bp_type));
	}
	if (!attr.bp_type)
		attr.bp_type = HW_BREAKPOINT_RW;
	if (!attr.bp_len)
		attr.bp_len = attr.bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	TRY(scan_ending(parser, event));
	TRY(place(parser, event, event_lookup__add_attr(&parser->lookup, event, &attr)));
	vec_last(&parser->lookup.evlist->events)->terms.usual_period = 1;
	return NULL;
}

static struct error *parse_tracepoint(struct event_parser *parser, struct written_event *event)
{
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };
	autofree char *name = scan_name(parser);
	size_t name_end = (size_t)(parser->at - event->start);

	TRY(scan_ending(parser, event));
	TRY(place(parser, event, tracefs_find_events(event->name, name, &found)));
	vec_for_each(tracepoint, &found) {
		struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
						.config = tracepoint->id };
		struct written_event named = *event;
		/* Readers find a tracepoint's format by this name, so terms stay out of it. */
		autofree char *text = xasprintf("%s%s", tracepoint->name,
						event->has_slashes ? "" : event->text + name_end);

		named.text = text;
		TRY(place(parser, event, event_lookup__add_attr(&parser->lookup, &named, &attr)));
		vec_last(&parser->lookup.evlist->events)->tracepoint = steal(tracepoint->name);
	}
	return NULL;
}

static struct error *unknown_event(struct event_parser *parser, const struct written_event *event)
{
	struct suggestion nearest = { .typed = event->name };
	bool has_slashes = event->has_slashes;

	parser->at = event->start;
	event_lookup__suggest(&parser->lookup, has_slashes, &nearest);
	if (has_slashes && str_equal(event->name, "cpu")) {
		autofree char *kinds = pmus__name_kinds(&parser->lookup.pmus);
		struct error *error = error__new("this machine has no PMU 'cpu'");

		if (kinds)
			return error__remedy(error, "name one of its kinds of core: %s", kinds);
		vec_for_each(pmu, pmus__all(&parser->lookup.pmus)) {
			if ((*pmu)->is_core)
				return error__remedy(error, "its cores' PMU is '%s'", (*pmu)->name);
		}
		return error__remedy(error, "a virtual machine often has no hardware counters");
	}
	return vendor_events_advise(&parser->lookup.pmus,
				    suggestion__error(&nearest,
						      has_slashes ? "PMU or event" : "event",
						      "see 'perf list'"));
}

/* Tells "cyles:u" from "sched:sched_switch". */
static bool may_be_modifiers(const char *text)
{
	size_t length = strcspn(text, NAME_ENDS), known = 0;

	for (size_t i = 0; i < length; i++) {
		if (!isalpha((u8)text[i]))
			return false;
		known += strchr("ukhpPGH", text[i]) != NULL;
	}
	return text[length] != '/' && text[length] != ':' &&
	       (known == length || length <= LONGEST_MISTYPED_MODIFIERS);
}

/* Whether NAME:WORD, where NAME is no event, is worth looking up in tracefs. */
static bool is_tracepoint(const char *system, const char *rest)
{
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };
	autofree char *name = xstrndup(rest, strcspn(rest, NAME_ENDS));

	if (!may_be_modifiers(rest))
		return true;
	/* A probe may have any name, but a typing mistake is no reason to mount tracefs. */
	if (tracefs_is_mounted())
		error__free(tracefs_find_events(system, name, &found));
	return found.len;
}

static struct error *parse_event(struct event_parser *parser)
{
	__cleanup(written_event__free) struct written_event event = { .start = parser->at };
	bool known = true;

	event.name = scan_name(parser);
	if (!*event.name)
		return error__new(*parser->at == '{' ? "groups cannot nest" : "expected an event");
	if (str_equal(event.name, "mem") && take(parser, ':'))
		return parse_breakpoint(parser, &event);
	if (*parser->at == ':')
		TRY(event_lookup__knows(&parser->lookup, event.name, &known));
	if (!known) {
		if (!is_tracepoint(event.name, ++parser->at))
			return unknown_event(parser, &event);
		return parse_tracepoint(parser, &event);
	}
	TRY(scan_ending(parser, &event));
	TRY(place(parser, &event, event_lookup__add(&parser->lookup, &event, &known)));
	return known ? NULL : unknown_event(parser, &event);
}

static bool take_separator(struct event_parser *parser)
{
	parser->at = text_skip_space(parser->at);
	if (!take(parser, ','))
		return false;
	parser->at = text_skip_space(parser->at);
	return true;
}

static struct error *parse_members(struct event_parser *parser)
{
	struct evlist *evlist = parser->lookup.evlist;
	autofree char *name = scan_name(parser);
	u32 first = evlist__count(evlist);
	const char *modifiers, *end;

	parser->at = text_skip_space(parser->at + 1);
	do {
		TRY(parse_event(parser));
	} while (take_separator(parser));
	if (!take(parser, '}'))
		return error__new("expected ',' or '}'");
	evlist__group(evlist, first, evlist__count(evlist) - first, *name ? name : NULL);
	if (!take(parser, ':'))
		return NULL;
	modifiers = parser->at;
	TRY(modifiers_scan(&parser->at));
	end = parser->at;
	parser->at = modifiers;
	for (u32 i = first; i < evlist__count(evlist); i++)
		TRY(modifiers_apply(modifiers, evlist__at(evlist, i)));
	parser->at = end;
	return NULL;
}

/* A group counts on one PMU. So if several offer its events, each gets a group of its own. */
static struct error *parse_group(struct event_parser *parser)
{
	struct event_lookup *lookup = &parser->lookup;
	u32 first = evlist__count(lookup->evlist);
	const char *start = parser->at;
	size_t nr_pmus;

	lookup->spread_over.len = 0;
	TRY(parse_members(parser));
	nr_pmus = lookup->spread_over.len;
	if (nr_pmus || evlist__mixes_kinds(lookup->evlist, first))
		evlist__truncate(lookup->evlist, first);
	for (size_t i = 0; i < nr_pmus; i++) {
		u32 leader = evlist__count(lookup->evlist);

		parser->at = start;
		lookup->only_pmu = lookup->spread_over.items[i];
		TRY(parse_members(parser));
		if (evlist__mixes_kinds(lookup->evlist, leader))
			evlist__truncate(lookup->evlist, leader);
	}
	lookup->only_pmu = NULL;
	if (evlist__count(lookup->evlist) > first)
		return NULL;
	parser->at = start;
	return error__new("a group cannot hold events of several kinds of core");
}

static struct error *parse_list(struct event_parser *parser)
{
	do {
		bool is_group = parser->at[strcspn(parser->at, NAME_ENDS)] == '{';

		TRY(is_group ? parse_group(parser) : parse_event(parser));
	} while (take_separator(parser));
	return *parser->at ? error__new("expected ',' between events") : NULL;
}

static struct error *point_at(struct error *error, const char *text, const char *at)
{
	autofree char *message = error->message;
	size_t column = 1;

	for (const char *c = text; c < at; c++)
		column += (*c & 0xc0) != 0x80;
	error->message = xasprintf("%s, at column %zu of '%.*s>>>%s'", message, column,
				   (int)(at - text), text, at);
	return error;
}

struct error *evlist__parse(struct evlist *evlist, const char *text)
{
	struct event_parser parser = { .at = text_skip_space(text), .lookup.evlist = evlist };
	u32 first = evlist__count(evlist);
	struct error *error;

	if (!*parser.at)
		return error__new("no event is named");
	error = parse_list(&parser);
	event_lookup__free(&parser.lookup);
	if (!error) {
		evlist->last_parsed = first;
		return NULL;
	}
	evlist__truncate(evlist, first);
	/* A single word needs no pointer. */
	return parser.at == text && !strpbrk(text, ",/{") ? error :
							    point_at(error, text, parser.at);
}

struct error *option_events(void *evlist, const char *argument)
{
	return evlist__parse(evlist, argument);
}

struct error *option_event_filter(void *target, const char *argument)
{
	struct evlist *evlist = target;

	if (!evlist__count(evlist))
		return error__new("it must follow the -e that it applies to");
	evlist__for_each(evsel, evlist) {
		autofree char *earlier = NULL;

		if (evsel->index < evlist->last_parsed)
			continue;
		if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
			return error__new("'%s' is not a tracepoint", evsel->name);
		earlier = evsel->filter;
		evsel->filter =
			earlier ? xasprintf("(%s) && (%s)", earlier, argument) : xstrdup(argument);
	}
	return NULL;
}

static struct error *set_pmu_filter(struct evlist *evlist, const char *pattern, bool of_cores)
{
	if (evlist->pmu_filter)
		return error__new("give one --cputype or --pmu-filter");
	if (evlist__count(evlist))
		return error__new("it must precede the events that it applies to");
	evlist->pmu_filter = xstrdup(pattern);
	evlist->filters_cores = of_cores;
	return NULL;
}

struct error *option_core_kind(void *evlist, const char *argument)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };
	const struct pmu *kind;

	TRY(pmus__find_kind(&pmus, argument, &kind));
	return set_pmu_filter(evlist, kind->name, true);
}

struct error *option_pmu_filter(void *evlist, const char *argument)
{
	__cleanup(pmus__free) struct pmus pmus = { 0 };

	vec_for_each(pmu, pmus__all(&pmus)) {
		if (pmu_name_matches(argument, (*pmu)->name))
			return set_pmu_filter(evlist, argument, (*pmu)->is_core);
	}
	return error__new("this machine has no PMU '%s'", argument);
}
