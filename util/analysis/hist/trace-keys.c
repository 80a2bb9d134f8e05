#include "analysis/hist/trace-keys.h"

#include <strings.h>
#include <traceevent/event-parse.h>

#include "base/number.h"
#include "base/text.h"
#include "format/data/tracepoint-text.h"
#include "model/session/trace-functions.h"

struct field_key {
	struct sort_key key;
	const struct tep_format_field *field;
	bool raw;
	char name[]; /* "EVENT.FIELD" */
};

struct payload {
	const struct evsel *evsel;
	const void *bytes; /* NULL if the sample is no tracepoint's */
	u32 size;
};

/* The word is the event and its payload, which is formatted only once. */
static u64 capture_payload(const struct labelled *item)
{
	const struct sample_details *details = item->event->sample.details;
	const struct evsel *evsel = item->event->evsel;

	if (!evsel->format || !details->raw)
		return pack_ids(evsel->index, NO_ID);
	return pack_ids(evsel->index, intern__add(item->bytes, details->raw, details->raw_size));
}

static struct payload payload_of(const struct cell_draft *cell, u64 word)
{
	struct payload payload = { .evsel = evlist__at(cell->session->evlist, word >> 32) };

	if ((u32)word != NO_ID) {
		session__name_trace_functions(cell->session, payload.evsel);
		payload.bytes = intern__bytes(&cell->profile->bytes, (u32)word);
		payload.size = (u32)intern__size(&cell->profile->bytes, (u32)word);
	}
	return payload;
}

static void add_raw_fields(struct strbuf *text, struct payload payload)
{
	for (const struct tep_format_field *field = payload.evsel->format->format.fields; field;
	     field = field->next) {
		strbuf__add_str(text, text->len ? " " : "");
		text_add_printable(text, field->name, strlen(field->name));
		strbuf__add_char(text, '=');
		tracepoint__format_field(text, payload.evsel, field->name, payload.bytes,
					 payload.size);
	}
}

static void describe_trace(struct cell_draft *cell, u64 word)
{
	struct payload payload = payload_of(cell, word);

	if (!payload.bytes)
		strbuf__add_str(&cell->text, "N/A");
	else if (cell->style->raw_trace)
		add_raw_fields(&cell->text, payload);
	else
		tracepoint__format(&cell->text, payload.evsel, payload.bytes, payload.size);
	cell__order_by_text(cell, strbuf__str(&cell->text));
}

/* Takes the value from "NAME=VALUE" in the event's own text, where flags have names. */
static bool add_printed_value(struct strbuf *text, struct payload payload, const char *name)
{
	autofree char *label = xasprintf(" %s=", name);
	const char *value;
	STRBUF(line);

	strbuf__add_char(&line, ' ');
	tracepoint__format(&line, payload.evsel, payload.bytes, payload.size);
	value = strstr(line.data, label);
	/* A second match means that a string in the payload imitates the field. */
	if (!value || strstr(value + 1, label))
		return false;
	value += strlen(label);
	strbuf__add(text, value, strcspn(value, " "));
	return true;
}

static void describe_field(struct cell_draft *cell, u64 word)
{
	const struct field_key *key = (const struct field_key *)cell->key;
	bool is_number = !(key->field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_STRING));
	struct payload payload = payload_of(cell, word);
	STRBUF(stored);

	if (!payload.bytes || payload.evsel != key->key.only_for) {
		cell__describe_text(cell, "N/A");
		return;
	}
	tracepoint__format_field(&stored, payload.evsel, key->field->name, payload.bytes,
				 payload.size);
	if (!is_number || key->raw || cell->style->raw_trace ||
	    !add_printed_value(&cell->text, payload, key->field->name))
		strbuf__add_str(&cell->text, strbuf__str(&stored));
	cell__order_by_number(cell, is_number ? stored.len : 0);
	cell__order_by_text(cell, strbuf__str(&stored));
	cell__reverse_order(cell);
}

static struct sort_key *key_of_field(sort_key_list *made, struct evsel *evsel,
				     const struct tep_format_field *field, bool raw)
{
	u32 size = MIN((u32)field->size, 64U);
	struct field_key *key;
	size_t field_start;
	STRBUF(name);

	vec_for_each(known, made) {
		if ((*known)->only_for == evsel && ((struct field_key *)*known)->field == field)
			return *known;
	}
	strbuf__addf(&name, "%s.", evsel__name(evsel));
	field_start = name.len;
	text_add_printable(&name, field->name, strlen(field->name));
	key = xcalloc(1, sizeof(*key) + name.len + 1);
	memcpy(key->name, name.data, name.len);
	key->field = field;
	key->raw = raw;
	key->key = (struct sort_key){
		.name = key->name,
		.heading = key->name + field_start,
		.label = { capture_payload, LABEL_BYTES },
		.describe = describe_field,
		.least_width = field->flags & TEP_FIELD_IS_STRING ? size : 2 * size + 2,
		.right_aligned = true,
		.only_for = evsel,
	};
	vec_push(made, &key->key);
	return &key->key;
}

/* @name is an event's whole name, part of only one, or %N for the Nth. */
static struct error *find_event(const struct evlist *evlist, const char *name,
				const struct evsel **found)
{
	size_t matches = 0;
	u64 number;

	evlist__for_each(evsel, evlist) {
		if (str_equal(evsel__name(evsel), name) ||
		    (name[0] == '%' && parse_u64(name + 1, &number) &&
		     number == evsel->index + 1)) {
			*found = evsel;
			return NULL;
		}
		if (strstr(evsel__name(evsel), name)) {
			*found = evsel;
			matches++;
		}
	}
	return matches == 1 ? NULL :
			      error__new("sort key: %s event of the recording matches '%s'",
					 matches ? "more than one" : "no", name);
}

struct error *trace_keys__find(sort_key_list *made, const struct evlist *evlist, const char *name,
			       sort_key_list *found)
{
	bool raw = str_ends_with(name, "/raw");
	autofree char *copy = xstrndup(name, strlen(name) - (raw ? strlen("/raw") : 0));
	char *dot = strrchr(copy, '.');
	const char *wanted = dot ? dot + 1 : copy;
	bool all = str_equal(wanted, "*") || strcasecmp(wanted, "trace_fields") == 0;
	const struct evsel *only = NULL;

	if (dot) {
		*dot = '\0';
		TRY(find_event(evlist, copy, &only));
	}
	evlist__for_each(evsel, evlist) {
		if (!evsel->format || (only && evsel != only))
			continue;
		for (const struct tep_format_field *field = evsel->format->format.fields; field;
		     field = field->next) {
			if (all || str_equal(field->name, wanted))
				vec_push(found, key_of_field(made, evsel, field, raw));
		}
	}
	if (!found->len && (all || only))
		return error__new("sort key '%s': the recording has no such tracepoint field",
				  name);
	return NULL;
}

void trace_keys__free(sort_key_list *made)
{
	vec_for_each(key, made)
		free(*key);
	vec_free(made);
}

const struct sort_key trace_sort_keys[] = {
	{ "trace", "Trace output", .label = { capture_payload, LABEL_BYTES },
	  .describe = describe_trace, .ragged = true },
	{ .name = NULL },
};
