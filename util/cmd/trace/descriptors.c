#include "cmd/trace/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>

#include "base/file.h"
#include "capture/event-clock.h"

#define MOST_DESCRIPTORS 65536
#define CLOSE_RANGE_UNSHARES 2

/* NULL for a number that is not followed. */
static struct descriptor *entry_of(struct descriptors *descriptors, u64 number)
{
	u32 fd = (u32)number;

	if (fd >= MOST_DESCRIPTORS || descriptors->is_shared)
		return NULL;
	vec_extend_to(&descriptors->by_number, (size_t)fd + 1, 0);
	return &descriptors->by_number.items[fd];
}

static void set_name(struct descriptor *entry, const char *name, u64 valid_from)
{
	if (!entry)
		return;
	free(entry->name);
	entry->name = name ? xstrdup(name) : NULL;
	entry->valid_from = valid_from;
}

void descriptors__look_up(struct descriptors *descriptors, int tid, int fd)
{
	struct descriptor *entry = entry_of(descriptors, (u64)fd);
	char link[64], target[PATH_MAX];
	ssize_t length;
	STRBUF(name);

	if (!entry)
		return;
	snprintf(link, sizeof(link), "/proc/%d/fd/%d", tid, fd);
	length = readlink(link, target, sizeof(target));
	if (length > 0)
		text_add_printable(&name, target, (size_t)length);
	entry->last_lookup = event_clock_now(TRACE_CLOCK);
	set_name(entry, name.data, entry->last_lookup);
}

void descriptors__look_up_all(struct descriptors *descriptors, int tid)
{
	autofree char *folder = xasprintf("/proc/%d/fd", tid);
	autovec int_vec fds = { 0 };

	directory_list_numbers(folder, &fds);
	vec_for_each(fd, &fds)
		descriptors__look_up(descriptors, tid, *fd);
}

static void name_argument(struct descriptors *descriptors, int tid, struct call *call,
			  unsigned int argument)
{
	const struct descriptor *entry = entry_of(descriptors, call->arguments[argument]);

	if (!entry)
		return;
	if (entry->name && call->start >= entry->valid_from) {
		strbuf__clear(&call->texts[argument]);
		strbuf__add_str(&call->texts[argument], entry->name);
		call->known_texts |= 1 << argument;
	} else if (call->start > entry->last_lookup &&
		   !syscall__changes_descriptors(call->syscall)) {
		descriptors__look_up(descriptors, tid, (int)call->arguments[argument]);
	}
}

static void forget_range(struct descriptors *descriptors, u32 first, u32 last)
{
	for (size_t fd = first; fd <= last && fd < descriptors->by_number.len; fd++)
		set_name(&descriptors->by_number.items[fd], NULL, 0);
}

static void forget_closed(struct descriptors *descriptors, const struct call *call)
{
	u32 first = (u32)call->arguments[0], second = (u32)call->arguments[1];
	enum syscall_role role = call->syscall->role;

	if (role == ROLE_CLOSE)
		forget_range(descriptors, first, first);
	else if (role == ROLE_DUP_ONTO)
		forget_range(descriptors, second, second);
	else if (role == ROLE_CLOSE_RANGE)
		forget_range(descriptors, first, second);
	if (role == ROLE_RING_ENTER || (role == ROLE_UNSHARE && first & CLONE_FILES) ||
	    (role == ROLE_CLOSE_RANGE && call->arguments[2] & CLOSE_RANGE_UNSHARES) ||
	    (role == ROLE_CLONE && !(first & CLONE_FILES) != !(first & CLONE_THREAD)))
		descriptors->is_shared = true;
}

void descriptors__enter(struct descriptors *descriptors, int tid, struct call *call)
{
	for (unsigned int left = call->syscall->signature->descriptors; left; left &= left - 1)
		name_argument(descriptors, tid, call, (unsigned int)__builtin_ctz(left));
	if (syscall__changes_descriptors(call->syscall))
		forget_closed(descriptors, call);
}

/* The path comes first, or after the folder that it is relative to. */
static void name_opened(struct descriptor *entry, const struct call *call)
{
	bool has_folder = call->syscall->signature->descriptors & 1;
	const char *path = call__text(call, has_folder), *folder = call__text(call, 0);
	autofree char *joined = NULL;

	if (path && path[0] != '/' && has_folder && (int)call->arguments[0] != AT_FDCWD) {
		/* A name that is cut short, or endless from walking up and down, is no use. */
		if (folder && !str_ends_with(folder, "...") && strlen(folder) < PATH_MAX)
			joined = xasprintf("%s%s%s", folder, str_ends_with(folder, "/") ? "" : "/",
					   path);
		path = joined;
	}
	set_name(entry, path, 0);
}

void descriptors__leave(struct descriptors *descriptors, const struct call *call, s64 result)
{
	enum syscall_role role = call->syscall->role;
	u32 command = (u32)call->arguments[1];

	if (result < 0)
		return;
	/* An io_uring closes and opens without a call that we could see. */
	if (role == ROLE_RING_SETUP)
		descriptors->is_shared = true;
	else if (role == ROLE_OPEN)
		name_opened(entry_of(descriptors, (u64)result), call);
	else if (role == ROLE_DUP || role == ROLE_DUP_ONTO ||
		 (role == ROLE_FCNTL && (command == F_DUPFD || command == F_DUPFD_CLOEXEC)))
		set_name(entry_of(descriptors, (u64)result), call__text(call, 0), 0);
}

void descriptors__copy(struct descriptors *copy, const struct descriptors *original, u64 time)
{
	copy->is_shared = original->is_shared;
	for (size_t fd = 0; fd < original->by_number.len; fd++) {
		const struct descriptor *entry = &original->by_number.items[fd];

		if (entry->name && entry->valid_from <= time)
			set_name(entry_of(copy, fd), entry->name, 0);
	}
}

void descriptors__forget(struct descriptors *descriptors)
{
	forget_range(descriptors, 0, UINT32_MAX);
	vec_free(&descriptors->by_number);
}
