#include "cmd/top/history.h"
#include "tests/unit/unit.h"

struct fixture {
	struct session session;
	struct session_options options;
	struct evlist evlist;
	struct history history;
	struct weight replayed;
	const char *path; /* of the last sample replayed */
};

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));

	evlist__add(&fixture->evlist, &(struct perf_event_attr){ 0 }, "event");
	session__open_live(&fixture->session, &fixture->options, &fixture->evlist,
			   &(struct feature_set){ 0 });
	return 0;
}

static int tear_down(void **state)
{
	autofree struct fixture *fixture = *state;

	history__free(&fixture->history);
	session__close(&fixture->session);
	evlist__free(&fixture->evlist);
	return 0;
}

static void add(struct fixture *fixture, u64 ip, u32 payload_size)
{
	static const char payload[4096];
	struct sample_details details = { .raw = payload, .raw_size = payload_size };

	history__add(&fixture->history, &fixture->session,
		     &(struct session_event){
			     .evsel = evlist__at(&fixture->evlist, 0),
			     .thread = threads__get(&fixture->session.machine.threads, 1, 1),
			     .sample = { .ip = ip,
					 .period = 10,
					 .cpumode = PERF_RECORD_MISC_USER,
					 .details = &details } });
}

static void count(void *context, const struct session_event *event, u64 samples)
{
	struct fixture *fixture = context;
	const struct dso *dso = frame__dso(machine__frame_at(
		&fixture->session.machine, session__leaf(&fixture->session, event)));

	fixture->replayed.samples += samples;
	fixture->replayed.period += event->sample.period;
	fixture->path = dso ? dso->path : "";
}

static u64 settle(struct fixture *fixture, u32 eighths_kept)
{
	fixture->replayed = (struct weight){ 0 };
	history__settle(&fixture->history, eighths_kept);
	history__replay(&fixture->history, &fixture->session, count, fixture);
	assert_int_equal(fixture->replayed.period, 10 * fixture->replayed.samples);
	return fixture->replayed.samples;
}

static void lone_samples_fade_as_fast_as_frequent_ones(void **state)
{
	struct fixture *fixture = *state;

	for (u64 spread = 0; spread < 2; spread++) {
		for (u64 i = 0; i < 32768; i++)
			add(fixture, i * spread, 0);
		assert_int_equal(settle(fixture, 7), 32768);
		assert_in_range(settle(fixture, 7), 28672 - 300, 28672 + 300);
		assert_in_range(settle(fixture, 7), 25088 - 300, 25088 + 300);
		assert_int_equal(settle(fixture, 0), 0);
		assert_int_equal(fixture->history.bytes, 0);
	}
}

static void history_stays_within_its_limit(void **state)
{
	struct fixture *fixture = *state;
	const u64 most = MOST_HISTORY_BYTES / 4096;

	for (u64 i = 0; i < most + 100; i++)
		add(fixture, i, 4096);
	assert_in_range(settle(fixture, 7), most / 3, most * 2 / 3);
}

static void map(struct fixture *fixture, const char *path)
{
	machine__map(&fixture->session.machine, PERF_RECORD_MISC_USER,
		     &(struct mmap_record){ .pid = 1, .tid = 1, .length = 4096, .path = path });
}

static void sweeping_keeps_what_a_sample_ran_in(void **state)
{
	struct fixture *fixture = *state;
	struct session *session = &fixture->session;

	map(fixture, "/unsampled");
	map(fixture, "/sampled");
	add(fixture, 1, 0);
	map(fixture, "/present");
	session__sweep(session, &fixture->history.spaces);
	assert_int_equal(session->machine.dsos.len, 2);
	assert_int_equal(settle(fixture, 7), 1);
	assert_string_equal(fixture->path, "/sampled");

	/* The frame that a view may still show holds it, until frames are forgotten. */
	settle(fixture, 0);
	session__sweep(session, &fixture->history.spaces);
	assert_int_equal(session->machine.dsos.len, 2);
	session__forget_frames(session);
	session__sweep(session, &fixture->history.spaces);
	assert_int_equal(session->machine.dsos.len, 1);
	add(fixture, 1, 0);
	settle(fixture, 7);
	assert_string_equal(fixture->path, "/present");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(lone_samples_fade_as_fast_as_frequent_ones, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(history_stays_within_its_limit, set_up, tear_down),
		cmocka_unit_test_setup_teardown(sweeping_keeps_what_a_sample_ran_in, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
