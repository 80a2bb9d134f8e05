#include "cmd/top/history.h"
#include "model/machine/mappings.h"
#include "model/profile/builder.h"
#include "tests/unit/unit.h"

struct fixture {
	struct session session;
	struct session_options options;
	struct evlist evlist;
	struct profile_plan plan;
	struct history history;
	const char *path; /* of the last sample that has settled */
};

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));

	evlist__add(&fixture->evlist, &(struct perf_event_attr){ 0 }, "event");
	session__open_live(&fixture->session, &fixture->options, &fixture->evlist,
			   &(struct feature_set){ 0 });
	fixture->history = history__new(&fixture->plan, &fixture->session.machine.threads.comms);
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

static void add(struct fixture *fixture, u64 ip, size_t depth)
{
	const struct thread *thread = threads__get(&fixture->session.machine.threads, 1, 1);
	const struct span *span = space__find(thread->process->space, ip);
	struct profile *fresh = &fixture->history.fresh;
	frame_id leaf = frame_table__add(&fresh->frames,
					 &(struct frame){ ip, .map = span ? span->map : NULL });
	autovec u32_vec stack = { 0 };

	while (stack.len < depth)
		vec_push(&stack, leaf);
	profile__add_sample(fresh,
			    &(struct profile_sample){
				    profile__add_label_set(fresh, &(u64){ thread->comm }), leaf,
				    depth ? profile__add_stack(fresh, &stack) : NO_ID, 1, 10, 1 });
	history__limit(&fixture->history);
}

static u64 settle(struct fixture *fixture, u32 eighths_kept)
{
	const struct profile *settled = &fixture->history.settled;
	u64 count = 0;

	history__settle(&fixture->history, eighths_kept);
	vec_for_each(sample, &settled->samples) {
		const struct dso *dso = frame__dso(profile__frame(settled, sample->leaf));

		assert_int_equal(sample->period, 10 * sample->count);
		count += sample->count;
		fixture->path = dso ? dso->path : "";
	}
	return count;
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
		assert_int_equal(profile__bytes(&fixture->history.settled), 0);
	}
}

static void history_stays_within_its_limit(void **state)
{
	struct fixture *fixture = *state;
	const u64 most = MOST_HISTORY_BYTES / 4096;

	for (u64 i = 0; i < most + 100; i++)
		add(fixture, i, 4096 / sizeof(frame_id));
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
	struct machine *machine = &fixture->session.machine;
	struct profile shown;

	map(fixture, "/unsampled");
	map(fixture, "/sampled");
	add(fixture, 1, 0);
	map(fixture, "/present");
	history__sweep(&fixture->history, machine, NULL);
	assert_int_equal(machine->store->dsos.len, 2);
	assert_int_equal(settle(fixture, 7), 1);
	assert_string_equal(fixture->path, "/sampled");

	shown = fixture->history.settled;
	fixture->history.settled = profile__new(shown.plan, shown.comms);
	history__sweep(&fixture->history, machine, &shown);
	assert_int_equal(machine->store->dsos.len, 2);
	profile__free(&shown);
	history__sweep(&fixture->history, machine, NULL);
	assert_int_equal(machine->store->dsos.len, 1);
	add(fixture, 1, 0);
	settle(fixture, 7);
	assert_string_equal(fixture->path, "/present");
}

static void samples_keep_their_comm_when_the_others_are_freed(void **state)
{
	struct fixture *fixture = *state;
	struct thread_table *threads = &fixture->session.machine.threads;
	const struct profile *settled = &fixture->history.settled;

	threads__rename(threads, threads__get(threads, 1, 1), "unsampled");
	threads__rename(threads, threads__get(threads, 1, 1), "sampled");
	add(fixture, 1, 0);
	threads__rename(threads, threads__get(threads, 1, 1), "present");
	history__renew_comms(&fixture->history, threads);
	settle(fixture, 7);
	assert_int_equal(threads->comms.name_of_comm.len, 2);
	assert_string_equal(profile__comm(settled, settled->samples.items->labels), "sampled");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(lone_samples_fade_as_fast_as_frequent_ones, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(history_stays_within_its_limit, set_up, tear_down),
		cmocka_unit_test_setup_teardown(sweeping_keeps_what_a_sample_ran_in, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(samples_keep_their_comm_when_the_others_are_freed,
						set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
