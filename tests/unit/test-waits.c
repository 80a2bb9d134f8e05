/* The pairing of switches, in orders and with losses that a real run cannot be made to give. */
#include "record/waits.h"
#include "tests/unit/unit.h"

#define TID 7
#define OUT PERF_RECORD_MISC_SWITCH_OUT
#define PREEMPTED (OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
#define IN 0

struct pairing {
	struct evlist events;
	const struct sample_layout *layout;
	struct waits *waits;
	struct strbuf batch;
	u64 blocked, runnable;
};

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
	pairing->waits = waits__new(&(struct wait_sources){ .events = &pairing->events,
							    .switches = switches,
							    .sees_threads_after_exit = true });
	wait_mark__add(&pairing->batch, WAIT_MARK_RESUME, 1);
	return 0;
}

static int tear_down(void **state)
{
	struct pairing *pairing = *state;

	waits__free(pairing->waits);
	evlist__free(&pairing->events);
	strbuf__free(&pairing->batch);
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

static void end_round(struct pairing *pairing, enum wait_mark mark, u64 time)
{
	const struct record_header *record;
	struct sample_details details;
	const struct strbuf *out;
	struct sample wait;

	wait_mark__add(&pairing->batch, mark, time);
	record__add_empty(&pairing->batch, RECORD_FINISHED_ROUND);
	out = waits__rewrite(pairing->waits, pairing->layout, &pairing->batch);
	for (const char *next = strbuf__str(out), *end = next + out->len;
	     (record = record__next(&next, end));) {
		if (record->type == PERF_RECORD_SAMPLE &&
		    sample__decode(pairing->layout, record, &wait, &details))
			*(wait.misc & MISC_WAIT_RUNNABLE ? &pairing->runnable :
							   &pairing->blocked) += wait.period;
	}
	strbuf__clear(&pairing->batch);
}

static void assert_totals_at(struct pairing *pairing, u64 time, u64 blocked, u64 runnable)
{
	end_round(pairing, WAIT_MARK_FLUSH, time);
	assert_int_equal(pairing->blocked, blocked);
	assert_int_equal(pairing->runnable, runnable);
}

static void a_switch_out_may_be_drained_after_its_switch_in(void **state)
{
	add_switch(*state, IN, 130);
	end_round(*state, WAIT_MARK_TICK, 140);
	add_switch(*state, PREEMPTED, 100);
	end_round(*state, WAIT_MARK_TICK, 200);
	assert_totals_at(*state, 900, 0, 30);
}

static void a_switch_out_that_comes_too_late_opens_nothing(void **state)
{
	add_switch(*state, IN, 130);
	end_round(*state, WAIT_MARK_FLUSH, 140);
	add_switch(*state, OUT, 100);
	assert_totals_at(*state, 900, 0, 0);
}

static void a_wait_without_an_end_is_dropped(void **state)
{
	add_switch(*state, OUT, 100);
	add_switch(*state, OUT, 500);
	add_switch(*state, IN, 520);
	assert_totals_at(*state, 900, 20, 0);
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
	assert_totals_at(pairing, 900, 15, 0);
	assert_int_equal(waits__totals(pairing->waits)->spoiled, 2);
}

static void the_last_switch_of_a_thread_is_no_wait(void **state)
{
	add_task(*state, PERF_RECORD_EXIT, 100);
	add_switch(*state, OUT, 110);
	add_task(*state, PERF_RECORD_FORK, 500);
	add_switch(*state, IN, 540);
	assert_totals_at(*state, 900, 0, 40);
}

static void a_new_thread_that_is_never_seen_has_no_wait(void **state)
{
	add_task(*state, PERF_RECORD_FORK, 100);
	assert_totals_at(*state, 900, 0, 0);
}

#define PAIRING_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAIRING_TEST(a_switch_out_may_be_drained_after_its_switch_in),
		PAIRING_TEST(a_switch_out_that_comes_too_late_opens_nothing),
		PAIRING_TEST(a_wait_without_an_end_is_dropped),
		PAIRING_TEST(no_wait_spans_a_gap),
		PAIRING_TEST(the_last_switch_of_a_thread_is_no_wait),
		PAIRING_TEST(a_new_thread_that_is_never_seen_has_no_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
