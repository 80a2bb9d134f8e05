/* --pfm-events. libpfm4 is loaded only when it is asked for, since that takes a millisecond. */
#include <perfmon/pfmlib.h>

#include "base/optional-library.h"
#include "base/text.h"
#include "format/abi/attr.h"
#include "format/event/parse.h"

struct libpfm {
	__typeof__(pfm_initialize) *initialize;
	__typeof__(pfm_strerror) *strerror;
	/* Its own header for this one declares a perf_event_attr that clashes with the kernel's. */
	int (*encode)(const char *name, int privileges, struct perf_event_attr *attr,
		      char **full_name, int *index);
};

static struct error *libpfm__load(struct libpfm *pfm)
{
	const struct library_function functions[] = {
		{ "pfm_initialize", &pfm->initialize },
		{ "pfm_strerror", &pfm->strerror },
		{ "pfm_get_perf_event_encoding", &pfm->encode },
	};
	int code;

	TRY(optional_library__load("libpfm.so.4", "libpfm4", functions, ARRAY_SIZE(functions)));
	code = pfm->initialize();
	return code ? error__new("cannot start libpfm4: %s", pfm->strerror(code)) : NULL;
}

static struct error *add_event(const struct libpfm *pfm, struct evlist *evlist, const char *name)
{
	struct perf_event_attr attr = { .size = ATTR_SIZE, .exclude_guest = 1 };
	int code = pfm->encode(name, PFM_PLM0 | PFM_PLM3, &attr, NULL, NULL);
	struct evsel *evsel;

	if (code)
		return error__new("libpfm4 cannot encode '%s': %s", name, pfm->strerror(code));
	evsel = evlist__add(evlist, &attr, name);
	*(attr.freq ? &evsel->terms.frequency : &evsel->terms.period) = attr.sample_period;
	evsel->attr.freq = 0;
	evsel->attr.sample_period = 0;
	evsel->attr.size = ATTR_SIZE;
	evsel->privilege_given = attr.exclude_user || attr.exclude_kernel;
	return NULL;
}

static struct error *add_events(const struct libpfm *pfm, struct evlist *evlist, const char *text)
{
	u32 leader = NO_ID;

	for (;;) {
		size_t length = strcspn(text, ",{}");
		autofree char *word = xstrndup(text, length);
		const char *name = text_trim(word);
		char mark = text[length];

		if (*name)
			TRY(add_event(pfm, evlist, name));
		if (!mark)
			return leader == NO_ID ? NULL : error__new("a group lacks its '}'");
		if (mark == '{' && leader != NO_ID)
			return error__new("groups cannot nest");
		if (mark == '}' &&
		    (leader == NO_ID ||
		     !evlist__group(evlist, leader, evlist__count(evlist) - leader, NULL)))
			return error__new("'}' ends no group of events");
		if (mark != ',')
			leader = mark == '{' ? evlist__count(evlist) : NO_ID;
		text += length + 1;
	}
}

struct error *option_pfm_events(void *target, const char *argument)
{
	struct evlist *evlist = target;
	struct libpfm pfm = { 0 };

	TRY(libpfm__load(&pfm));
	evlist->last_parsed = evlist__count(evlist);
	TRY(add_events(&pfm, evlist, argument));
	return evlist__count(evlist) > evlist->last_parsed ? NULL : error__new("no event is named");
}
