#include <dlfcn.h>
#include <stdio.h>

#include "binary/symbol/elf-file.h"
#include "binary/unwind/cfi.h"
#include "binary/unwind/rule-cache.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

/* Ranges of 700 bytes, so that they cross the cache's blocks anywhere. */
static u32 value_at(u32 scope, u64 address)
{
	return (u32)(address / 700 * 3 + scope) % (1U << 22);
}

static void gives_the_right_value_or_none(void **unused)
{
	struct rule_cache cache = { 0 };
	size_t nr_hits = 0;
	u64 seed = 1;

	rule_cache__prepare(&cache);
	for (int i = 0; i < 1000000; i++) {
		u32 scope = (u32)random_below(&seed, 3) * 16384;
		u64 address = random_below(&seed, 4 << 20) + (random_below(&seed, 2) << 40);
		u32 expected = value_at(scope, address);
		u32 value = rule_cache__get(&cache, scope, address);

		nr_hits += value != NO_ID;
		if (value == NO_ID)
			rule_cache__put(&cache, scope, address, address % 700, 700 - address % 700,
					expected);
		assert_int_equal(rule_cache__get(&cache, scope, address), expected);
	}
	assert_in_range(nr_hits, 200000, 900000);
	rule_cache__free(&cache);
}

static void starts_again_when_it_has_too_many_rules(void **unused)
{
	struct rule_cache cache = { 0 };
	struct rule_storage storage;

	for (s32 size = 0; size < 100000; size++) {
		u32 number;

		rule_cache__prepare(&cache);
		rule_storage__begin(&storage)->cfa_offset = size;
		number = rule_cache__keep(&cache, &storage);
		assert_in_range(number, 1, 10000);
		assert_int_equal(rule_cache__rule(&cache, number)->cfa_offset, size);
		/* No value outlasts the rule that it names. */
		if (number == 1) {
			assert_int_equal(rule_cache__get(&cache, 0, 0), NO_ID);
			rule_cache__put(&cache, 0, 0, 0, 1, number);
		}
	}
	rule_cache__free(&cache);
}

static void each_address_of_a_narrowed_row_has_its_rule(void **unused)
{
	struct rule_cache cache = { 0 };
	struct cfi_table *table;
	struct elf_file *file;
	size_t nr_shared = 0;
	Dl_info info;

	assert_true(dladdr(stderr, &info));
	file = elf_file__open(info.dli_fname);
	table = cfi_table__open(file->elf, NULL, NULL);
	rule_cache__prepare(&cache);
	vec_for_each(code, &table->code.segments) {
		for (u64 address = code->address; address - code->address < code->size; address++) {
			u32 number, cached = rule_cache__get(&cache, 0, address);
			struct eh_frame_row row;

			number = cfi_table__find(table, address, &row) ?
					 rule_cache__keep(&cache, &row.storage) :
					 0;
			if (cached != NO_ID) {
				assert_int_equal(cached, number);
				nr_shared++;
			} else if (number) {
				cfi_table__narrow(table, address, &row);
				rule_cache__put(&cache, 0, address, address - row.start,
						row.end - address, number);
			}
		}
	}
	assert_true(nr_shared > 100000);
	rule_cache__free(&cache);
	cfi_table__close(table);
	elf_file__close(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gives_the_right_value_or_none),
		cmocka_unit_test(starts_again_when_it_has_too_many_rules),
		cmocka_unit_test(each_address_of_a_narrowed_row_has_its_rule),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
