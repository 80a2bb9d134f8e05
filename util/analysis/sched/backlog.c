#include "analysis/sched/backlog.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"

#define MOST_IN_MEMORY (1U << 18)
#define READ_AT_ONCE 4096
#define EVENT_SIZE sizeof(struct sched_event)

/* Not /tmp, which is often kept in memory. */
static const char *folder_for_file(void)
{
	return getenv("TMPDIR") ? temporary_folder() : "/var/tmp";
}

static int open_file(struct backlog *backlog)
{
	autofree char *path = xasprintf("%s/perf-sched-XXXXXX", folder_for_file());

	backlog->fd = mkostemp(path, O_CLOEXEC);
	backlog->has_file = backlog->fd >= 0;
	return backlog->has_file && unlink(path) == 0 ? 0 : errno;
}

static void move_to_file(struct backlog *backlog)
{
	int code = backlog->has_file ? 0 : open_file(backlog);

	if (!code)
		code = pwrite_all(backlog->fd, backlog->events.items,
				  backlog->events.len * EVENT_SIZE,
				  backlog->first_in_memory * EVENT_SIZE);
	if (code) {
		log_warning(
			"events that wait for a silent CPU stay in memory, since they cannot be "
			"written to %s: %s; set TMPDIR",
			folder_for_file(), strerror(code));
		backlog->stays_in_memory = true;
		return;
	}
	backlog->first_in_memory += backlog->events.len;
	backlog->events.len = 0;
}

static bool read_from_file(struct backlog *backlog, struct sched_event *events, u64 first,
			   size_t count)
{
	ssize_t size = pread(backlog->fd, events, count * EVENT_SIZE, (off_t)(first * EVENT_SIZE));

	if (size != (ssize_t)(count * EVENT_SIZE))
		backlog->error_code = size < 0 ? errno : EIO;
	return !backlog->error_code;
}

void backlog__add(struct backlog *backlog, const struct sched_event *event)
{
	if (unlikely(backlog->events.len == MOST_IN_MEMORY) && !backlog->stays_in_memory)
		move_to_file(backlog);
	vec_push(&backlog->events, *event);
	vec_extend_to(&backlog->latest, event->cpu + 1U, 0);
	backlog->latest.items[event->cpu] = backlog->first_in_memory + backlog->events.len;
}

static void mark_event(struct backlog *backlog, u64 number, u64 until)
{
	struct sched_event stored;

	if (number >= backlog->first_in_memory) {
		struct sched_event *event =
			&backlog->events.items[number - backlog->first_in_memory];

		event->lost_until = MAX(event->lost_until, until);
	} else if (read_from_file(backlog, &stored, number, 1)) {
		stored.lost_until = MAX(stored.lost_until, until);
		backlog->error_code =
			pwrite_all(backlog->fd, &stored, EVENT_SIZE, number * EVENT_SIZE);
	}
}

void backlog__mark_loss(struct backlog *backlog, s32 cpu, u64 until)
{
	for (u32 each = 0; each < backlog->latest.len; each++) {
		if (backlog__knows_cpu(backlog, each) && (cpu < 0 || (u32)cpu == each))
			mark_event(backlog, backlog->latest.items[each] - 1, until);
	}
}

static const struct sched_event *take_from_file(struct backlog *backlog, u64 end, size_t *count)
{
	u64 first = backlog->next_to_take;

	*count = MIN(MIN(end, backlog->first_in_memory) - first, READ_AT_ONCE);
	vec_reserve(&backlog->read_back, READ_AT_ONCE);
	if (!read_from_file(backlog, backlog->read_back.items, first, *count))
		return NULL;
	backlog->next_to_take += *count;
	/* Gives the space back, where the file system can. */
	fallocate(backlog->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
		  (off_t)(backlog->next_to_take * EVENT_SIZE));
	return backlog->read_back.items;
}

/* Only when they are the larger part, so that an event is moved once on average. */
static void drop_taken(struct backlog *backlog)
{
	size_t taken = backlog->next_to_take - backlog->first_in_memory;
	size_t kept = backlog->events.len - taken;

	if (taken <= kept)
		return;
	memmove(backlog->events.items, backlog->events.items + taken, kept * EVENT_SIZE);
	backlog->events.len = kept;
	backlog->first_in_memory += taken;
}

const struct sched_event *backlog__take(struct backlog *backlog, bool all, size_t *count)
{
	u64 end = backlog->first_in_memory + backlog->events.len;

	vec_for_each(latest, &backlog->latest) {
		if (*latest && !all)
			end = MIN(end, *latest - 1);
	}
	if (end == backlog->next_to_take || backlog->error_code)
		return NULL;
	if (backlog->next_to_take < backlog->first_in_memory)
		return take_from_file(backlog, end, count);
	drop_taken(backlog);
	*count = end - backlog->next_to_take;
	backlog->next_to_take = end;
	return &backlog->events.items[end - *count - backlog->first_in_memory];
}

void backlog__free(struct backlog *backlog)
{
	vec_free(&backlog->events);
	vec_free(&backlog->read_back);
	vec_free(&backlog->latest);
	if (backlog->has_file)
		close(backlog->fd);
}
