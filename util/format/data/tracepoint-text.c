#include "format/data/tracepoint-text.h"

#include <traceevent/event-parse.h>

#include "base/text.h"

/* Room for a payload, and for the furthest that a checked offset and count can reach past it. */
#define PADDED_SIZE (16 * (RECORD_MAX_SIZE + 1))

struct raw_event {
	struct tep_event *format;
	const u8 *bytes;
	u32 size;
};

struct field_value {
	const u8 *bytes;
	u32 size;
};

static bool is_number_size(u32 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_array(const struct tep_format_field *field)
{
	return field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC) ||
	       !is_number_size((u32)field->size);
}

/* Returns false if the field does not lie inside the payload. */
static bool locate(const struct raw_event *payload, const struct tep_format_field *field,
		   struct field_value *value)
{
	u64 offset = (u32)field->offset;
	u32 size = (u32)field->size;

	if (offset + size > payload->size)
		return false;
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 location = (u32)tep_read_number(payload->format->tep, payload->bytes + offset,
						    field->size);

		offset = (location & 0xffff) +
			 (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0);
		size = location >> 16;
	} else if (!size) {
		size = payload->size - (u32)offset;
	}
	if (offset + size > payload->size)
		return false;
	*value = (struct field_value){ payload->bytes + offset, size };
	return true;
}

static u64 read_number(const struct tep_format_field *field, const u8 *bytes, u32 size)
{
	u64 number = tep_read_number(field->event->tep, bytes, (int)size);
	u32 unused_bits = 64 - 8 * size;

	if (field->flags & TEP_FIELD_IS_SIGNED)
		return (u64)((s64)(number << unused_bits) >> unused_bits);
	return number;
}

/* What the library will do with the value of an expression, without checking it. */
enum use {
	USE_PRINTED,
	USE_COUNT,
	USE_DIVISOR
};

static bool field_suits(const struct raw_event *payload, const char *name, enum use use)
{
	const struct tep_format_field *field = tep_find_any_field(payload->format, name);
	struct field_value value;
	u64 number;

	if (!field || !locate(payload, field, &value))
		return false;
	if (use == USE_PRINTED || is_array(field))
		return use == USE_PRINTED;
	number = read_number(field, value.bytes, value.size);
	return use == USE_DIVISOR ? number != 0 : number <= payload->size;
}

static bool is_safe(const struct raw_event *payload, const struct tep_print_arg *arg, enum use use);

static bool names_field(const struct tep_print_arg *arg)
{
	return arg && (arg->type == TEP_PRINT_FIELD || arg->type == TEP_PRINT_DYNAMIC_ARRAY);
}

static bool operator_is_safe(const struct raw_event *payload, const struct tep_print_arg_op *op,
			     enum use use)
{
	if (!op->op)
		return false;
	if (use != USE_PRINTED && !strchr("?:+", op->op[0]))
		return false;
	if (op->op[0] == '?')
		return is_safe(payload, op->left, USE_PRINTED) && is_safe(payload, op->right, use);
	if (!is_safe(payload, op->left, use))
		return false;
	if (op->op[0] == '/' || op->op[0] == '%')
		return is_safe(payload, op->right, USE_DIVISOR);
	return is_safe(payload, op->right, op->op[0] == '[' ? USE_COUNT : use);
}

static bool is_safe(const struct raw_event *payload, const struct tep_print_arg *arg, enum use use)
{
	u64 constant;

	if (!arg)
		return use == USE_PRINTED;
	switch (arg->type) {
	case TEP_PRINT_ATOM:
		constant = arg->atom.atom ? strtoull(arg->atom.atom, NULL, 0) : 0;
		return use == USE_DIVISOR ? constant != 0 :
					    use == USE_PRINTED || constant <= RECORD_MAX_SIZE;
	case TEP_PRINT_FIELD:
		return use == USE_PRINTED || field_suits(payload, arg->field.name, use);
	case TEP_PRINT_TYPE:
		return is_safe(payload, arg->typecast.item, use);
	case TEP_PRINT_OP:
		return operator_is_safe(payload, &arg->op, use);
	case TEP_PRINT_FLAGS:
		return is_safe(payload, arg->flags.field, USE_PRINTED);
	case TEP_PRINT_SYMBOL:
		return is_safe(payload, arg->symbol.field, USE_PRINTED);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return names_field(arg->hex.field) && is_safe(payload, arg->hex.size, USE_COUNT);
	case TEP_PRINT_INT_ARRAY:
		return names_field(arg->int_array.field) &&
		       is_safe(payload, arg->int_array.count, USE_COUNT);
	default:
		return use != USE_DIVISOR;
	}
}

static bool fields_fit(const struct raw_event *payload, const struct tep_format_field *field)
{
	struct field_value value;

	for (; field; field = field->next) {
		if (!locate(payload, field, &value))
			return false;
	}
	return true;
}

