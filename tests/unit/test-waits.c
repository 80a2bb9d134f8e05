/* The pairing of switches, in orders and with losses that a real run cannot be made to give. */
#include "cmd/record/ordering.h"
#include "cmd/record/waits.h"
#include "tests/unit/unit.h"

#define TID 7
#define OUT PERF_RECORD_MISC_SWITCH_OUT
#define PREEMPTED (OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
#define IN 0

struct pairing {
	struct evlist events;
	const struct sample_layout *layout;
	struct waits *waits;
	struct ordering ordering;
	struct strbuf batch, out;
	u64 blocked, runnable, unknown;
	u64 newest_time, round_time, passed_time; /* as a reader of the output has them */
};

static void start_pairing(struct pairing *pairing, bool sees_wakeups, bool needs_global_ids)
{
	waits__free(pairing->waits);
	pairing->waits =
		waits__new(&(struct wait_sources){ .events = &pairing->events,
						   .switches = evlist__at(&pairing->events, 0),
						   .sees_wakeups = sees_wakeups,
						   .needs_global_ids = needs_global_ids,
						   .sees_threads_after_exit = true });
	waits__begin_file(pairing->waits, pairing->layout, NULL, &pairing->out);
	wait_mark__add(&pairing->batch, WAIT_MARK_RESUME, 1);
}

static int set_up(void **state)
{
	struct perf_event_attr attr = { .sample_id_all = 1,
					.inherit = 1,
					.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
						       PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD };
	struct pairing *pairing = *state = xcalloc(1, sizeof(*pairing));
	struct evsel *switches = evlist__add(&pairing->events, &attr, OFF_CPU_EVENT);

	evlist__add_id(&pairing->events, switches, 1);
	pairing->layout = &switches->layout;
	start_pairing(pairing, true, false);
	return 0;
}

static int tear_down(void **state)
{
	struct pairing *pairing = *state;

	waits__free(pairing->waits);
	evlist__free(&pairing->events);
	ordering__free(&pairing->ordering);
	strbuf__free(&pairing->batch);
	strbuf__free(&pairing->out);
	free(pairing);
	return 0;
}

static void end_record(struct pairing *pairing, size_t start, u64 time)
{
	sample_layout__add_trailer(
		pairing->layout, &(struct sample){ .pid = TID, .tid = TID, .time = time, .id = 1 },
		&pairing->batch);
	record__end(&pairing->batch, start);
}

static void add_switch(struct pairing *pairing, u16 misc, u64 time)
{
	end_record(pairing, record__begin(&pairing->batch, PERF_RECORD_SWITCH, misc), time);
}

static void add_task(struct pairing *pairing, u32 type, u64 time)
{
	struct task_record task = { .pid = TID, .tid = TID, .time = time };

	end_record(pairing, record__begin_task(&pairing->batch, type, 0, &task), time);
}

static void add_mark(struct pairing *pairing, enum wait_mark mark, u64 time, u64 value)
{
	wait_mark__add(&pairing->batch, mark, time, .value = value, .pid = TID, .tid = TID);
}

static void add_poll(struct pairing *pairing, enum wait_mark state, u64 time, u64 delay)
{
	add_mark(pairing, state, time, 0);
	add_mark(pairing, WAIT_MARK_DELAY, time, delay);
	add_mark(pairing, WAIT_MARK_POLLED, time, time);
}

/* With the least of horizons, all of a batch waits for the next. */
static void pair(struct pairing *pairing, bool ends_file)
{
	size_t count = ordering__release(&pairing->ordering, &pairing->events, &pairing->batch,
					 ends_file ? NO_HORIZON : 0);
	const struct queued_record *records = pairing->ordering.queue.records.items;

	strbuf__clear(&pairing->out);
	for (size_t i = 0; i < count; i++)
		waits__take(pairing->waits, records[i].header, &records[i]);
	if (ends_file)
		waits__end_file(pairing->waits);
	if (waits__end_round(pairing->waits))
		record__add_empty(&pairing->out, RECORD_FINISHED_ROUND);
}

