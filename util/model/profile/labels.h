/* A label: something that is known of a sample besides its stack, packed into one word. */
#pragma once

#include "model/session/event.h"

/* What is being counted: a sample, or one branch of it. */
struct labelled {
	const struct session_event *event;
	const struct branch_entry *branch; /* NULL unless branches are counted */
	struct intern_table *bytes;	   /* for values that do not fit a word */
	u64 time_origin, time_step;	   /* of label__time_slice() */
	u32 branch_notes;		   /* of label__branch_notes() */
};

/* What the low half of the word refers to, unless it is NO_ID. Merging profiles renumbers it. */
enum label_kind {
	LABEL_NUMBER, /* nothing */
	LABEL_FRAME,
	LABEL_BYTES,
	LABEL_COMM
};

/* It runs for every sample, on any worker, and is also what tells labels apart. */
typedef u64 label_capture(const struct labelled *item);

struct label {
	label_capture *capture;
	enum label_kind kind;
};

/* The event's index above the comm. Every profile has it. */
label_capture label__event_and_comm;
/* The tid above the comm. */
label_capture label__thread;
/* The pid above the tid. */
label_capture label__task;
/* The pid above the comm of its main thread. */
label_capture label__process;
/* The comm of the process's main thread. */
label_capture label__process_comm;
/* The program above that comm. */
label_capture label__program;
/* How many threads were on a CPU; 1 for a wait, which is not of one moment. */
label_capture label__parallelism;
label_capture label__cpu;
label_capture label__run_state;
/* Bytes, for a blocked wait: "flush_cache (flusher)", "timer" or the like. Else NO_ID. */
label_capture label__waker;
/* Bytes, for a wait on a futex: its symbol or address. Else NO_ID. */
label_capture label__lock;
/* Bytes, where stacks are branch histories: an array of struct branch_note. */
label_capture label__branch_notes;
/* How many whole steps the sample lies after the origin. */
label_capture label__time_slice;

/* Defines a label that is one field of the sample's details. */
#define CAPTURE_DETAIL(function, field)                    \
	static u64 function(const struct labelled *item)   \
	{                                                  \
		return item->event->sample.details->field; \
	}
