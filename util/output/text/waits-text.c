#include "output/text/waits-text.h"

#include "format/data/wall-clock.h"

#define LONGEST_NAME 60
#define LONGEST_STACK 100
#define SHARES_OF_A_LOCK 2
#define PARTS_OF_A_PROCESS 3
/* Smaller shares are noise. */
#define LEAST_PERCENT 1
#define LEAST_PERCENT_OF_A_ROW 10
#define INDENT "                              "

const char *wait_reason__name(const struct wait_history *history, const struct wait_reason *reason)
{
	static const char *const kinds[] = {
		[WAIT_UNKNOWN] = "unknown", [WAIT_TIMER] = "timer",
		[WAIT_DISK] = "disk",	    [WAIT_NETWORK] = "network",
		[WAIT_FILE] = "file",	    [WAIT_PIPE] = "pipe",
		[WAIT_SOCKET] = "socket",   [WAIT_THREAD_END] = "thread's end",
		[WAIT_CHILD] = "child",	    [WAIT_CPU] = "CPU",
	};
	static const char *const locks[] = { "futex",	  "mutex",     "rwlock",
					     "condition", "semaphore", "barrier" };
	const char *call = code_places__text(&history->places, reason->call);

	if (reason->kind == WAIT_LOCK)
		return locks[wait_history__place(history, reason->place)->idiom.lock_kind];
	if (reason->kind == WAIT_CALL)
		return *call ? call : "kernel";
	return kinds[reason->kind];
}

static void add_time(struct strbuf *out, int width, u64 nanoseconds)
{
	double time = (double)nanoseconds;
	char text[32];

	if (nanoseconds >= NSEC_PER_SEC)
		snprintf(text, sizeof(text), "%.*f s", time < 1e11 ? 2 : 0, time / 1e9);
	else if (nanoseconds >= NSEC_PER_MSEC)
		snprintf(text, sizeof(text), "%.*f ms", time < 1e8, time / 1e6);
	else
		snprintf(text, sizeof(text), nanoseconds ? "%.0f us" : "-", time / 1e3);
	strbuf__addf(out, "%*s", width, text);
}

static void add_name(struct strbuf *out, const char *name)
{
	size_t length = strnlen(name, LONGEST_NAME);

	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	strbuf__addf(out, "%.*s%s", (int)length, name, name[length] ? "..." : "");
}

static void add_thread(struct strbuf *out, const struct wait_history *history, u32 thread)
{
	add_name(out, wait_history__thread_name(history, thread));
	strbuf__addf(out, " (%d)", history->threads.items[thread].tid);
}

/* " in lookup (cache.c:40) < serve < main", or nothing. */
static void add_place(struct strbuf *out, const struct wait_history *history, u32 index,
		      size_t most)
{
	const struct code_place *place = wait_history__place(history, index);
	size_t start = out->len;

	for (size_t i = 0; i < MIN(place->names.len, most) && out->len - start < LONGEST_STACK;
	     i++) {
		strbuf__add_str(out, i ? " < " : " in ");
		add_name(out, code_places__text(&history->places, place->names.items[i]));
		if (!i && code_place__line(place))
			strbuf__addf(out, " (%s)", code_place__line(place));
	}
}

static void add_object(struct strbuf *out, const struct wait_history *history,
		       const struct wait_reason *reason)
{
	const char *object = code_places__text(&history->places, reason->object);
	const char *name = wait_reason__name(history, reason);

	if (reason->kind == WAIT_TIMER || !*object)
		strbuf__add_str(out, name);
	else if (strncmp(object, name, strlen(name)) == 0 && object[strlen(name)] == ':')
		strbuf__add_str(out, object);
	else
		strbuf__addf(out, "%s %s", name, object);
}

static void add_waker(struct strbuf *out, const struct wait_history *history,
		      const struct wait_span *span, size_t most_names)
{
	const struct wait_reason *reason = wait_history__reason(history, span);

	if (reason->never_ended) {
		strbuf__add_str(out, "nothing before the recording ended");
	} else if (span->waker != NO_ID) {
		add_thread(out, history, span->waker);
		add_place(out, history, reason->waker_place, most_names);
	} else if (reason->waker_kind == WAKER_THREAD) {
		strbuf__addf(out, "%s, which is not recorded",
			     code_places__text(&history->places, reason->stranger));
	} else {
		strbuf__add_str(out, waker_kind__name(reason->waker_kind));
	}
}

static unsigned int percent_of(u64 part, u64 whole)
{
	return (unsigned int)(100.0 * (double)part / (double)MAX(whole, 1) + 0.5);
}

static void add_states(struct strbuf *out, const u64 *time)
{
	add_time(out, 10, time[STATE_RUNNING]);
	add_time(out, 10, time[STATE_RUNNABLE]);
	add_time(out, 10, time[STATE_BLOCKED] + time[STATE_UNKNOWN]);
	strbuf__add_str(out, "  ");
}

