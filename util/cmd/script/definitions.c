#include "cmd/script/definitions.h"

#include "binary/symbol/dso-details.h"
#include "binary/symbol/elf-file.h"
#include "cmd/script/trace-names.h"
#include "format/data/data-source.h"

static void open_names(struct strbuf *out, const char *function, const char *event,
		       const struct named_field *field)
{
	open_message(out, "define_names");
	pickle__string(out, function);
	pickle__string(out, event);
	pickle__string(out, field->name);
}

static void define_value(struct strbuf *out, const char *event, const struct named_field *field,
			 const char *value, const char *name)
{
	char *end = NULL;
	u64 number = value ? strtoull(value, &end, 0) : 0;

	/* The kernel leaves some constants by name. */
	if (!name || end == value)
		return;
	open_names(out, field->delimiter ? "define_flag_value" : "define_symbolic_value", event,
		   field);
	if (*value == '-')
		pickle__signed(out, (s64)number);
	else
		pickle__unsigned(out, number);
	pickle__string(out, name);
	close_message(out);
}

static void define_names(struct strbuf *out, const struct tep_event *format)
{
	autovec named_fields fields = trace_format__named_fields(format);
	autofree char *event = trace_format__handler_name(format);

	vec_for_each(field, &fields) {
		open_names(out, field->delimiter ? "define_flag_field" : "define_symbolic_field",
			   event, field);
		if (field->delimiter)
			pickle__string(out, field->delimiter);
		close_message(out);
		define_value(out, event, field, "0", field->name_of_zero);
		for (const struct tep_print_flag_sym *each = field->values; each; each = each->next)
			define_value(out, event, field, each->value, each->str);
	}
}

static void add_format(struct strbuf *out, const struct tep_event *format)
{
	autofree char *name = trace_format__handler_name(format);
	autofree char *identifier = python_identifier(name);

	pickle__string(out, name);
	pickle__string(out, identifier);
	pickle__add(out, PICKLE_OPEN);
	for_each_trace_field(field, format->format.fields)
		pickle__string(out, field->name);
	pickle__add(out, PICKLE_TUPLE);
	pickle__add(out, PICKLE_OPEN);
	for_each_trace_field(field, format->format.common_fields) {
		pickle__string(out, field->name);
		ADD_TUPLE(out, (u32)field->offset, (u32)field->size);
	}
	pickle__add(out, PICKLE_DICTIONARY);
	pickle__string(out, tep_is_file_bigendian(format->tep) ? "big" : "little");
}

void messages__add_data_source(struct messages *messages, u64 source)
{
	strbuf__clear(&messages->scratch);
	data_source__describe(&messages->scratch, source);
	pickle__string(&messages->pickled, strbuf__str(&messages->scratch));
}

void messages__define_event(struct messages *messages, struct evsel *evsel)
{
	struct strbuf *out = &messages->pickled;

	vec_extend_to(&messages->defined_events, evsel->index + 1UL, UNDEFINED);
	if (likely(messages->defined_events.items[evsel->index]))
		return;
	messages->defined_events.items[evsel->index] = DEFINED;
	open_message(out, "define_event");
	pickle__unsigned(out, evsel->index);
	pickle__string(out, evsel__name(evsel));
	pickle__bytes(out, &evsel->attr, sizeof(evsel->attr));
	messages__add_data_source(messages, NO_DATA_SOURCE);
	if (evsel->format)
		add_format(out, evsel->format);
	close_message(out);
	if (evsel->format)
		define_names(out, evsel->format);
}

static void define_dso(struct messages *messages, struct dso *dso)
{
	struct strbuf *out = &messages->pickled;

	vec_extend_to(&messages->defined_dsos, dso->id + 1UL, UNDEFINED);
	if (messages->defined_dsos.items[dso->id])
		return;
	messages->defined_dsos.items[dso->id] = DEFINED;
	dso__load(dso);
	open_message(out, "define_dso");
	pickle__unsigned(out, dso->id);
	pickle__string(out, frame_styles__dso_name(&messages->printer->frames, dso));
	pickle__string(out, dso->short_name);
	pickle__string(out, dso->long_name);
	pickle__string(out,
		       build_id__text(!dso->build_id.size && dso->binary ? &dso->binary->build_id :
									   &dso->build_id)
			       .hex);
	close_message(out);
}

static void add_symbol(struct strbuf *out, const struct symbol *symbol)
{
	if (!symbol) {
		pickle__add(out, PICKLE_NONE);
		return;
	}
	pickle__add(out, PICKLE_OPEN);
	ADD_NUMBERS(out, symbol->start, symbol->end, (u64)symbol__binding(symbol));
	pickle__text(out, symbol->name, symbol->name_length);
	pickle__add(out, PICKLE_TUPLE);
}

static void add_frame(struct messages *messages, frame_id id, const struct frame *frame,
		      bool with_line)
{
	const struct map *map = frame->map ?: &(const struct map){ 0 };
	struct strbuf *out = &messages->pickled;

	if (map->dso)
		define_dso(messages, map->dso);
	open_message(out, "define_frame");
	ADD_NUMBERS(out, id, frame->ip, frame__address(frame), map->dso ? map->dso->id : NO_ID);
	ADD_TUPLE(out, map->start, map->end,
		  map->dso && dso__is_kernel(map->dso) ? 0 : map->offset_at_start);
	add_symbol(out, frame__find_symbol(frame));
	pickle__string(out, with_line ?
				    frame_styles__source_line(&messages->printer->frames, frame) :
				    NULL);
	close_message(out);
}

frame_id messages__define_frame(struct messages *messages, const struct session_event *event,
				frame_id id, enum definition needed)
{
	vec_extend_to(&messages->defined_frames, id + 1UL, UNDEFINED);
	if (unlikely(messages->defined_frames.items[id] < needed)) {
		messages->defined_frames.items[id] = (u8)needed;
		add_frame(messages, id, session_event__frame(event, id),
			  needed == DEFINED_WITH_LINE);
	}
	return id;
}
