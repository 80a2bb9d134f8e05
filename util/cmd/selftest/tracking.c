/* A dummy event must go on reporting what a thread does while the measured events are off. */
#include <errno.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "base/thread.h"
#include "cmd/selftest/self-watch.h"
#include "cmd/selftest/selftest.h"
#include "format/event/parse.h"

#define THREAD_NAME_SIZE 16
/* So long that no sample competes for the small rings. */
#define RARE_PERIOD (1ULL << 30)

static struct error *expect_one_renaming(struct self_watch *watch, const char *name)
{
	const struct record_header *record;
	size_t found = 0;

	if (prctl(PR_SET_NAME, name))
		return error__system(errno, "cannot rename the thread");
	self_watch__drain(watch);
	while ((record = record__next(&watch->next, watch->end))) {
		struct comm_record comm;

		found += record->type == PERF_RECORD_COMM && record__decode_comm(record, &comm) &&
			 comm.pid == getpid() && comm.tid == thread_own_tid() &&
			 str_equal(comm.name, name);
	}
	EXPECT(found == 1, "renaming the thread to '%s' gave %zu COMM records", name, found);
	return NULL;
}

static struct error *rename_twice(struct self_watch *watch)
{
	TRY(counters__enable(&watch->counters, true));
	TRY(expect_one_renaming(watch, "Test COMM 1"));
	evlist__for_each(evsel, &watch->evlist) {
		if (!evsel__is_dummy(evsel))
			TRY(counters__enable_event(&watch->counters, evsel, false));
	}
	return expect_one_renaming(watch, "Test COMM 2");
}

struct error *selftest_dummy_tracking(struct test_context *context)
{
	char own_name[THREAD_NAME_SIZE] = "";
	struct error *error;
	SELF_WATCH(watch);

	/* Without hardware counters, opening turns cycles into cpu-clock. */
	TRY(evlist__parse(&watch.evlist, "dummy:u,cycles:u"));
	evlist__for_each(evsel, &watch.evlist) {
		evsel->attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID;
		evsel->attr.sample_period = RARE_PERIOD;
		evsel->is_default = true; /* so that falling back is no cause for a warning */
		evsel->attr.comm = evsel__is_dummy(evsel);
	}
	TRY(self_watch__open(&watch, COUNTERS_SAMPLE));
	prctl(PR_GET_NAME, own_name);
	error = rename_twice(&watch);
	prctl(PR_SET_NAME, own_name);
	return error;
}