static void print_threads(struct strbuf *out, const struct wait_summary *summary, size_t rows)
{
	const struct wait_history *history = summary->history;
	u64 rest[2][STATE_UNKNOWN + 1] = { 0 };
	size_t counts[2] = { 0 }, shown = 0;

	strbuf__add_str(out, "\n   running  runnable   blocked  Threads\n");
	vec_for_each(index, &summary->threads) {
		const struct thread_history *thread = &history->threads.items[*index];
		bool is_idle = summary->is_idle[*index];

		if (!is_idle && shown++ < rows) {
			add_states(out, thread->time);
			add_thread(out, history, *index);
			strbuf__add_char(out, '\n');
			continue;
		}
		counts[is_idle]++;
		for (size_t state = 0; state < ARRAY_SIZE(thread->time); state++)
			rest[is_idle][state] += thread->time[state];
	}
	for (size_t is_idle = 0; is_idle < 2; is_idle++) {
		if (!counts[is_idle])
			continue;
		add_states(out, rest[is_idle]);
		strbuf__addf(out,
			     is_idle ? "%zu idle, left out below (see --idle)\n" : "%zu more\n",
			     counts[is_idle]);
	}
}

static void add_totals(struct strbuf *out, const struct wait_group *group)
{
	add_time(out, 10, group->time);
	add_time(out, 10, group->longest);
	strbuf__addf(out, "%10llu  ", group->count);
}

static bool is_worth_a_row(const wait_groups *groups, size_t index, size_t rows)
{
	return index < MIN(groups->len, rows) &&
	       groups->items[index].time >= groups->items[0].time / 100 * LEAST_PERCENT;
}

static void add_wakers(struct strbuf *out, const struct wait_history *history,
		       const struct wait_group *group, const char *verb, size_t most)
{
	for (size_t i = 0; i < MIN(group->wakers.len, most); i++) {
		const struct wait_share *share = &group->wakers.items[i];

		if (i && percent_of(share->time, group->time) < LEAST_PERCENT_OF_A_ROW)
			break;
		strbuf__addf(out, INDENT "  %3u%% %s by ", percent_of(share->time, group->time),
			     wait_history__reason(history, share->span)->waker_kind ==
					     WAKER_THREAD ?
				     verb :
				     "ended");
		add_waker(out, history, share->span, NAMES_OF_A_SITE);
		strbuf__add_char(out, '\n');
	}
}

static void print_causes(struct strbuf *out, const struct wait_summary *summary, size_t rows)
{
	const struct wait_history *history = summary->history;

	if (summary->causes.len)
		strbuf__add_str(out, "\n     total   longest     count  Waits by cause\n");
	for (size_t i = 0; is_worth_a_row(&summary->causes, i, rows); i++) {
		const struct wait_group *group = &summary->causes.items[i];
		const struct wait_reason *reason =
			wait_history__reason(history, group->waiters.items[0].span);

		add_totals(out, group);
		add_object(out, history, reason);
		if (group->has_other_objects && reason->kind != WAIT_TIMER &&
		    *code_places__text(&history->places, reason->object))
			strbuf__add_str(out, " and others");
		if (reason->kind != WAIT_CPU)
			add_place(out, history, reason->place, NAMES_OF_A_SITE);
		strbuf__add_char(out, '\n');
		/* The table of locks has theirs. */
		if (reason->kind != WAIT_LOCK && reason->waker_kind == WAKER_THREAD)
			add_wakers(out, history, group, "ended", 1);
	}
}

static bool has_namesake(const struct wait_summary *summary, const struct wait_reason *lock)
{
	vec_for_each(group, &summary->locks) {
		const struct wait_reason *other =
			wait_history__reason(summary->history, group->waiters.items[0].span);

		if (other->object == lock->object && other->process != lock->process)
			return true;
	}
	return false;
}

static void print_locks(struct strbuf *out, const struct wait_summary *summary, size_t rows)
{
	const struct wait_history *history = summary->history;

	if (summary->locks.len)
		strbuf__add_str(out, "\n     total   longest     count  Locks\n");
	for (size_t i = 0; is_worth_a_row(&summary->locks, i, rows); i++) {
		const struct wait_group *group = &summary->locks.items[i];
		const struct wait_reason *lock =
			wait_history__reason(history, group->waiters.items[0].span);

		add_totals(out, group);
		add_object(out, history, lock);
		if (lock->process && *code_places__text(&history->places, lock->object) &&
		    has_namesake(summary, lock))
			strbuf__addf(out, " of process %u", lock->process);
		strbuf__add_char(out, '\n');
		for (size_t n = 0; n < MIN(group->waiters.len, SHARES_OF_A_LOCK); n++) {
			const struct wait_share *share = &group->waiters.items[n];

			if (n && percent_of(share->time, group->time) < LEAST_PERCENT_OF_A_ROW)
				break;
			strbuf__addf(out, INDENT "  %3u%% waited",
				     percent_of(share->time, group->time));
			add_place(out, history, wait_history__reason(history, share->span)->place,
				  NAMES_OF_A_SITE);
			strbuf__add_char(out, '\n');
		}
		if (history->has_wakers)
			add_wakers(out, history, group, "released", SHARES_OF_A_LOCK);
	}
}

