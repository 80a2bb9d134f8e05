/* Python's tables of lines read back as written, and its functions get their names. */
#include "model/runtime/python/lines.h"
#include "model/runtime/python/names.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

#define RUNS 40
#define FIRST_LINE 500

static void add_pair(struct strbuf *table, u32 bytes, s32 step)
{
	strbuf__add(table, (u8[]){ (u8)bytes, (u8)step }, 2);
}

/* @pending_bytes is for 3.9, where an entry has the length of the run before it. */
static void add_run(struct strbuf *table, unsigned int version, u32 bytes, s32 step,
		    u32 *pending_bytes)
{
	if (version == 9) {
		add_pair(table, *pending_bytes, step);
		*pending_bytes = bytes;
	} else if (version == 10) {
		add_pair(table, bytes, step);
	} else if (step >= 0 && step < 3) {
		strbuf__add(table, (u8[]){ (u8)(128 | (10 + step) << 3 | (bytes / 2 - 1)), 4, 9 },
			    3);
	} else {
		u32 value = step < 0 ? (u32)-step * 2 + 1 : (u32)step * 2;

		strbuf__add_char(table, (char)(128 | 14 << 3 | (bytes / 2 - 1)));
		for (; value >= 64; value >>= 6)
			strbuf__add_char(table, (char)(64 | (value & 63)));
		strbuf__add(table, (u8[]){ (u8)value, 0, 65, 1, 7 }, 5);
	}
}

static void lines_read_back(void **state)
{
	for (u64 round = 0, seed = 1; round < 300; round++) {
		u32 version = 9 + round % 3, ends[RUNS], lines[RUNS], pending = 0,
		    line = FIRST_LINE;
		autovec python_lines decoded = { 0 }, cut = { 0 };
		STRBUF(table);

		for (u32 i = 0, end = 0; i < RUNS; i++) {
			u32 bytes = 2 + 2 * (u32)random_below(&seed, 8);
			s32 step = (s32)random_below(&seed, i % 2 ? 14 : 120) - 10;

			add_run(&table, version, bytes, step, &pending);
			ends[i] = end += bytes;
			lines[i] = line += (u32)step;
		}
		python_lines__decode(&decoded, version, FIRST_LINE,
				     cursor__over(table.data, table.len, false), true);
		python_lines__decode(
			&cut, version, FIRST_LINE,
			cursor__over(table.data, random_below(&seed, table.len), false), false);
		for (size_t i = 0; i < RUNS; i++) {
			u32 in_cut = python_lines__find(&cut, ends[i] - 2);

			assert_int_equal(python_lines__find(&decoded, i ? ends[i - 1] : 0),
					 lines[i]);
			assert_int_equal(python_lines__find(&decoded, ends[i] - 2), lines[i]);
			assert_true(in_cut == lines[i] || in_cut == 0);
		}
	}
}

static void functions_are_named(void **state)
{
	static const char *const names[][2] = {
		{ "/srv/app/main.py", "main.py:f" },
		{ "/srv/app/shop/__init__.py", "shop/__init__.py:f" },
		{ "__init__.py", "__init__.py:f" },
		{ "<string>", "<string>:f" },
		{ "<frozen importlib._bootstrap>", "importlib._bootstrap.f" },
		{ "/usr/lib/python3.11/json/decoder.py", "json.decoder.f" },
		{ "/usr/lib64/python3.9/json/__init__.py", "json.f" },
		{ "/usr/lib/python3/dist-packages/yaml/parser.py", "yaml.parser.f" },
		{ "/env/lib/python3.14t/site-packages/numpy/lib/npyio.py", "numpy.lib.npyio.f" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		autofree char *name = python_function_name("f", names[i][0]);

		assert_string_equal(name, names[i][1]);
	}
}

static void strings_become_utf8(void **state)
{
	STRBUF(text);

	python_string__add((struct python_string){ 2, 1 }, "a\xe9", &text);
	python_string__add((struct python_string){ 4, 2 }, (u16[]){ 0x4e2d, 0xdcff }, &text);
	python_string__add((struct python_string){ 4, 4 }, (u32[]){ 0x1f40d }, &text);
	assert_string_equal(text.data, "aé中\xff🐍");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_read_back),
		cmocka_unit_test(functions_are_named),
		cmocka_unit_test(strings_become_utf8),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