static void end_round(struct pairing *pairing, enum wait_mark mark, u64 time)
{
	const struct record_header *record;
	struct sample_details details;
	const struct strbuf *out = &pairing->out;
	struct sample wait;

	wait_mark__add(&pairing->batch, mark, time);
	pair(pairing, mark == WAIT_MARK_FLUSH);
	for (const char *next = strbuf__str(out), *end = next + out->len;
	     (record = record__next(&next, end));) {
		if (record->type == RECORD_FINISHED_ROUND) {
			pairing->passed_time = pairing->round_time;
			pairing->round_time = pairing->newest_time;
		}
		if (record->type != PERF_RECORD_SAMPLE ||
		    !sample__decode(pairing->layout, record, &wait, &details))
			continue;
		assert_true(wait.time >= pairing->passed_time);
		pairing->newest_time = MAX(pairing->newest_time, wait.time);
		*(wait.misc & MISC_WAIT_RUNNABLE ? &pairing->runnable :
		  wait.misc & MISC_WAIT_UNKNOWN	 ? &pairing->unknown :
						   &pairing->blocked) += wait.period;
	}
	strbuf__clear(&pairing->batch);
}

static void assert_totals_at(struct pairing *pairing, u64 time, u64 blocked, u64 runnable,
			     u64 unknown)
{
	end_round(pairing, WAIT_MARK_FLUSH, time);
	assert_int_equal(pairing->blocked, blocked);
	assert_int_equal(pairing->runnable, runnable);
	assert_int_equal(pairing->unknown, unknown);
}

static void a_switch_out_may_be_drained_after_its_switch_in(void **state)
{
	add_switch(*state, IN, 130);
	end_round(*state, WAIT_MARK_TICK, 140);
	add_switch(*state, PREEMPTED, 100);
	end_round(*state, WAIT_MARK_TICK, 200);
	assert_totals_at(*state, 900, 0, 30, 0);
}

static void assert_released(struct pairing *pairing, u64 horizon, size_t count, const u64 *times)
{
	assert_int_equal(
		ordering__release(&pairing->ordering, &pairing->events, &pairing->batch, horizon),
		count);
	for (size_t i = 0; i < count; i++) {
		const struct record_header *record =
			pairing->ordering.queue.records.items[i].header;

		assert_int_equal(evlist__time_of(&pairing->events, record), times[i]);
	}
	memset(pairing->batch.data, 0, pairing->batch.len);
	strbuf__clear(&pairing->batch);
}

static void only_what_is_past_the_horizon_waits_and_only_for_one_batch(void **state)
{
	struct pairing *pairing = *state;

	strbuf__clear(&pairing->batch);
	add_switch(pairing, IN, 20);
	add_switch(pairing, IN, 10);
	add_switch(pairing, IN, 40);
	assert_released(pairing, 20, 2, (const u64[]){ 10, 20 });
	add_switch(pairing, IN, 60);
	add_switch(pairing, IN, 30);
	assert_released(pairing, 50, 2, (const u64[]){ 30, 40 });
	assert_released(pairing, 0, 1, (const u64[]){ 60 });
}

static void a_switch_out_that_comes_too_late_opens_nothing(void **state)
{
	add_switch(*state, IN, 130);
	end_round(*state, WAIT_MARK_FLUSH, 140);
	add_switch(*state, OUT, 100);
	assert_totals_at(*state, 900, 0, 0, 0);
}

static void a_wait_without_an_end_is_dropped(void **state)
{
	add_switch(*state, OUT, 100);
	add_switch(*state, OUT, 500);
	add_mark(*state, WAIT_MARK_WOKEN, 520, TID);
	add_switch(*state, IN, 520);
	assert_totals_at(*state, 900, 20, 0, 0);
}

