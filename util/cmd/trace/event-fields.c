#include "cmd/trace/event-fields.h"

#include <traceevent/event-parse.h>

#include "format/data/tracepoint-text.h"

s32 event_fields__outer_tid(const struct evsel *evsel, const struct call_hit *hit)
{
	const struct tep_format_field *field = tep_find_common_field(evsel->format, "common_pid");
	u64 tid;

	return field && tracepoint__read_field(field, hit->raw, hit->raw_size, &tid, NULL) ==
				       PAYLOAD_NUMBER ?
		       (s32)tid :
		       -1;
}

/* A call's own tracepoint has its arguments, each in a word. */
static void add_call_arguments(const struct call_events *events, const struct evsel *evsel,
			       const struct call_hit *hit, struct argument_style style,
			       struct strbuf *out)
{
	struct call call = { .syscall = hit->use->syscall };
	const struct signature *signature =
		syscall_table__signature(events->syscalls, call.syscall);

	for (unsigned int i = 0; i < signature->nr_parameters; i++) {
		const struct tep_format_field *field =
			tep_find_field(evsel->format, signature->parameters[i].name);

		if (field)
			tracepoint__read_field(field, hit->raw, hit->raw_size, &call.arguments[i],
					       NULL);
	}
	call_events__copy_texts(events, hit, &call);
	call__add_arguments(&call, style, out);
	for (size_t i = 0; i < MOST_ARGUMENTS; i++)
		strbuf__free(&call.texts[i]);
}

/* Formats declare many addresses as plain numbers. The kernel's have the top bit. */
static bool is_address(const struct tep_format_field *field, u64 number)
{
	return field->flags & TEP_FIELD_IS_POINTER || str_starts_with(field->name, "__probe_") ||
	       (!(field->flags & TEP_FIELD_IS_SIGNED) &&
		(number >> 63 || str_is_among(field->name, "addr address ip")));
}

static void add_number(const struct tep_format_field *field, u64 number,
		       const struct tracees *tracees, struct strbuf *out)
{
	struct parameter parameter = { .is_signed = field->flags & TEP_FIELD_IS_SIGNED };

	if (is_address(field, number))
		parameter.kind = VALUE_HEX;
	else if (tracees && str_equal(field->type, "pid_t"))
		parameter.kind = VALUE_PID;
	parameter__add_value(&parameter, number, NULL, tracees, out);
}

static void find_enums(struct event_use *use, const struct tep_event *format,
		       struct kernel_enums *enums)
{
	for (const struct tep_format_field *field = format->format.fields; field;
	     field = field->next)
		vec_push(&use->enums, kernel_enums__find(enums, field->type));
}

void event_fields__add(const struct call_events *events, const struct evsel *evsel,
		       const struct call_hit *hit, struct argument_style style, struct strbuf *out)
{
	struct event_use *use = hit->use;
	size_t start = out->len, index = 0;
	STRBUF(text);

	if (use->syscall) {
		add_call_arguments(events, evsel, hit, style, out);
		return;
	}
	if (!use->enums.len)
		find_enums(use, evsel->format, &events->syscalls->enums);
	/* Inside a PID namespace, the ids in the fields are not those that we know threads by. */
	if (event_fields__outer_tid(evsel, hit) != hit->tid)
		style.tracees = NULL;
	for (const struct tep_format_field *field = evsel->format->format.fields; field;
	     field = field->next) {
		const struct vocabulary *names = use->enums.items[index++];
		enum payload_form form;
		u64 number = 0;

		strbuf__clear(&text);
		form = tracepoint__read_field(field, hit->raw, hit->raw_size, &number, &text);
		if (str_equal(field->name, "__syscall_nr") ||
		    (form == PAYLOAD_NUMBER && !number && !names && style.has_names))
			continue;
		if (out->len > start)
			strbuf__add_str(out, ", ");
		if (style.has_names) {
			text_add_printable(out, field->name, strlen(field->name));
			strbuf__add_str(out, ": ");
		}
		if (form == PAYLOAD_TEXT)
			parameter__add_value(&(struct parameter){ .kind = VALUE_STRING }, 0,
					     strbuf__str(&text), NULL, out);
		else if (form != PAYLOAD_NUMBER)
			strbuf__add_str(out, strbuf__str(&text));
		else if (names)
			vocabulary__add(names, (u32)number, out);
		else
			add_number(field, number, style.tracees, out);
	}
}
