#include "cmd/trace/selection.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cmd/trace/syscalls.h"

/* Newer processors lack the old calls, and libc's functions of those names make these. */
static const char *successor_of(const char *name)
{
	static const char *const successors[][2] = {
		{ "open creat", "openat" },
		{ "stat lstat", "newfstatat" },
		{ "access", "faccessat" },
		{ "poll pause", "ppoll" },
		{ "select", "pselect6" },
		{ "fork vfork", "clone" },
		{ "pipe", "pipe2" },
		{ "dup2", "dup3" },
		{ "epoll_wait", "epoll_pwait" },
		{ "epoll_create", "epoll_create1" },
		{ "eventfd", "eventfd2" },
		{ "signalfd", "signalfd4" },
		{ "inotify_init", "inotify_init1" },
		{ "getdents", "getdents64" },
		{ "mkdir", "mkdirat" },
		{ "mknod", "mknodat" },
		{ "rmdir unlink", "unlinkat" },
		{ "rename", "renameat" },
		{ "link", "linkat" },
		{ "symlink", "symlinkat" },
		{ "readlink", "readlinkat" },
		{ "chmod", "fchmodat" },
		{ "chown lchown", "fchownat" },
		{ "utime utimes futimesat", "utimensat" },
		{ "alarm", "setitimer" },
		{ "getpgrp", "getpgid" },
		{ "send", "sendto" },
		{ "recv", "recvfrom" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(successors); i++) {
		if (word_list_contains(successors[i][0], name))
			return successors[i][1];
	}
	return NULL;
}

static struct error *check_pattern(const struct syscall_table *table, const char *pattern)
{
	struct suggestion nearest = { .typed = pattern };
	const char *successor = successor_of(pattern);

	if (strpbrk(pattern, ":/"))
		return error__remedy(error__new("'%s' is not a system call", pattern),
				     "to see other events, use 'perf record -e' and 'perf script'");
	/* The native calls come first. */
	vec_for_each(syscall, &table->all) {
		if (fnmatch(pattern, (*syscall)->name, 0))
			continue;
		if ((*syscall)->abi == SYSCALL_COMPAT && successor)
			log_warning("on this processor only 32-bit programs call '%s'; the others "
				    "call '%s'",
				    pattern, successor);
		return NULL;
	}
	if (successor)
		return error__remedy(error__new("this processor has no system call '%s'", pattern),
				     "programs call '%s' instead", successor);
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
