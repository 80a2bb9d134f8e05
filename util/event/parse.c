#include "event/parse.h"

#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"
#include "event/names.h"
#include "event/tracefs.h"

#define MODIFIER_LETTERS "ukhpPGHID"

static const struct named_event *find_named(const char *name)
{
	for (const struct named_event *event = named_events; event->name; event++) {
		if (strcasecmp(name, event->name) == 0 ||
		    (event->alias && strcasecmp(name, event->alias) == 0))
			return event;
	}
	return NULL;
}

static struct error *unknown_event(const char *name)
{
	struct suggestion nearest = { .typed = name };

	for (const struct named_event *event = named_events; event->name; event++) {
		suggestion__offer(&nearest, event->name);
		if (event->alias)
			suggestion__offer(&nearest, event->alias);
	}
	return suggestion__error(&nearest, "event",
				 "try cycles, instructions, cpu-clock or page-faults");
}

static struct error *apply_modifiers(struct evsel *evsel, const char *letters)
{
	struct perf_event_attr *attr = &evsel->attr;
	size_t known = strspn(letters, MODIFIER_LETTERS);
	unsigned int precision = 0;

	if (letters[known])
		return error__remedy(
			error__new("unknown modifier '%c' in '%s'", letters[known], evsel->name),
			"the modifiers are " MODIFIER_LETTERS);
	for (const char *letter = letters; *letter; letter++)
		precision += *letter == 'p';
	if (precision > 3)
		return error__new("'%s' asks for more than three levels of precision", evsel->name);
	attr->precise_ip = precision & 3;
	evsel->use_highest_precision = strchr(letters, 'P');
	attr->exclude_idle = strchr(letters, 'I') != NULL;
	attr->pinned = strchr(letters, 'D') != NULL;
	evsel->privilege_given = strpbrk(letters, "ukh");
	if (evsel->privilege_given) {
		attr->exclude_user = !strchr(letters, 'u');
		attr->exclude_kernel = !strchr(letters, 'k');
		attr->exclude_hv = !strchr(letters, 'h');
	}
	if (strpbrk(letters, "GH")) {
		attr->exclude_host = !strchr(letters, 'H');
		attr->exclude_guest = !strchr(letters, 'G');
	}
	return NULL;
}

static struct error *add_event(struct evlist *evlist, u32 type, u64 config, const char *name,
			       const char *modifiers)
{
	struct perf_event_attr attr = {
		.type = type, .size = ATTR_SIZE, .config = config, .exclude_guest = 1
	};

	return apply_modifiers(evlist__add(evlist, &attr, name), modifiers ? modifiers : "");
}

static struct error *add_tracepoints(struct evlist *evlist, const char *system, char *rest)
{
	__cleanup(tracepoint_list__free) tracepoint_list found = { 0 };
	const char *name = strsep(&rest, ":");

	TRY(tracefs_find_events(system, name, &found));
	vec_for_each(tracepoint, &found) {
		autofree char *full_name =
			xasprintf("%s%s%s", tracepoint->name, rest ? ":" : "", rest ? rest : "");

		TRY(add_event(evlist, PERF_TYPE_TRACEPOINT, tracepoint->id, full_name, rest));
		vec_last(&evlist->events)->tracepoint = steal(tracepoint->name);
	}
	return NULL;
}

static struct error *parse_event(struct evlist *evlist, const char *text)
{
	autofree char *copy = xstrdup(text);
	char *rest = copy;
	const char *name = strsep(&rest, ":");
	const struct named_event *event = find_named(name);

	if (event)
		return add_event(evlist, event->type, event->config, text, rest);
	if (rest && rest[strspn(rest, MODIFIER_LETTERS)])
		return add_tracepoints(evlist, name, rest);
	return unknown_event(name);
}

struct error *evlist__parse(struct evlist *evlist, const char *text)
{
	__cleanup(str_vec__free) str_vec events = { 0 };

	text_split(text, ",", &events);
	if (!events.len)
		return error__new("no event is named");
	evlist->last_parsed = evlist__count(evlist);
	vec_for_each(event, &events)
		TRY(parse_event(evlist, *event));
	return NULL;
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
