#include "cmd/trace/selection-options.h"

#include "base/text.h"
#include "cmd/trace/syscalls.h"

/* An event's terms, as in sched:sched_switch/call-graph=fp,max-stack=4/, have commas too. */
static size_t word_length(const char *text)
{
	bool in_terms = false;
	size_t length = 0;

	for (; text[length] && (in_terms || !(text[length] == ',' || is_blank(text[length])));
	     length++)
		in_terms ^= text[length] == '/';
	return length;
}

struct error *option_traced_events(void *target, const char *argument)
{
	__cleanup(syscall_table__free) struct syscall_table table = { 0 };
	struct trace_selection *selection = target;
	str_vec *list = &selection->wanted;
	size_t count = 0;

	TRY(syscall_table__init(&table, NULL));
	selection->latest_tracepoints = selection->tracepoints.len;
	for (const char *rest = argument; *rest; rest += MAX(word_length(rest), 1)) {
		autofree char *word = xstrndup(rest, word_length(rest));
		/* Shells keep the backslash of "\!" within quotes. */
		size_t marks = strspn(word, "\\!");
		bool is_negated = memchr(word, '!', marks);

		if (is_negated)
			list = &selection->unwanted;
		if (!word[marks])
			continue;
		count++;
		if (!strpbrk(word, ":/")) {
			TRY(syscall_table__check_pattern(&table, word + marks));
			vec_push(list, xstrdup(word + marks));
		} else if (is_negated) {
			return error__new("'!' leaves out system calls, and '%s' is none",
					  word + marks);
		} else {
			vec_push(&selection->tracepoints, { .text = steal(word) });
		}
	}
	return count ? NULL : error__new("the list of system calls is empty");
}

struct error *option_traced_filter(void *target, const char *argument)
{
	struct trace_selection *selection = target;

	if (selection->latest_tracepoints == selection->tracepoints.len)
		return error__remedy(
			error__new("it must follow an -e that names a tracepoint"),
			"to filter a call by its arguments, name syscalls:sys_enter_NAME");
	for (size_t i = selection->latest_tracepoints; i < selection->tracepoints.len; i++) {
		struct named_tracepoint *named = &selection->tracepoints.items[i];
		autofree char *earlier = named->filter;

		named->filter =
			earlier ? xasprintf("(%s) && (%s)", earlier, argument) : xstrdup(argument);
	}
	return NULL;
}
