#include "unit.h"

#include "binary/symbol/short-name.h"

static void check(const char *name, const char *expected)
{
	STRBUF(shortened);

	short_name__add(&shortened, name);
	assert_string_equal(strbuf__str(&shortened), expected);
}

static void test_cxx(void **state)
{
	check("[.] std::vector<int, std::allocator<int> >::at(unsigned long) const (inlined)",
	      "[.] std::vector<>::at (inlined)");
	check("(anonymous namespace)::run<((1)>(2))>(int)::{lambda(int)#1}::operator()",
	      "run<>::{lambda#1}::operator()");
	check("std::operator<< <std::char_traits<char> >(std::ostream&)", "std::operator<< <>");
	check("Key<int>::operator<(Key<int> const&)", "Key<>::operator<");
	check("Handle<&Key::operator> >::operator->", "Handle<>::operator->");
	check("name[abi:cxx11](int)", "name");
}

static void test_rust(void **state)
{
	check("<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop::h0123456789abcdef",
	      "alloc::vec::Vec<>::drop");
	check("core::ptr::drop_in_place<fn(u8) -> Box<u8>>", "core::ptr::drop_in_place<>");
	check("core::fmt::num::<impl core::fmt::Debug for u32>::fmt", "core::fmt::num::<>::fmt");
}

static void test_other_names_stay(void **state)
{
	static const char *const names[] = { "",
					     "main.(*Server).Serve",
					     "py::<module>:/srv/app.py",
					     "JS:*<anonymous> /srv/app.js:1:20",
					     "unclosed<int(",
					     "a>b)" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		check(names[i], names[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_cxx),
		cmocka_unit_test(test_rust),
		cmocka_unit_test(test_other_names_stay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
