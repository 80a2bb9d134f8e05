#include "cmd/trace/constants.h"
#include "tests/unit/unit.h"

static void errors_have_the_c_librarys_names_and_meanings(void **state)
{
#if __GLIBC_PREREQ(2, 32)
	for (int code = 1; code <= 133; code++) {
		STRBUF(name);

		if (!strerrorname_np(code))
			continue;
		errno_add_name(code, &name);
		assert_string_equal(strbuf__str(&name), strerrorname_np(code));
		assert_string_equal(errno_description(code), strerrordesc_np(code));
	}
#else
	skip();
#endif
}

static void an_unknown_error_keeps_its_number(void **state)
{
	STRBUF(names);

	errno_add_name(41, &names);
	errno_add_name(4000, &names);
	assert_string_equal(strbuf__str(&names), "E41E4000");
	assert_null(errno_description(4000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(errors_have_the_c_librarys_names_and_meanings),
		cmocka_unit_test(an_unknown_error_keeps_its_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