static void add_moment(struct strbuf *out, const struct wait_history *history, u64 time)
{
	if (!features__add_time_of_day(history->session->features, time, out))
		strbuf__addf(out, "%llu.%06llu", time / NSEC_PER_SEC, time % NSEC_PER_SEC / 1000);
}

static void print_stall(struct strbuf *out, const struct wait_history *history,
			const struct stall *stall)
{
	for (size_t i = 0; i < stall->length; i++) {
		const struct wait_span *span = stall->links[i].span;
		const struct wait_reason *reason = wait_history__reason(history, span);

		if (i) {
			strbuf__add_str(out, "              which had waited ");
			add_time(out, 0, wait_span__length(span));
		} else {
			add_time(out, 10, wait_span__length(span));
			strbuf__add_str(out, "  ");
			add_moment(out, history, span->start);
			strbuf__add_str(out, "  ");
			add_thread(out, history, stall->links[i].thread);
			strbuf__add_str(out, " waited");
		}
		strbuf__add_str(out, " for ");
		add_object(out, history, reason);
		add_place(out, history, reason->place, i ? NAMES_OF_A_SITE : 2 * NAMES_OF_A_SITE);
		strbuf__add_char(out, '\n');
		if (reason->waker_kind != WAKER_THREAD && !reason->never_ended)
			continue;
		strbuf__add_str(out, "            ended by ");
		add_waker(out, history, span, 2 * NAMES_OF_A_SITE);
		strbuf__add_char(out, '\n');
	}
}

static void print_part(struct strbuf *out, const struct wait_history *history,
		       const struct path_part *part)
{
	const struct wait_reason *reason =
		part->reason == NO_ID ? NULL : intern__bytes(&history->reasons, part->reason);

	if (part->function != NO_ID) {
		add_name(out, code_places__text(&history->places, part->function));
	} else if (reason) {
		strbuf__add_str(out, "waiting for ");
		add_object(out, history, reason);
		if (reason->kind != WAIT_CPU)
			add_place(out, history, reason->place, 1);
	} else {
		strbuf__add_str(out, "running");
	}
}

static void print_path(struct strbuf *out, const struct wait_summary *summary, size_t rows)
{
	const struct critical_path *path = &summary->path;

	if (!path->time) {
		strbuf__addf(
			out, "\nThe critical path needs %s.\n",
			summary->history->has_sums ?
				"every wait; record without --off-cpu-thresh" :
				"to know who ended each wait; record as root, without --no-wakers");
		return;
	}
	strbuf__add_str(out, "\n      time     share  Critical path\n");
	for (size_t i = 0; i < MIN(path->processes.len, rows); i++) {
		const struct path_process *process = &path->processes.items[i];

		if (i && percent_of(process->time, path->time) < LEAST_PERCENT)
			break;
		add_time(out, 10, process->time);
		strbuf__addf(out, "%9u%%  ", percent_of(process->time, path->time));
		add_name(out, process->title);
		if (process->nr_processes > 1)
			strbuf__addf(out, " (%u processes)\n", process->nr_processes);
		else
			strbuf__addf(out, " (%d)\n", process->pid);
		for (size_t n = 0; n < MIN(process->parts.len, PARTS_OF_A_PROCESS); n++) {
			const struct path_part *part = &process->parts.items[n];

			if (percent_of(part->time, path->time) < 2 * LEAST_PERCENT)
				break;
			add_time(out, 10, part->time);
			strbuf__addf(out, "%9u%%    ", percent_of(part->time, path->time));
			print_part(out, summary->history, part);
			strbuf__add_char(out, '\n');
		}
	}
}

void waits_text__print(struct strbuf *out, const struct wait_summary *summary, size_t rows)
{
	const struct wait_history *history = summary->history;

	add_time(out, 0, history->last - history->first);
	strbuf__add_str(out, " from ");
	add_moment(out, history, history->first);
	strbuf__addf(out, ", %zu thread%s\n", summary->threads.len,
		     summary->threads.len == 1 ? "" : "s");
	print_threads(out, summary, rows);
	print_causes(out, summary, rows);
	print_locks(out, summary, rows);
	if (summary->stalls.len)
		strbuf__add_str(out, "\n    length  Longest stalls\n");
	vec_for_each(stall, &summary->stalls) {
		if (percent_of(wait_span__length(stall->links[0].span),
			       wait_span__length(summary->stalls.items[0].links[0].span)) >=
		    LEAST_PERCENT)
			print_stall(out, history, stall);
	}
	print_path(out, summary, rows);
	if (!summary->unknown_count || !history->has_wakers)
		return;
	strbuf__addf(out, "\nWhat ended %llu of the waits, ", summary->unknown_count);
	add_time(out, 0, summary->unknown_time);
	strbuf__add_str(out, " in all, is unknown.\n");
}
