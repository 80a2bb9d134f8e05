#include "base/cursor.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/number.h"
#include "base/pool.h"
#include "base/text.h"
#include "tests/unit/unit.h"

static void hashmap_agrees_with_an_array(void **unused)
{
	enum {
		KEYS = 500
	};
	struct hashmap map = { 0 };
	unsigned int seed = 1;
	u32 expected[KEYS];

	memset(expected, 0xff, sizeof(expected));
	for (u32 round = 0; round < 50000; round++) {
		u32 key = (u32)rand_r(&seed) % KEYS;

		assert_int_equal(hashmap__get(&map, key / 4, key % 4), expected[key]);
		expected[key] = rand_r(&seed) % 3 ? round : NO_ID;
		if (expected[key] == NO_ID)
			hashmap__remove(&map, key / 4, key % 4);
		else
			hashmap__put(&map, key / 4, key % 4, round);
	}
	hashmap__free(&map);
}

static void interned_strings_keep_their_ids(void **unused)
{
	struct intern_table table = { 0 };

	for (u32 i = 0; i < 6000; i++) {
		autofree char *text = xasprintf("name %u", i % 3000);

		assert_int_equal(intern__add_str(&table, text), i % 3000);
		assert_string_equal(intern__bytes(&table, i % 3000), text);
	}
	assert_int_equal(intern__find(&table, "name", 4), NO_ID);
	intern__free(&table);
}

static void numbers_print_as_printf_does(void **unused)
{
	static const s64 values[] = { 0, 7, -7, 123456789, INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		autofree char *expected =
			xasprintf("%12lld%05llu%18llx", values[i], (u64)values[i], (u64)values[i]);
		STRBUF(text);

		strbuf__add_signed(&text, values[i], 12);
		strbuf__add_decimal(&text, (u64)values[i], 5, '0');
		strbuf__add_hex(&text, (u64)values[i], 18, ' ');
		assert_string_equal(text.data, expected);
	}
}

static void numbers_parse_strictly(void **unused)
{
	static const char *const bad[] = {
		"", "-1", "1x", "1 2", "0x", "18446744073709551616", "0x10000000000000000"
	};
	autovec int_vec list = { 0 };
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_u64(bad[i], &value));
	assert_true(parse_u64(" 0XfF\r\n", &value) && value == 255);
	assert_true(parse_size("4m", &value) && value == 4 << 20);
	assert_true(parse_seconds("1.000002", &value) && value == 1000002000);
	assert_no_error(parse_int_list("5, 1-3,2", 9, &list));
	assert_int_equal(list.len, 4);
	assert_memory_equal(list.items, ((int[]){ 1, 2, 3, 5 }), 4 * sizeof(int));
	assert_error_says(parse_int_list("3-1", 9, &list), "'3-1' is not a number or a range");
	assert_error_says(parse_int_list("10", 9, &list), "above the limit of 9");
}

static void only_whole_words_are_among_others(void **state)
{
	assert_true(str_is_among("ms", "ms n name"));
	assert_true(str_is_among("n", "ms name n"));
	assert_false(str_is_among("na", "ms n name"));
	assert_false(str_is_among("n name", "ms n name"));
	assert_false(str_is_among("", "ms n"));
}

static void names_stay_text(void **unused)
{
	const char *name = "\033[2Jcaf\xc3\xa9\xc2\x9b\xff\"\n";
	STRBUF(terminal);
	STRBUF(quoted);

	text_add_printable(&terminal, name, strlen(name));
	assert_string_equal(terminal.data, "\\x1b[2Jcaf\xc3\xa9\\xc2\\x9b\\xff\"\\x0a");
	json__string(&(struct json){ .out = &quoted }, NULL, name);
	assert_string_equal(quoted.data, "\"\\u001b[2Jcaf\xc3\xa9\\u009b\\ufffd\\\"\\u000a\"");
}

static void cursor_stops_at_the_end(void **unused)
{
	struct cursor cursor = cursor__over("\1\2\3\4\5\6", 6, true);

	assert_int_equal(cursor__u16(&cursor), htole16(0x0102));
	assert_null(cursor__take_array(&cursor, 1ULL << 62, 4));
	assert_true(cursor.failed);
	assert_int_equal(cursor__u8(&cursor), 0);
	assert_int_equal(cursor.end - cursor.next, 4);
}

struct counting_job {
	struct job job;
	int runs;
};

static void count_run(struct job *job)
{
	container_of(job, struct counting_job, job)->runs++;
}

static void each_job_runs_once(void **unused)
{
	for (unsigned int workers = 0; workers < 4; workers += 3) {
		struct pool *pool = pool__new(workers);
		struct counting_job jobs[100];

		for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
			jobs[i] = (struct counting_job){ .job.run = count_run };
			pool__submit(pool, &jobs[i].job);
		}
		for (size_t i = ARRAY_SIZE(jobs); i--;) {
			pool__wait(pool, &jobs[i].job);
			assert_int_equal(jobs[i].runs, 1);
		}
		pool__free(pool);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hashmap_agrees_with_an_array),
		cmocka_unit_test(interned_strings_keep_their_ids),
		cmocka_unit_test(numbers_print_as_printf_does),
		cmocka_unit_test(numbers_parse_strictly),
		cmocka_unit_test(only_whole_words_are_among_others),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(cursor_stops_at_the_end),
		cmocka_unit_test(each_job_runs_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
