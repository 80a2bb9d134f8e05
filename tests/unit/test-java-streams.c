/* HotSpot's packed tables: what is written reads back, and any bytes are safe. */
#include "model/runtime/java/streams.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

#define ENTRIES 40

static void add_unsigned(struct strbuf *out, u32 value, u32 version)
{
	u32 excluded = version >= 20, low = 192 - excluded;

	for (int i = 0; i < 4 && value >= low; i++) {
		strbuf__add_char(out, (char)(excluded + low + (value - low) % 64));
		value = (value - low) / 64;
	}
	strbuf__add_char(out, (char)(excluded + value));
}

static void add_signed(struct strbuf *out, s32 value, u32 version)
{
	add_unsigned(out, value < 0 ? (u32)(-2 * value - 1) : (u32)(2 * value), version);
}

static void line_tables_read_back(void **state)
{
	for (u64 round = 0, seed = 1; round < 200; round++) {
		u32 version = round % 2 ? 17 : 21, starts[ENTRIES], lines[ENTRIES], start = 0,
		    line = 0;
		STRBUF(table);

		for (size_t i = 0; i < ENTRIES; i++) {
			u32 gap = 1 + (u32)random_below(&seed, i % 2 ? 20 : 900);
			s32 rise = random_below(&seed, 2) ?
					   (s32)random_below(&seed, 7) :
					   1 + (s32)random_below(&seed, 60000) - (s32)line;

			if (gap < 31 && rise >= 0 && rise < 8) {
				strbuf__add_char(&table, (char)(gap << 3 | (u32)rise));
			} else {
				strbuf__add_char(&table, (char)0xff);
				add_signed(&table, (s32)gap, version);
				add_signed(&table, rise, version);
			}
			starts[i] = start += gap;
			lines[i] = line += (u32)rise;
		}
		for (size_t i = 0; i < ENTRIES; i++) {
			assert_int_equal(line_table__find(&table, starts[i], version), lines[i]);
			assert_int_equal(line_table__find(&table, starts[i] - 1, version),
					 i ? lines[i - 1] : 0);
		}
	}
}

static void scopes_read_back(void **state)
{
	for (u64 round = 0, seed = 2; round < 2000; round++) {
		u32 version = round % 2 ? 17 : 25, offset = 1 + (u32)random_below(&seed, 5000);
		struct scope read, written = { (u32)random_below(&seed, offset),
					       1 + (u32)random_below(&seed, 1ULL << round % 32),
					       (s32)random_below(&seed, 65536) - 1 };
		STRBUF(scopes);

		strbuf__fill(&scopes, 'x', offset);
		add_unsigned(&scopes, written.caller, version);
		add_unsigned(&scopes, written.method_index, version);
		add_unsigned(&scopes, (u32)(written.bytecode + 1), version);
		assert_true(scope__decode(&read, &scopes, offset, version));
		assert_memory_equal(&read, &written, sizeof(read));
		strbuf__set_len(&scopes, scopes.len - 1);
		assert_false(scope__decode(&read, &scopes, offset, version));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(line_tables_read_back),
		cmocka_unit_test(scopes_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
