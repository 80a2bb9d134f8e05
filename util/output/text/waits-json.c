#include "base/json.h"
#include "format/data/wall-clock.h"
#include "output/text/waits-text.h"

#define FORMAT_VERSION 1

static const char *text_or_null(const struct wait_history *history, u32 id)
{
	const char *text = code_places__text(&history->places, id);

	return *text ? text : NULL;
}

static void add_thread(struct json *json, const struct wait_history *history, u32 index)
{
	json__string(json, "thread", wait_history__thread_name(history, index));
	json__s64(json, "pid", history->threads.items[index].pid);
	json__s64(json, "tid", history->threads.items[index].tid);
}

static void add_place(struct json *json, const struct wait_history *history, u32 index)
{
	const struct code_place *place = wait_history__place(history, index);

	json__open(json, "stack", '[');
	vec_for_each(name, &place->names)
		json__string(json, NULL, code_places__text(&history->places, *name));
	json__close(json, ']');
	json__string(json, "line", code_place__line(place));
}

static void add_cause(struct json *json, const struct wait_history *history,
		      const struct wait_reason *reason)
{
	json__string(json, "cause", wait_reason__name(history, reason));
	json__string(json, "object", text_or_null(history, reason->object));
}

static void add_waker(struct json *json, const struct wait_history *history,
		      const struct wait_span *span)
{
	const struct wait_reason *reason = wait_history__reason(history, span);

	json__string(json, "kind",
		     reason->never_ended ? "nothing" : waker_kind__name(reason->waker_kind));
	if (span->waker != NO_ID) {
		add_thread(json, history, span->waker);
		add_place(json, history, reason->waker_place);
	} else if (reason->waker_kind == WAKER_THREAD) {
		json__string(json, "thread", text_or_null(history, reason->stranger));
	}
}

static void add_threads(struct json *json, const struct wait_summary *summary)
{
	json__open(json, "threads", '[');
	vec_for_each(index, &summary->threads) {
		const u64 *time = summary->history->threads.items[*index].time;

		json__open(json, NULL, '{');
		add_thread(json, summary->history, *index);
		json__bool(json, "idle", summary->is_idle[*index]);
		json__u64(json, "running_ns", time[STATE_RUNNING]);
		json__u64(json, "runnable_ns", time[STATE_RUNNABLE]);
		json__u64(json, "blocked_ns", time[STATE_BLOCKED]);
		json__u64(json, "unknown_ns", time[STATE_UNKNOWN]);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_group(struct json *json, const struct wait_history *history,
		      const struct wait_group *group)
{
	const struct wait_reason *reason =
		wait_history__reason(history, group->waiters.items[0].span);

	json__open(json, NULL, '{');
	add_cause(json, history, reason);
	if (group->has_other_objects)
		json__bool(json, "other_objects", true);
	json__u64(json, "total_ns", group->time);
	json__u64(json, "longest_ns", group->longest);
	json__u64(json, "count", group->count);
	json__open(json, "waiters", '[');
	for (size_t i = 0; reason->kind != WAIT_CPU && i < group->waiters.len; i++) {
		const struct wait_share *share = &group->waiters.items[i];

		json__open(json, NULL, '{');
		json__u64(json, "total_ns", share->time);
		add_thread(json, history, share->thread);
		add_place(json, history, wait_history__reason(history, share->span)->place);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__open(json, "wakers", '[');
	for (size_t i = 0; reason->kind != WAIT_CPU && i < group->wakers.len; i++) {
		json__open(json, NULL, '{');
		json__u64(json, "total_ns", group->wakers.items[i].time);
		add_waker(json, history, group->wakers.items[i].span);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__close(json, '}');
}

static void add_groups(struct json *json, const char *key, const struct wait_history *history,
		       const wait_groups *groups)
{
	json__open(json, key, '[');
	vec_for_each(group, groups)
		add_group(json, history, group);
	json__close(json, ']');
}

static void add_start(struct json *json, const struct wait_history *history, u64 time)
{
	STRBUF(text);

	json__u64(json, "start_ns", time);
	json__string(json, "time_of_day",
		     features__add_time_of_day(history->session->features, time, &text) ?
			     text.data :
			     NULL);
}

static void add_stall(struct json *json, const struct wait_history *history,
		      const struct stall *stall)
{
	json__open(json, NULL, '[');
	for (size_t i = 0; i < stall->length; i++) {
		const struct wait_span *span = stall->links[i].span;

		json__open(json, NULL, '{');
		add_start(json, history, span->start);
		json__u64(json, "length_ns", wait_span__length(span));
		add_thread(json, history, stall->links[i].thread);
		add_cause(json, history, wait_history__reason(history, span));
		add_place(json, history, wait_history__reason(history, span)->place);
		json__open(json, "waker", '{');
		add_waker(json, history, span);
		json__close(json, '}');
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void add_part(struct json *json, const struct wait_history *history,
		     const struct path_part *part)
{
	json__open(json, NULL, '{');
	json__u64(json, "total_ns", part->time);
	if (part->reason == NO_ID) {
		json__string(json, "function",
			     part->function == NO_ID ? NULL :
						       text_or_null(history, part->function));
	} else {
		const struct wait_reason *reason = intern__bytes(&history->reasons, part->reason);

		add_cause(json, history, reason);
		if (reason->kind != WAIT_CPU)
			add_place(json, history, reason->place);
	}
	json__close(json, '}');
}

static void add_path(struct json *json, const struct wait_summary *summary)
{
	json__open(json, "critical_path", '[');
	vec_for_each(process, &summary->path.processes) {
		json__open(json, NULL, '{');
		json__string(json, "process", process->title);
		json__s64(json, "pid", process->pid);
		json__u64(json, "processes", process->nr_processes);
		json__u64(json, "total_ns", process->time);
		json__open(json, "parts", '[');
		vec_for_each(part, &process->parts)
			add_part(json, summary->history, part);
		json__close(json, ']');
		json__close(json, '}');
	}
	json__close(json, ']');
}

void waits_json__print(struct strbuf *out, const struct wait_summary *summary)
{
	const struct wait_history *history = summary->history;
	struct json json = { .out = out };

	json__open(&json, NULL, '{');
	json__u64(&json, "version", FORMAT_VERSION);
	add_start(&json, history, history->first);
	json__u64(&json, "length_ns", history->last - history->first);
	add_threads(&json, summary);
	add_groups(&json, "causes", history, &summary->causes);
	add_groups(&json, "locks", history, &summary->locks);
	json__open(&json, "stalls", '[');
	vec_for_each(stall, &summary->stalls)
		add_stall(&json, history, stall);
	json__close(&json, ']');
	add_path(&json, summary);
	json__open(&json, "unknown_wakers", '{');
	json__u64(&json, "count", summary->unknown_count);
	json__u64(&json, "total_ns", summary->unknown_time);
	json__close(&json, '}');
	json__close(&json, '}');
	json__end_line(&json);
}