static void no_wait_spans_a_gap(void **state)
{
	struct pairing *pairing = *state;

	add_switch(pairing, OUT, 100);
	wait_mark__add(&pairing->batch, WAIT_MARK_GAP_START, 110);
	wait_mark__add(&pairing->batch, WAIT_MARK_GAP_START, 120);
	wait_mark__add(&pairing->batch, WAIT_MARK_GAP_END, 200);
	add_switch(pairing, OUT, 250);
	wait_mark__add(&pairing->batch, WAIT_MARK_GAP_END, 300);
	add_switch(pairing, IN, 400);
	add_switch(pairing, OUT, 895);
	assert_totals_at(pairing, 900, 15, 0, 0);
	assert_int_equal(waits__totals(pairing->waits)->spoiled, 2);
}

static void the_last_switch_of_a_thread_is_no_wait(void **state)
{
	add_task(*state, PERF_RECORD_EXIT, 100);
	add_switch(*state, OUT, 110);
	add_task(*state, PERF_RECORD_FORK, 500);
	add_switch(*state, IN, 540);
	assert_totals_at(*state, 900, 0, 40, 0);
}

static void a_new_thread_that_is_never_seen_has_no_wait(void **state)
{
	add_task(*state, PERF_RECORD_FORK, 100);
	assert_totals_at(*state, 900, 0, 0, 0);
}

static void only_its_own_wakeup_makes_a_thread_runnable(void **state)
{
	add_switch(*state, OUT, 100);
	add_mark(*state, WAIT_MARK_WOKEN, 110, TID + 1);
	add_mark(*state, WAIT_MARK_WOKEN, 130, TID);
	add_switch(*state, IN, 200);
	assert_totals_at(*state, 900, 30, 70, 0);
}

static void a_wakeup_names_a_thread_by_its_global_id(void **state)
{
	start_pairing(*state, true, true);
	add_mark(*state, WAIT_MARK_GLOBAL_ID, 99, 5000);
	add_switch(*state, OUT, 100);
	add_mark(*state, WAIT_MARK_WOKEN, 110, TID);
	add_mark(*state, WAIT_MARK_WOKEN, 130, 5000);
	add_switch(*state, IN, 200);
	assert_totals_at(*state, 900, 30, 70, 0);
}

static void a_wait_whose_wakeup_was_lost_is_in_an_unknown_state(void **state)
{
	add_switch(*state, OUT, 100);
	add_mark(*state, WAIT_MARK_WAKEUPS_LOST, 140, 0);
	add_switch(*state, IN, 200);
	assert_totals_at(*state, 900, 40, 0, 60);
}

static void a_thread_that_was_found_runnable_waits_until_it_runs(void **state)
{
	add_mark(*state, WAIT_MARK_FOUND_RUNNABLE, 100, 0);
	add_switch(*state, IN, 350);
	add_mark(*state, WAIT_MARK_FOUND_RUNNABLE, 400, 0);
	add_switch(*state, PREEMPTED, 890);
	assert_totals_at(*state, 900, 0, 260, 0);
}

static void the_kernels_count_is_shared_out_among_waits(void **state)
{
	start_pairing(*state, false, false);
	add_poll(*state, WAIT_MARK_SEEN_RUNNABLE, 50, 1000);
	add_switch(*state, OUT, 100);
	add_switch(*state, IN, 110);
	add_switch(*state, PREEMPTED, 200);
	add_switch(*state, IN, 225);
	add_switch(*state, OUT, 300);
	add_switch(*state, IN, 500);
	add_poll(*state, WAIT_MARK_SEEN_RUNNABLE, 600, 1000 + 25 + 90);
	assert_totals_at(*state, 900, 120, 115, 0);
}

