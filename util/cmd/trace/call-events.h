/* The tracepoints that a trace needs, their filters, and the meaning of their samples. */
#pragma once

#include "cmd/trace/call.h"
#include "cmd/trace/trace-options.h"
#include "format/event/evlist.h"

struct call_events {
	struct evlist evlist; /* all have one layout, and the first also reports forks and exits */
	bool names_descriptors;	     /* all that closes one is traced, whatever -e says */
	struct strbuf hidden_compat; /* wanted 32-bit calls that the kernel's filter drops */

	/* Private. */
	struct syscall_table *syscalls;
	u64 entry_id, exit_id, exec_id;
	u32 number_offset, exec_path_offset;
	struct hashmap syscall_by_tracepoint;
};

enum hit_kind {
	HIT_ENTRY,
	HIT_EXIT,
	HIT_TEXTS,     /* a call's strings, just before or after its entry */
	HIT_EXEC_PATH, /* in an exec that succeeds, where the kernel has no such strings */
};

/* Pointers lead into the record. */
struct call_hit {
	enum hit_kind kind;
	s32 pid, tid, cpu;
	u64 time;
	enum syscall_abi abi;		/* of an exit it is the program's, not the call's */
	s32 number;			/* of an entry or exit */
	const unaligned_u64 *arguments; /* an exit has one, the result */
	struct syscall *syscall;	/* of texts */
	const char *raw;
	u32 raw_size;
};

/* The target must be resolved. Finds tracefs for @syscalls. Free it even if this fails. */
struct error *call_events__init(struct call_events *events, struct syscall_table *syscalls,
				const struct trace_options *options) __must_check;
/* Returns false for a sample that makes no sense. */
bool call_events__decode(const struct call_events *events, const struct record_header *record,
			 struct call_hit *hit);
/* Gives the call the strings of a HIT_TEXTS or a HIT_EXEC_PATH. */
void call_events__copy_texts(const struct call_events *events, const struct call_hit *hit,
			     struct call *call);
void call_events__free(struct call_events *events);

static inline const struct sample_layout *call_events__layout(const struct call_events *events)
{
	return &events->evlist.events.items[0]->layout;
}
