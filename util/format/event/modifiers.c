#include "format/event/modifiers.h"

#include <ctype.h>

#include "base/log.h"
#include "cli/lacking.h"

#define LETTERS "ukhIGHpPSDWe"
#define HIGHEST_PRECISION 3

struct error *modifiers_scan(const char **text)
{
	for (const char *start = *text; isalnum((u8) * *text); ++*text) {
		char letter = **text;
		autofree char *form = xasprintf("-e=EVENT:%c", letter);

		TRY(lacking__refuse("stat", LACKS_VALUE, form));
		if (!strchr(LETTERS, letter))
			return error__remedy(error__new("unknown modifier '%c'", letter),
					     "the modifiers are " LETTERS);
		if (letter != 'p' && memchr(start, letter, (size_t)(*text - start)))
			return error__new("the modifier '%c' is given twice", letter);
	}
	return NULL;
}

static void include_privilege(struct evsel *evsel, char letter)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!evsel->privilege_given)
		attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
	evsel->privilege_given = true;
	attr->exclude_user &= letter != 'u';
	attr->exclude_kernel &= letter != 'k';
	attr->exclude_hv &= letter != 'h';
}

static void include_host_or_guest(struct evsel *evsel, char letter)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!evsel->host_or_guest_given)
		attr->exclude_host = attr->exclude_guest = 1;
	evsel->host_or_guest_given = true;
	attr->exclude_host &= letter != 'H';
	attr->exclude_guest &= letter != 'G';
}

struct error *modifiers_apply(const char *letters, struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	for (; isalpha((u8)*letters); letters++) {
		char letter = *letters;

		if (strchr("ukh", letter))
			include_privilege(evsel, letter);
		if (strchr("GH", letter))
			include_host_or_guest(evsel, letter);
		if (strchr("up", letter) && !evsel->host_or_guest_given)
			attr->exclude_guest = 1;
		if (letter == 'p' && attr->precise_ip == HIGHEST_PRECISION)
			return error__new("there are only three levels of precision");
		attr->precise_ip += letter == 'p';
		attr->exclude_idle |= letter == 'I';
		/* The kernel takes these two for a whole group from its leader. */
		attr->pinned |= letter == 'D' && evsel__is_leader(evsel);
		attr->exclusive |= letter == 'e' && evsel__is_leader(evsel);
		evsel->use_highest_precision |= letter == 'P';
		evsel->sample_read |= letter == 'S';
		evsel->weak_group |= letter == 'W';
	}
	return NULL;
}

void modifiers_override_privilege(struct evsel *evsel, bool user)
{
	if (user ? evsel->attr.exclude_user : evsel->attr.exclude_kernel)
		log_warning("--all-%s overrides the modifier of '%s', which measures %s",
			    user ? "user" : "kernel", evsel__name(evsel),
			    user ? "user space" : "the kernel");
	evsel->attr.exclude_kernel = user;
	evsel->attr.exclude_user = !user;
	evsel->privilege_given = true;
}