/* Walks the conversions with their arguments, since a "*" makes its argument a width. */
static bool arguments_are_safe(const struct raw_event *payload, const char *rule,
			       const struct tep_print_arg *arg)
{
	bool in_conversion = false;

	for (; arg; arg = arg->next) {
		enum use use = USE_PRINTED;

		while (!in_conversion && (rule = rule ? strchr(rule, '%') : NULL)) {
			in_conversion = rule[1] != '%';
			rule += in_conversion ? 1 : 2;
		}
		if (in_conversion) {
			rule += strspn(rule, "#0123456789-+ .");
			in_conversion = *rule == '*';
			rule += in_conversion;
			use = in_conversion ? USE_COUNT : USE_PRINTED;
		}
		if (!is_safe(payload, arg, use))
			return false;
	}
	return true;
}

/* The library trusts the payload, so it gets only those that cannot lead it astray. */
static bool library_can_print(const struct raw_event *payload)
{
	const struct tep_event *format = payload->format;

	if ((u32)format->flags & TEP_EVENT_FL_FAILED || !format->print_fmt.format ||
	    !fields_fit(payload, format->format.common_fields) ||
	    !fields_fit(payload, format->format.fields))
		return false;
	if (!arguments_are_safe(payload, format->print_fmt.format, format->print_fmt.args))
		return false;
	/* It finds the format again by the payload's own id. */
	return format->format.common_fields &&
	       tep_data_type(format->tep, &(struct tep_record){ .data = (void *)payload->bytes,
								.size = (int)payload->size }) ==
		       format->id;
}

static void print_with_library(struct strbuf *out, const struct raw_event *payload)
{
	/* The zeroes after the copy end any string that lacks its NUL. */
	static u8 padded[PADDED_SIZE] __attribute__((aligned(8)));
	static struct trace_seq text;
	struct tep_record record = { .data = padded, .size = (int)payload->size };

	if (!text.buffer)
		trace_seq_init(&text);
	trace_seq_reset(&text);
	memcpy(padded, payload->bytes, payload->size);
	tep_print_event(payload->format->tep, &text, &record, "%s", TEP_PRINT_INFO);
	memset(padded, 0, payload->size);
	while (text.len && text.buffer[text.len - 1] == '\n')
		text.len--;
	text_add_printable(out, text.buffer, text.len);
}

/* An array of characters is text unless something follows its first NUL in a dynamic field. */
static bool as_text(const struct tep_format_field *field, struct field_value value, size_t *length)
{
	*length = strnlen((const char *)value.bytes, value.size);
	if (!(field->flags & TEP_FIELD_IS_STRING) || !strstr(field->type, "char"))
		return false;
	return !(field->flags & TEP_FIELD_IS_DYNAMIC) || *length + 1 >= value.size;
}

static u32 element_size(const struct tep_format_field *field, struct field_value value)
{
	u32 size = field->elementsize;

	return is_number_size(size) && value.size % size == 0 ? size : 1;
}

static void print_value(struct strbuf *out, const struct tep_format_field *field,
			struct field_value value)
{
	size_t length;

	if (!is_array(field)) {
		u64 number = read_number(field, value.bytes, value.size);

		if (field->flags & TEP_FIELD_IS_POINTER) {
			strbuf__add_str(out, "0x");
			strbuf__add_hex(out, number, 0, ' ');
		} else if (field->flags & TEP_FIELD_IS_SIGNED) {
			strbuf__add_signed(out, (s64)number, 0);
		} else {
			strbuf__add_decimal(out, number, 0, ' ');
		}
	} else if (as_text(field, value, &length)) {
		text_add_printable(out, (const char *)value.bytes, length);
	} else {
		u32 size = element_size(field, value);

		strbuf__add_str(out, "ARRAY[");
		for (u32 at = 0; at < value.size; at += size) {
			strbuf__add_str(out, at ? ", " : "");
			strbuf__add_hex(
				out,
				tep_read_number(field->event->tep, value.bytes + at, (int)size),
				2UL * size, '0');
		}
		strbuf__add_char(out, ']');
	}
}

#define for_each_field(field, event_format)                                               \
	for (const struct tep_format_field *field = (event_format)->format.fields; field; \
	     field = field->next)

/* The library prints a probe's s8 and s16 without their signs. @start is where its text begins. */
static void restore_signs(struct strbuf *out, size_t start, const struct raw_event *payload)
{
	for_each_field(field, payload->format)
	{
		const u8 *bytes = payload->bytes + field->offset;
		s64 number = field->size <= 2 && !is_array(field) ?
				     (s64)read_number(field, bytes, (u32)field->size) :
				     0;
		autofree char *shown = number < 0 ? xasprintf(" %s=%lld", field->name,
							      number + (1 << 8 * field->size)) :
						    NULL;
		const char *found = shown ? strstr(strbuf__str(out) + start, shown) : NULL;
		autofree char *rest = found ? xstrdup(found + strlen(shown)) : NULL;

		if (!found)
			continue;
		strbuf__set_len(out, (size_t)(found - out->data));
		strbuf__addf(out, " %s=%lld%s", field->name, number, rest);
	}
}

