/* What each event of a trace is for, live or recorded, and the meaning of its samples. */
#pragma once

#include "cmd/trace/call.h"
#include "model/session/event.h"

enum hit_kind {
	HIT_NONE, /* the event is not shown */
	HIT_ENTRY,
	HIT_EXIT,
	HIT_TEXTS,	/* a call's strings, just before or after its entry */
	HIT_EXEC_PATH,	/* in an exec that succeeds, where the kernel has no such strings */
	HIT_TRACEPOINT, /* it gets a line of its own */
};

struct event_use {
	enum hit_kind kind;
	struct syscall *syscall; /* whose own tracepoint it is, or NULL */
	/* Of a tracepoint, from its first line on: the enum of each field, or NULL. */
	VEC(const struct vocabulary *) enums;
};

/* All zeroes but @syscalls has no events. */
struct call_events {
	struct syscall_table *syscalls;
	VEC(struct event_use) uses; /* by the event's index */
	u32 number_offset, exec_path_offset;
	bool has_calls, has_stacks;
	bool names_descriptors;	     /* all that closes one is traced, whatever -e says */
	struct strbuf hidden_compat; /* wanted 32-bit calls that the kernel's filter drops */
};

/* Pointers lead into the record. */
struct call_hit {
	enum hit_kind kind;
	struct event_use *use;
	s32 pid, tid, cpu;
	u64 time;
	enum syscall_abi abi; /* of an exit it is the program's, not the call's */
	bool is_abi_known;
	s32 number;			/* of an entry or exit */
	const unaligned_u64 *arguments; /* an exit has one, the result */
	const char *raw;
	u32 raw_size;
};

void call_events__use(struct call_events *events, const struct evsel *evsel, enum hit_kind kind,
		      struct syscall *syscall);
/* Returns false for a sample that is too short. */
bool call_events__decode(const struct call_events *events, const struct session_event *event,
			 struct call_hit *hit);
/* Gives the call the strings of a hit of its own tracepoint, or of a HIT_EXEC_PATH. */
void call_events__copy_texts(const struct call_events *events, const struct call_hit *hit,
			     struct call *call);
void call_events__free(struct call_events *events);
