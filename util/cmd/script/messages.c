#include "cmd/script/messages.h"

#include "arch/syscalls.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/config.h"
#include "cmd/script/trace-names.h"

static void add_whereabouts(struct strbuf *out, const struct sample *sample)
{
	pickle__signed(out, sample->cpu);
	pickle__signed(out, sample->pid);
	pickle__signed(out, sample->tid);
}

static void add_switch(struct strbuf *out, const struct session_event *event)
{
	bool names_other = event->record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	bool is_out = event->record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct cursor body = record__body(event->record);

	open_message(out, "switch");
	pickle__unsigned(out, event->sample.time);
	add_whereabouts(out, &event->sample);
	pickle__signed(out, names_other ? (s32)cursor__u32(&body) : -1);
	pickle__signed(out, names_other ? (s32)cursor__u32(&body) : -1);
	pickle__bool(out, is_out);
	pickle__bool(out, is_out && event->record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	close_message(out);
}

static void add_throttle(struct strbuf *out, const struct session_event *event)
{
	struct cursor body = record__body(event->record);

	open_message(out, "call");
	pickle__string(out,
		       event->record->type == PERF_RECORD_THROTTLE ? "throttle" : "unthrottle");
	/* Its time, id and stream id. */
	for (int i = 0; i < 3; i++)
		pickle__unsigned(out, cursor__u64(&body));
	add_whereabouts(out, &event->sample);
	close_message(out);
}

static void add_comm(struct strbuf *out, const struct comm_record *comm, u64 time)
{
	autofree char *name = text_printable(comm->name);

	open_message(out, "comm");
	pickle__signed(out, comm->pid);
	pickle__signed(out, comm->tid);
	pickle__string(out, name);
	pickle__unsigned(out, time);
	pickle__bool(out, comm->is_exec);
	close_message(out);
}

static void add_fork(struct strbuf *out, const struct task_record *task)
{
	open_message(out, "fork");
	pickle__signed(out, task->pid);
	pickle__signed(out, task->tid);
	pickle__signed(out, task->parent_tid);
	pickle__unsigned(out, task->time);
	close_message(out);
}

void messages__add_record(struct messages *messages, const struct session_event *event)
{
	struct strbuf *out = &messages->pickled;
	u32 type = event->record->type;
	struct comm_record comm;
	struct task_record task;

	if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE)
		add_switch(out, event);
	else if (type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE)
		add_throttle(out, event);
	else if (type == PERF_RECORD_COMM && record__decode_comm(event->record, &comm))
		add_comm(out, &comm, event->sample.time);
	else if (type == PERF_RECORD_FORK && record__decode_task(event->record, &task))
		add_fork(out, &task);
}

void messages__add_counts(struct messages *messages, const struct count_reader *counts)
{
	const mapped_threads *threads = &counts->threads;
	struct strbuf *out = &messages->pickled;

	vec_for_each(count, &counts->round) {
		autofree char *name = xasprintf("stat__%s", evsel__name(count->evsel));
		autofree char *handler = python_identifier(name);

		open_message(out, "call");
		pickle__string(out, handler);
		pickle__signed(out, count->cpu);
		pickle__signed(
			out, count->thread < threads->len ? threads->items[count->thread].tid : -1);
		ADD_NUMBERS(out, counts->time_ns, count->value, count->enabled, count->running);
		close_message(out);
	}
	open_message(out, "call");
	pickle__string(out, "stat__interval");
	pickle__unsigned(out, counts->time_ns);
	close_message(out);
}

void messages__add_text(struct messages *messages, const struct strbuf *text)
{
	open_message(&messages->pickled, "text");
	pickle__text(&messages->pickled, text->data, text->len);
	close_message(&messages->pickled);
}

/* We know the numbers of this processor alone. */
static void add_syscalls(struct strbuf *out, const char *architecture)
{
	const struct host_syscalls *host = arch_syscalls();
	bool is_known = host && str_equal(architecture, host_system()->machine);
	const char *names = is_known ? host->names[SYSCALL_NATIVE] : "";

	pickle__add(out, PICKLE_OPEN);
	for (struct syscall_name name = { .number = -1 }; syscall_names__next(&names, &name);) {
		pickle__signed(out, name.number);
		pickle__text(out, name.text, name.length);
	}
	pickle__add(out, PICKLE_DICTIONARY);
}

struct error *messages__add_preface(struct messages *messages)
{
	__cleanup(config__free) struct config config = { 0 };
	struct strbuf *out = &messages->pickled;

	TRY(config__load(&config));
	pickle__add(out, PICKLE_OPEN);
	pickle__add(out, PICKLE_OPEN);
	vec_for_each(entry, &config.entries) {
		pickle__string(out, entry->name);
		pickle__string(out, entry->value);
	}
	pickle__add(out, PICKLE_DICTIONARY);
	add_syscalls(out, messages->printer->architecture);
	pickle__bool(out, messages->printer->session->features->present[FEATURE_AUXTRACE]);
	pickle__add(out, PICKLE_TUPLE);
	return NULL;
}

void messages__free(struct messages *messages)
{
	strbuf__free(&messages->pickled);
	strbuf__free(&messages->scratch);
	vec_free(&messages->defined_events);
	vec_free(&messages->defined_dsos);
	vec_free(&messages->defined_frames);
	vec_free(&messages->branch_frames);
}