void tracepoint__format(struct strbuf *out, const struct evsel *evsel, const void *raw, u32 size)
{
	struct raw_event payload = { evsel->format, raw, MIN(size, RECORD_MAX_SIZE) };
	size_t start = out->len;

	if (!evsel->format || !raw)
		return;
	if (library_can_print(&payload)) {
		print_with_library(out, &payload);
		if (evsel->format->format.fields &&
		    str_starts_with(evsel->format->format.fields->name, "__probe_"))
			restore_signs(out, start, &payload);
		return;
	}
	for_each_field(field, evsel->format)
	{
		struct field_value value;

		if (out->len > start)
			strbuf__add_char(out, ' ');
		text_add_printable(out, field->name, strlen(field->name));
		strbuf__add_char(out, '=');
		if (locate(&payload, field, &value))
			print_value(out, field, value);
		else
			strbuf__add_str(out, "[damaged]");
	}
}

static void add_json_number(struct json *json, const char *key,
			    const struct tep_format_field *field, const u8 *bytes, u32 size)
{
	u64 number = read_number(field, bytes, size);

	if (field->flags & TEP_FIELD_IS_POINTER)
		json__address(json, key, number);
	else if (field->flags & TEP_FIELD_IS_SIGNED)
		json__s64(json, key, (s64)number);
	else
		json__u64(json, key, number);
}

void tracepoint__add_json(struct json *json, const struct evsel *evsel, const void *raw, u32 size)
{
	struct raw_event payload = { evsel->format, raw, size };

	if (!evsel->format || !raw)
		return;
	for_each_field(field, evsel->format)
	{
		struct field_value value;
		size_t length;

		if (!locate(&payload, field, &value)) {
			json__string(json, field->name, NULL);
		} else if (!is_array(field)) {
			add_json_number(json, field->name, field, value.bytes, value.size);
		} else if (as_text(field, value, &length)) {
			autofree char *text = xstrndup((const char *)value.bytes, length);

			json__string(json, field->name, text);
		} else {
			u32 step = element_size(field, value);

			json__open(json, field->name, '[');
			for (u32 at = 0; at < value.size; at += step)
				add_json_number(json, NULL, field, value.bytes + at, step);
			json__close(json, ']');
		}
	}
}

bool tracepoint__format_field(struct strbuf *out, const struct evsel *evsel, const char *name,
			      const void *raw, u32 size)
{
	const struct tep_format_field *field =
		evsel->format ? tep_find_any_field(evsel->format, name) : NULL;
	struct field_value value;

	if (field && raw && locate(&(struct raw_event){ evsel->format, raw, size }, field, &value))
		print_value(out, field, value);
	return field != NULL;
}

struct trace_value tracepoint__value(const struct tep_format_field *field, const void *raw,
				     u32 size)
{
	struct field_value value;
	size_t length;

	if (!raw || !locate(&(struct raw_event){ field->event, raw, size }, field, &value))
		return (struct trace_value){ .kind = TRACE_DAMAGED };
	if (!is_array(field))
		return (struct trace_value){
			.kind = field->flags & TEP_FIELD_IS_SIGNED ? TRACE_SIGNED : TRACE_UNSIGNED,
			.number = read_number(field, value.bytes, value.size)
		};
	if (as_text(field, value, &length))
		return (struct trace_value){ .kind = TRACE_TEXT,
					     .bytes = value.bytes,
					     .size = length };
	return (struct trace_value){ .kind = TRACE_ARRAY,
				     .bytes = value.bytes,
				     .size = value.size };
}

enum payload_form tracepoint__read_field(const struct tep_format_field *field, const void *raw,
					 u32 size, u64 *number, struct strbuf *text)
{
	struct trace_value value = tracepoint__value(field, raw, size);

	if (value.kind == TRACE_SIGNED || value.kind == TRACE_UNSIGNED) {
		*number = value.number;
		return PAYLOAD_NUMBER;
	}
	if (text && value.kind == TRACE_DAMAGED)
		strbuf__add_str(text, "[damaged]");
	else if (text)
		print_value(text, field, (struct field_value){ value.bytes, (u32)value.size });
	return value.kind == TRACE_TEXT ? PAYLOAD_TEXT : PAYLOAD_OTHER;
}

void tracepoint__name_functions(const struct evsel *evsel, function_finder *find, void *context)
{
	if (evsel->format)
		tep_set_function_resolver(evsel->format->tep, find, context);
}

void tracepoint__list_fields(struct strbuf *out, const struct evsel *evsel)
{
	for_each_field(field, evsel->format)
	{
		text_add_printable(out, field->name, strlen(field->name));
		if (field->next)
			strbuf__add_char(out, ',');
	}
}
