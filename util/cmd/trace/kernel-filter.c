#include "cmd/trace/kernel-filter.h"

/* The number that a return from a signal handler has, when it exits. */
#define SIGRETURN_EXIT (-1)

static void begin_condition(struct strbuf *filter)
{
	if (filter->len)
		strbuf__add_str(filter, " && ");
}

static void add_task_conditions(struct strbuf *filter, const struct trace_options *options)
{
	/* Or each line that we write would make another. */
	if (target__is_cpu_wide(&options->record.target))
		strbuf__addf(filter, "common_pid != %d", getpid());
	vec_for_each(pid, &options->ignored_pids) {
		begin_condition(filter);
		strbuf__addf(filter, "common_pid != %d", *pid);
	}
}

char *kernel_filter__for_tasks(const struct trace_options *options)
{
	struct strbuf filter = { 0 };

	add_task_conditions(&filter, options);
	return filter.data;
}

static bool selects_role(const struct syscall_table *syscalls, enum syscall_role role)
{
	vec_for_each(syscall, &syscalls->all) {
		if ((*syscall)->role == role && (*syscall)->is_selected)
			return true;
	}
	return false;
}

/* 32-bit opens have no strings to learn from, and share their numbers with busy native calls. */
static bool matters_to_descriptors(const struct syscall *syscall)
{
	return syscall->abi == SYSCALL_NATIVE ? syscall__changes_descriptors(syscall) :
						syscall->role >= ROLE_DUP_ONTO;
}

static void list_passing(const struct trace_selection *selection,
			 const struct syscall_table *syscalls, bool follow_descriptors,
			 int_vec *passing)
{
	autovec int_vec excluded = { 0 };

	/* The native calls come first. */
	vec_for_each(entry, &syscalls->all) {
		const struct syscall *syscall = *entry;

		if (syscall->abi == SYSCALL_NATIVE &&
		    trace_selection__excludes(selection, syscall->name))
			vec_push(&excluded, syscall->number);
		/* An exec can end a process's tracing, or return under another exec's number. */
		if ((follow_descriptors && matters_to_descriptors(syscall)) ||
		    syscall->role == ROLE_EXEC ||
		    (syscall->is_selected && !int_vec__contains(&excluded, syscall->number)))
			vec_push(passing, syscall->number);
	}
	if (selects_role(syscalls, ROLE_SIGRETURN))
		vec_push(passing, SIGRETURN_EXIT);
	int_vec__normalize(passing);
}

/* Appends "(id==1||(id>=3&&id<=5))": tersely, since a filter has to fit in a page. */
static void add_any_of(struct strbuf *out, const int_vec *numbers)
{
	for (size_t first = 0, last; first < numbers->len; first = last + 1) {
		last = first;
		while (last + 1 < numbers->len &&
		       numbers->items[last + 1] == numbers->items[last] + 1)
			last++;
		strbuf__add_str(out, first ? "||" : "(");
		if (last == first)
			strbuf__addf(out, "id==%d", numbers->items[first]);
		else
			strbuf__addf(out, "(id>=%d&&id<=%d)", numbers->items[first],
				     numbers->items[last]);
	}
	strbuf__add_char(out, ')');
}

char *kernel_filter__for_calls(const struct trace_options *options,
			       const struct syscall_table *syscalls, bool follow_descriptors,
			       struct strbuf *hidden_compat)
{
	autovec int_vec passing = { 0 }, dropped = { 0 };
	struct strbuf filter = { 0 };

	add_task_conditions(&filter, options);
	if (trace_selection__is_everything(&options->selection))
		return filter.data;
	list_passing(&options->selection, syscalls, follow_descriptors, &passing);
	strbuf__clear(hidden_compat);
	vec_for_each(syscall, &syscalls->all) {
		if (int_vec__contains(&passing, (*syscall)->number))
			continue;
		vec_push(&dropped, (*syscall)->number);
		if ((*syscall)->is_selected)
			strbuf__addf(hidden_compat, "%s%s", hidden_compat->len ? ", " : "",
				     (*syscall)->name);
	}
	int_vec__normalize(&dropped);
	/* Where calls are only excluded, those that we have no name for pass as well. */
	if (options->selection.wanted.len && passing.len) {
		begin_condition(&filter);
		add_any_of(&filter, &passing);
	} else if (dropped.len) {
		begin_condition(&filter);
		strbuf__add_char(&filter, '!');
		add_any_of(&filter, &dropped);
	}
	return filter.data;
}
