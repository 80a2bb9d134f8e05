/* The arguments in SDT notes, in the syntax of both processors. */
#include "unit.h"

#include "cmd/probe/sdt.h"
#include "seeded.h"

#define MOST_ARGUMENTS 12

static void add_x86_operand(u64 *seed, struct strbuf *text, struct operand *operand)
{
	static const char *const names[][2] = { { "rax", "ax" }, { "esi", "si" },  { "r8d", "r8" },
						{ "dil", "di" }, { "r15", "r15" }, { "cx", "cx" } };
	const char *const *name = names[random_below(seed, ARRAY_SIZE(names))];

	if (operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_MEMORY)
		operand->base = name[1];
	if (operand->kind == OPERAND_REGISTER)
		strbuf__addf(text, "%%%s", name[0]);
	else if (operand->kind == OPERAND_CONSTANT)
		strbuf__addf(text, "$%lld", operand->number);
	else if (operand->kind == OPERAND_MEMORY)
		strbuf__addf(text, "%.0lld(%%%s)", operand->number, name[0]);
	else
		strbuf__addf(text,
			     random_below(seed, 2) ? "%lld+table.1(%%rip)" : "table.1%+lld(%%rip)",
			     operand->number);
}

static void add_arm64_operand(u64 *seed, struct strbuf *text, struct operand *operand)
{
	static const char *const names[][2] = {
		{ "x0", "x0" }, { "w17", "x17" }, { "x30", "lr" }, { "sp", "sp" }
	};
	const char *const *name = names[random_below(seed, ARRAY_SIZE(names))];
	const char *mark = random_below(seed, 2) ? "#" : "";

	if (operand->kind == OPERAND_VARIABLE)
		operand->kind = OPERAND_MEMORY;
	operand->base = operand->kind == OPERAND_CONSTANT ? NULL : name[1];
	if (operand->kind == OPERAND_CONSTANT)
		strbuf__addf(text, "%s%lld", mark, operand->number);
	else if (operand->kind == OPERAND_REGISTER)
		strbuf__add_str(text, name[0]);
	else if (operand->number)
		strbuf__addf(text, "[%s, %s%lld]", name[0], mark, operand->number);
	else
		strbuf__addf(text, "[%s]", name[0]);
}

static void check_random_note(u64 seed, bool is_x86)
{
	size_t count = random_below(&seed, MOST_ARGUMENTS + 1);
	struct operand expected[MOST_ARGUMENTS];
	autovec sdt_arguments parsed = { 0 };
	char types[MOST_ARGUMENTS][8];
	struct arena arena = { 0 };
	STRBUF(text);

	for (size_t i = 0; i < count; i++) {
		int size = 1 << random_below(&seed, 4);
		bool is_signed = random_below(&seed, 2);

		expected[i] = (struct operand){ .kind = (enum operand_kind)random_below(&seed, 4) };
		if (expected[i].kind != OPERAND_REGISTER && random_below(&seed, 4))
			expected[i].number = (s64)random_below(&seed, 1ULL << 40) - (1LL << 39);
		snprintf(types[i], sizeof(types[i]), "%c%d", is_signed ? 's' : 'u', size * 8);
		strbuf__addf(&text, "%s%d@", i ? " " : "", is_signed ? -size : size);
		(is_x86 ? add_x86_operand : add_arm64_operand)(&seed, &text, &expected[i]);
	}
	sdt_arguments__parse(&parsed, strbuf__str(&text),
			     (is_x86 ? &assembly_x86_64 : &assembly_arm64)->probes, &arena);
	assert_int_equal(parsed.len, count);
	for (size_t i = 0; i < MIN(count, parsed.len); i++) {
		const struct operand *operand = &parsed.items[i].operand;

		assert_string_equal(parsed.items[i].type ?: parsed.items[i].text, types[i]);
		assert_int_equal(operand->kind, expected[i].kind);
		assert_int_equal(operand->number, expected[i].number);
		assert_string_equal(operand->base ?: "", expected[i].base ?: "");
		assert_int_equal(operand->symbol_length,
				 operand->kind == OPERAND_VARIABLE ? strlen("table.1") : 0);
	}
	arena__free(&arena);
}

static void test_what_is_written_is_read(void **state)
{
	for (u64 seed = 0; seed < 2000; seed++)
		check_random_note(seed, seed % 2);
}

static void check_unreadable(const struct assembly *assembly, const char *text, size_t count)
{
	autovec sdt_arguments parsed = { 0 };
	struct arena arena = { 0 };

	sdt_arguments__parse(&parsed, text, assembly->probes, &arena);
	assert_int_equal(parsed.len, count);
	vec_for_each(argument, &parsed)
		assert_string_equal(argument->type ? argument->text : "", "");
	arena__free(&arena);
}

static void test_what_a_probe_cannot_read_is_not_guessed(void **state)
{
	check_unreadable(&assembly_x86_64,
			 "1@%ah 8@%xmm1 8@(%rax,%rbx,8) 4@table(,%rax,4) 8@table(%rax) 8@%fs:40 "
			 "8@$table 8@16(%rip) 16@%rax 3@%rax 8@ 8@$ 8@x@GOTPCREL(%rip)",
			 13);
	check_unreadable(&assembly_arm64,
			 "8@v0 8@d1 8@x31 8@[x0, x1] 8@[x0, x1, lsl#3] 8@[x0, #:lo12:table] 8@[x0 "
			 "8@table 8@",
			 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_what_is_written_is_read),
		cmocka_unit_test(test_what_a_probe_cannot_read_is_not_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
