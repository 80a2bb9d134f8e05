/* How a message for Python is written, and the messages that define what samples refer to. */
#pragma once

#include "cmd/script/pickle.h"
#include "output/text/script-printer.h"

/* Set the first two members, and leave the rest zero. */
struct messages {
	struct script_printer *printer;
	bool with_source_lines; /* in stacks */
	struct strbuf pickled;

	/* Private. */
	VEC(u8) defined_events, defined_dsos, defined_frames;
	u32_vec branch_frames;
	struct strbuf scratch;
};

/* "Not available" in each part. */
#define NO_DATA_SOURCE 0x1e05080021ULL

enum definition {
	UNDEFINED,
	DEFINED,
	DEFINED_WITH_LINE
};

/* Each appends a message, unless an earlier one says as much. */
void messages__define_event(struct messages *messages, struct evsel *evsel);
/* Returns @id. */
frame_id messages__define_frame(struct messages *messages, const struct session_event *event,
				frame_id id, enum definition needed);
/* Appends its text to the open message. */
void messages__add_data_source(struct messages *messages, u64 source);

static inline void open_message(struct strbuf *out, const char *method)
{
	pickle__add(out, PICKLE_OPEN);
	pickle__string(out, method);
	pickle__add(out, PICKLE_OPEN);
}

static inline void close_message(struct strbuf *out)
{
	pickle__add(out, PICKLE_TUPLE);
	pickle__add(out, PICKLE_TUPLE);
}

static inline void add_numbers(struct strbuf *out, const u64 *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		pickle__unsigned(out, numbers[i]);
}

#define ADD_NUMBERS(out, ...) \
	add_numbers(out, (const u64[]){ __VA_ARGS__ }, ARRAY_SIZE(((const u64[]){ __VA_ARGS__ })))
#define ADD_TUPLE(out, ...)                     \
	do {                                    \
		pickle__add(out, PICKLE_OPEN);  \
		ADD_NUMBERS(out, __VA_ARGS__);  \
		pickle__add(out, PICKLE_TUPLE); \
	} while (0)
