#include "unit.h"

#include "binary/symbol/demangle.h"
#include "binary/symbol/dwarf-package.h"
#include "seeded.h"

#define ROUNDS 2000
#define SLOTS 16
#define UNITS 10

static void test_ocaml_names_round_trip(void **state)
{
	u64 seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		STRBUF(source);
		STRBUF(mangled);
		STRBUF(shown);

		strbuf__add_str(&source, "M");
		strbuf__add_str(&mangled, "camlM");
		for (u64 left = random_below(&seed, 20); left; left--) {
			char c = "ab9.+$[@"[random_below(&seed, 8)];

			strbuf__add_char(&source, c);
			if (c == '.')
				strbuf__add_str(&mangled, "__");
			else
				strbuf__addf(&mangled, strchr("ab9", c) ? "%c" : "$%02x", c);
		}
		demangle_name(mangled.data, false, &shown);
		assert_string_equal(shown.data, source.data);
	}
}

static void test_a_java_name_that_is_cut_short_stays(void **state)
{
	const char *whole = "La/B;run([[JLc/D;)Le/F;";

	for (size_t length = 1; length < strlen(whole); length++) {
		STRBUF(cut);
		STRBUF(shown);

		strbuf__add(&cut, whole, length);
		demangle_name(cut.data, false, &shown);
		assert_string_equal(shown.data, cut.data);
	}
}

/* One column, for section 3, in which unit N has offset N and size 2N. */
static void build_index(const u64 *unit_ids, struct strbuf *index)
{
	const u32 header[] = { 5, 1, UNITS, SLOTS };
	u64 ids[SLOTS] = { 0 };
	u32 rows[SLOTS] = { 0 };

	for (u32 unit = 0; unit < UNITS; unit++) {
		u64 slot = unit_ids[unit] % SLOTS;

		while (rows[slot])
			slot = (slot + ((unit_ids[unit] >> 32) % SLOTS | 1)) % SLOTS;
		ids[slot] = unit_ids[unit];
		rows[slot] = unit + 1;
	}
	strbuf__add(index, header, sizeof(header));
	strbuf__add(index, ids, sizeof(ids));
	strbuf__add(index, rows, sizeof(rows));
	strbuf__add_u32(index, 3);
	for (u32 cell = 0; cell < 2 * UNITS; cell++)
		strbuf__add_u32(index, cell < UNITS ? cell : 2 * (cell - UNITS));
}

static void test_every_unit_of_a_package_is_found(void **state)
{
	u64 seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		struct package_part parts[PACKAGE_SECTIONS];
		u64 ids[UNITS];
		STRBUF(index);

		for (u32 unit = 0; unit < UNITS; unit++)
			ids[unit] = random_below(&seed, ~0ULL);
		build_index(ids, &index);
		for (u32 unit = 0; unit < UNITS; unit++) {
			assert_true(package_index__find(index.data, index.len, ids[unit], parts));
			assert_int_equal(parts[3].offset, unit);
			assert_int_equal(parts[3].size, 2 * unit);
		}
		assert_false(package_index__find(index.data, index.len, ids[0] + 1, parts));
		assert_false(package_index__find(index.data, random_below(&seed, index.len), ids[0],
						 parts));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_ocaml_names_round_trip),
		cmocka_unit_test(test_a_java_name_that_is_cut_short_stays),
		cmocka_unit_test(test_every_unit_of_a_package_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
