/* The payload of a tracepoint's sample, as text or JSON. Like libtraceevent, not thread-safe. */
#pragma once

#include "base/json.h"
#include "format/event/evsel.h"

/*
 * Appends the payload as the event's format prints it, or as name=value pairs where that cannot be
 * done safely. Control characters are escaped. Appends nothing if the event has no format.
 */
void tracepoint__format(struct strbuf *out, const struct evsel *evsel, const void *raw, u32 size);
/* Adds a member for each field to an open object. */
void tracepoint__add_json(struct json *json, const struct evsel *evsel, const void *raw, u32 size);
/* Appends one field's value. Returns false if the event has no such field; @raw may be NULL. */
bool tracepoint__format_field(struct strbuf *out, const struct evsel *evsel, const char *name,
			      const void *raw, u32 size);

struct tep_format_field;

enum payload_form {
	PAYLOAD_NUMBER,
	PAYLOAD_TEXT,
	PAYLOAD_OTHER /* an array, or a field that lies outside the payload */
};

/* Sets @number, with its sign, or else appends the value to @text if that is not NULL. */
enum payload_form tracepoint__read_field(const struct tep_format_field *field, const void *raw,
					 u32 size, u64 *number, struct strbuf *text);

struct trace_value {
	enum {
		TRACE_DAMAGED,
		TRACE_UNSIGNED,
		TRACE_SIGNED,
		TRACE_TEXT,
		TRACE_ARRAY
	} kind;
	u64 number;
	const void *bytes; /* of text, without its NUL, or of an array; they lie in the payload */
	size_t size;
};

/* The value as it was recorded, with nothing escaped. */
struct trace_value tracepoint__value(const struct tep_format_field *field, const void *raw,
				     u32 size);

/* Returns the name of the function at *@address and moves that to its start; or returns NULL. */
typedef char *function_finder(void *context, u64 *address, char **module);
/* Lets the recording's formats name the kernel functions that they print with %ps. */
void tracepoint__name_functions(const struct evsel *evsel, function_finder *find, void *context);
/* Appends the names of the event's own fields, with commas between them. */
void tracepoint__list_fields(struct strbuf *out, const struct evsel *evsel);
