#include "trace/selection.h"

#include <fnmatch.h>

#include "base/suggest.h"
#include "base/text.h"
#include "trace/syscalls.h"

static struct error *check_pattern(const struct syscall_table *table, const char *pattern)
{
	struct suggestion nearest = { .typed = pattern };

	if (strpbrk(pattern, ":/"))
		return error__remedy(error__new("'%s' is not a system call", pattern),
				     "to see other events, use 'perf record -e' and 'perf script'");
	vec_for_each(syscall, &table->all) {
		if (fnmatch(pattern, (*syscall)->name, 0) == 0)
			return NULL;
	}
	vec_for_each(syscall, &table->all)
		suggestion__offer(&nearest, (*syscall)->name);
	return suggestion__error(&nearest, "system call", "'man 2 syscalls' lists them");
}

struct error *option_syscalls(void *target, const char *argument)
{
	__cleanup(syscall_table__free) struct syscall_table table = { 0 };
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct selection *selection = target;
	str_vec *list = &selection->wanted;
	size_t count = 0;

	TRY(syscall_table__init(&table, NULL));
	text_split(argument, ", \t\n", &words);
	vec_for_each(word, &words) {
		/* Shells keep the backslash of "\!" within quotes. */
		size_t marks = strspn(*word, "\\!");

		if (memchr(*word, '!', marks))
			list = &selection->unwanted;
		if (!(*word)[marks])
			continue;
		TRY(check_pattern(&table, *word + marks));
		vec_push(list, xstrdup(*word + marks));
		count++;
	}
	return count ? NULL : error__new("the list of system calls is empty");
}

static bool any_matches(const str_vec *patterns, const char *name)
{
	vec_for_each(pattern, patterns) {
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	}
	return false;
}

bool selection__excludes(const struct selection *selection, const char *name)
{
	return any_matches(&selection->unwanted, name);
}

bool selection__contains(const struct selection *selection, const char *name)
{
	return (!selection->wanted.len || any_matches(&selection->wanted, name)) &&
	       !selection__excludes(selection, name);
}

void selection__free(struct selection *selection)
{
	str_vec__free(&selection->wanted);
	str_vec__free(&selection->unwanted);
}