static void a_delay_before_the_commands_exec_is_in_no_wait(void **state)
{
	struct pairing *pairing = *state;
	struct comm_record exec = { .pid = TID, .tid = TID, .name = "command", .is_exec = true };

	start_pairing(pairing, false, false);
	add_poll(pairing, WAIT_MARK_SEEN_ASLEEP, 10, 0);
	end_record(pairing, record__begin_comm(&pairing->batch, &exec), 100);
	add_poll(pairing, WAIT_MARK_SEEN_RUNNABLE, 110, 80);
	add_switch(pairing, OUT, 200);
	add_switch(pairing, IN, 300);
	add_poll(pairing, WAIT_MARK_SEEN_RUNNABLE, 310, 85);
	assert_totals_at(pairing, 400, 95, 5, 0);
}

static void a_poll_bounds_the_time_of_a_wakeup(void **state)
{
	start_pairing(*state, false, false);
	add_poll(*state, WAIT_MARK_SEEN_RUNNABLE, 50, 0);
	add_switch(*state, OUT, 100);
	add_poll(*state, WAIT_MARK_SEEN_ASLEEP, 300, 0);
	add_poll(*state, WAIT_MARK_SEEN_RUNNABLE, 400, 0);
	assert_totals_at(*state, 900, 200, 500, 100);
}

static void waits_after_the_last_count_are_in_an_unknown_state(void **state)
{
	start_pairing(*state, false, false);
	add_poll(*state, WAIT_MARK_SEEN_RUNNABLE, 50, 0);
	add_switch(*state, OUT, 100);
	add_poll(*state, WAIT_MARK_SEEN_ASLEEP, 300, 0);
	add_switch(*state, IN, 340);
	add_task(*state, PERF_RECORD_EXIT, 350);
	add_mark(*state, WAIT_MARK_POLLED, 400, 400);
	assert_totals_at(*state, 900, 200, 0, 40);
}

static void no_round_marker_passes_a_wait_that_is_held(void **state)
{
	struct pairing *pairing = *state;

	start_pairing(pairing, false, false);
	add_poll(pairing, WAIT_MARK_SEEN_RUNNABLE, 50, 0);
	add_switch(pairing, OUT, 60);
	add_switch(pairing, IN, 80);
	for (u64 time = 100; time < 600; time += 100) {
		add_switch(pairing, PREEMPTED, time);
		add_switch(pairing, IN, time + 10);
		end_round(pairing, WAIT_MARK_TICK, time + 50);
	}
	add_poll(pairing, WAIT_MARK_SEEN_RUNNABLE, 600, 55);
	assert_totals_at(pairing, 900, 15, 55, 0);
}

#define PAIRING_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAIRING_TEST(a_switch_out_may_be_drained_after_its_switch_in),
		PAIRING_TEST(only_what_is_past_the_horizon_waits_and_only_for_one_batch),
		PAIRING_TEST(a_switch_out_that_comes_too_late_opens_nothing),
		PAIRING_TEST(a_wait_without_an_end_is_dropped),
		PAIRING_TEST(no_wait_spans_a_gap),
		PAIRING_TEST(the_last_switch_of_a_thread_is_no_wait),
		PAIRING_TEST(a_new_thread_that_is_never_seen_has_no_wait),
		PAIRING_TEST(only_its_own_wakeup_makes_a_thread_runnable),
		PAIRING_TEST(a_wakeup_names_a_thread_by_its_global_id),
		PAIRING_TEST(a_wait_whose_wakeup_was_lost_is_in_an_unknown_state),
		PAIRING_TEST(a_thread_that_was_found_runnable_waits_until_it_runs),
		PAIRING_TEST(the_kernels_count_is_shared_out_among_waits),
		PAIRING_TEST(a_delay_before_the_commands_exec_is_in_no_wait),
		PAIRING_TEST(a_poll_bounds_the_time_of_a_wakeup),
		PAIRING_TEST(waits_after_the_last_count_are_in_an_unknown_state),
		PAIRING_TEST(no_round_marker_passes_a_wait_that_is_held),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
