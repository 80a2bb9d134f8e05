/* Properties of what a push parses, and what becomes of the variables that hold secrets. */
#include "output/export/protobuf.h"
#include "output/push/protobuf-reader.h"
#include "output/push/push.h"
#include "output/push/verdict.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

static void add_random_text(struct strbuf *text, u64 *seed, const char *alphabet, size_t length)
{
	while (length--)
		strbuf__add_char(text, alphabet[random_below(seed, strlen(alphabet))]);
}

static void test_a_field_is_found_among_others(void **state)
{
	for (u64 round = 0, seed = 0; round < 500; round++) {
		u64 number = random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
		struct protobuf_value found;
		STRBUF(message);
		STRBUF(text);

		add_random_text(&text, &seed, "\x08\x12\xff", 1 + random_below(&seed, 300));
		protobuf__fixed64(&message, 20, number);
		protobuf__string(&message, 2, text.data);
		protobuf__number_or_zero(&message, 1, number);
		found = protobuf__find(cursor__over(message.data, message.len, false), 2);
		assert_int_equal(cursor__left(&found.bytes), text.len);
		assert_memory_equal(found.bytes.next, text.data, text.len);
		for (size_t size = 0; size <= message.len; size++)
			assert_int_equal(
				protobuf__find(cursor__over(message.data, size, false), 1).number,
				size == message.len ? number : 0);
	}
}

static void test_a_header_that_is_taken_is_one_line(void **state)
{
	size_t taken = 0;

	for (u64 round = 0, seed = 0; round < 5000; round++) {
		struct secrets secrets = { 0 };
		STRBUF(text);

		add_random_text(&text, &seed, "aabb:: \r\n\t\x7f", 1 + random_below(&seed, 12));
		error__free(secrets__add_lines(&secrets, text.data));
		vec_for_each(header, &secrets.headers) {
			assert_true(text_is_printable(*header, strlen(*header)));
			assert_true(str_starts_with(*header + strspn(*header, "ab"), ": "));
			taken++;
		}
		secrets__free(&secrets);
	}
	assert_true(taken > 100);
}

static void test_no_part_of_a_repeated_token_is_shown(void **state)
{
	for (u64 round = 0, seed = 0; round < 500; round++) {
		struct http_answer answer = { .status = 400, .media_type = "text/plain" };
		struct secrets secrets = { 0 };
		struct push_result result;
		STRBUF(header);

		strbuf__add_str(&header, "A: ");
		add_random_text(&header, &seed, "QXZ", 8 + random_below(&seed, 60));
		assert_no_error(secrets__add_lines(&secrets, header.data));
		add_random_text(&answer.body, &seed, "a \n\xc3\xa9", random_below(&seed, 500));
		strbuf__add_str(&answer.body, header.data + strlen("A: "));
		result = judge_answer(&protocol_pyroscope, &secrets, &answer);
		assert_null(strpbrk(result.reason, "QXZ"));
		assert_true(text_is_printable(result.reason, strlen(result.reason)));
		strbuf__free(&answer.body);
		secrets__free(&secrets);
	}
}

static void test_a_wrong_token_keeps_the_data_unless_otlp_forbids_it(void **state)
{
	for (int status = 401; status <= 403; status += 2) {
		const struct http_answer answer = { .status = status };
		const struct secrets none = { 0 };
		struct push_result result = judge_answer(&protocol_pyroscope, &none, &answer);

		assert_true(result.outcome == PUSH_LATER && result.needs_mending);
		assert_int_equal(judge_answer(&protocol_otlp, &none, &answer).outcome,
				 PUSH_REFUSED);
	}
}

static void test_secrets_leave_the_environment_even_without_a_push(void **state)
{
	static char token[] = "PERF_PUSH_TOKEN=secret", headers[] = "PERF_PUSH_HEADERS=A: secret";
	struct pusher *pusher;

	putenv(token);
	putenv(headers);
	assert_no_error(pusher__open(&pusher, &(struct push_options){ 0 }));
	assert_null(pusher);
	assert_true(!getenv("PERF_PUSH_TOKEN") && !getenv("PERF_PUSH_HEADERS"));
	assert_true(!strstr(token, "secret") && !strstr(headers, "secret"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_field_is_found_among_others),
		cmocka_unit_test(test_a_header_that_is_taken_is_one_line),
		cmocka_unit_test(test_no_part_of_a_repeated_token_is_shown),
		cmocka_unit_test(test_a_wrong_token_keeps_the_data_unless_otlp_forbids_it),
		cmocka_unit_test(test_secrets_leave_the_environment_even_without_a_push),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
