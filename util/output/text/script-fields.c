#include "output/text/script-fields.h"

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/lacking.h"

#define ALL_KINDS ((1U << EVENT_KINDS) - 1)
#define FIELDS_OF_HEADING (FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT)
#define FIELDS_OF_MEMORY                                                                \
	(FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_PHYS_ADDR | \
	 FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

static const struct known_field {
	const char *name;
	u64 field;
	u64 sample_type;       /* it needs one of these bits, if any */
	const char *attribute; /* upstream's name for them */
} known_fields[] = {
	{ "comm", FIELD_COMM, 0, NULL },
	{ "trace", FIELD_TRACE, PERF_SAMPLE_RAW, "RAW" },
	{ "ip", FIELD_IP, PERF_SAMPLE_IP, "IP" },
	{ "addr", FIELD_ADDR, PERF_SAMPLE_ADDR, "ADDR" },
	{ "data_src", FIELD_DATA_SRC, PERF_SAMPLE_DATA_SRC, "DATA_SRC" },
	{ "weight", FIELD_WEIGHT, PERF_SAMPLE_WEIGHT_TYPE, "WEIGHT" },
	{ "pid", FIELD_PID, PERF_SAMPLE_TID, "TID" },
	{ "tid", FIELD_TID, PERF_SAMPLE_TID, "TID" },
	{ "time", FIELD_TIME, PERF_SAMPLE_TIME, "TIME" },
	{ "tod", FIELD_TOD, PERF_SAMPLE_TIME, "TIME" },
	{ "cpu", FIELD_CPU, PERF_SAMPLE_CPU, "CPU" },
	{ "iregs", FIELD_IREGS, PERF_SAMPLE_REGS_INTR, "IREGS" },
	{ "uregs", FIELD_UREGS, PERF_SAMPLE_REGS_USER, "UREGS" },
	{ "phys_addr", FIELD_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR, "PHYS_ADDR" },
	{ "data_page_size", FIELD_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "DATA_PAGE_SIZE" },
	{ "code_page_size", FIELD_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "CODE_PAGE_SIZE" },
	{ "ins_lat", FIELD_INS_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "WEIGHT_STRUCT" },
	{ "cgroup", FIELD_CGROUP, PERF_SAMPLE_CGROUP, "CGROUP" },
	{ "insn", FIELD_INSN, PERF_SAMPLE_IP, "IP" },
	{ "insnlen", FIELD_INSNLEN, PERF_SAMPLE_IP, "IP" },
	{ "srccode", FIELD_SRCCODE, PERF_SAMPLE_IP, "IP" },
	{ "flags", FIELD_FLAGS, 0, NULL },
	{ "misc", FIELD_MISC, 0, NULL },
	{ "period", FIELD_PERIOD, 0, NULL },
	{ "event", FIELD_EVENT, 0, NULL },
	{ "vmstate", FIELD_VMSTATE, 0, NULL },
	{ "sym", FIELD_SYM, 0, NULL },
	{ "symoff", FIELD_SYMOFF, 0, NULL },
	{ "dso", FIELD_DSO, 0, NULL },
	{ "dsoff", FIELD_DSOFF, 0, NULL },
	{ "srcline", FIELD_SRCLINE, 0, NULL },
	{ "brstack", FIELD_BRSTACK, 0, NULL },
	{ "brstacksym", FIELD_BRSTACKSYM, 0, NULL },
	{ "brstackoff", FIELD_BRSTACKOFF, 0, NULL },
};

#define for_each_known(known)                                \
	for (const struct known_field *known = known_fields; \
	     known < known_fields + ARRAY_SIZE(known_fields); known++)

void script_fields_list(str_vec *names)
{
	for_each_known(known)
	{
		vec_push(names, xstrdup(known->name));
	}
}

/* Sets a bit for each kind of event that the name stands for. */
static struct error *parse_kind(const char *name, u32 *kinds)
{
	static const struct {
		const char *name;
		u32 kinds;
	} names[] = {
		{ "hw", 1U << PERF_TYPE_HARDWARE },	 { "sw", 1U << PERF_TYPE_SOFTWARE },
		{ "trace", 1U << PERF_TYPE_TRACEPOINT }, { "raw", 1U << PERF_TYPE_RAW },
		{ "break", 1U << PERF_TYPE_BREAKPOINT }, { "synth", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (str_equal(name, names[i].name)) {
			*kinds = names[i].kinds;
			return NULL;
		}
	}
	return error__new("'%s' is not a type of event: use hw, sw, trace, raw or break", name);
}

static struct error *parse_field(const char *name, bool is_removed, u64 *field)
{
	struct suggestion nearest = { .typed = name };
	struct error *refusal;

	for_each_known(known)
	{
		suggestion__offer(&nearest, known->name);
		if (str_equal(name, known->name)) {
			*field = known->field;
			return NULL;
		}
	}
	refusal = lacking__refuse("script", LACKS_FIELD, name);
	if (refusal && is_removed) {
		error__free(refusal);
		*field = 0;
		return NULL;
	}
	TRY(refusal);
	return suggestion__error(&nearest, "field", "'perf script -h' lists them");
}

struct field_list {
	u64 added, removed;
	bool has_signs, has_plain;
};

static struct error *parse_list(const char *text, struct field_list *list)
{
	__cleanup(str_vec__free) str_vec words = text_pieces(text, ",");

	vec_for_each(word, &words) {
		bool is_removed = **word == '-';
		bool has_sign = is_removed || **word == '+';
		u64 field = 0;

		TRY(parse_field(*word + has_sign, is_removed, &field));
		list->added = is_removed ? list->added & ~field : list->added | field;
		list->removed = is_removed ? list->removed | field : list->removed & ~field;
		list->has_signs |= has_sign;
		list->has_plain |= !has_sign;
	}
	if (list->has_signs && list->has_plain)
		return error__new("either every field has a + or a -, or none has");
	return NULL;
}

struct error *option_script_fields(void *target, const char *argument)
{
	struct field_request *request = target;
	const char *colon = strchr(argument, ':');
	struct field_list list = { 0 };
	u32 kinds = ALL_KINDS;

	if (colon) {
		autofree char *kind = xstrndup(argument, (size_t)(colon - argument));

		TRY(parse_kind(text_trim(kind), &kinds));
	}
	TRY(parse_list(colon ? colon + 1 : argument, &list));
	if (!colon && !list.has_signs && !list.has_plain)
		return error__new("the list of fields is empty");
	if (list.added & FIELD_TRACE && !(kinds >> PERF_TYPE_TRACEPOINT & 1))
		return error__new("only tracepoints have the field 'trace'");
	for (u32 kind = 0; kind < EVENT_KINDS; kind++) {
		__auto_type choice = &request->kinds[kind];
		u64 added = kind == PERF_TYPE_TRACEPOINT ? list.added : list.added & ~FIELD_TRACE;

		if (!(kinds >> kind & 1))
			continue;
		if (!list.has_signs) {
			choice->replaces_default = true;
			choice->added = choice->removed = 0;
		}
		choice->added = (choice->added | added) & ~list.removed;
		choice->removed = (choice->removed | list.removed) & ~added;
	}
	return NULL;
}

static u32 kind_of(const struct evsel *evsel)
{
	return MIN(evsel->attr.type, EVENT_KINDS - 1);
}

static u64 default_fields(const struct evsel *evsel, bool show_stacks)
{
	if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
		return FIELDS_OF_HEADING | FIELD_PERIOD | FIELD_VMSTATE | FIELDS_OF_CODE |
		       (evsel->attr.type == PERF_TYPE_RAW ? FIELDS_OF_MEMORY : 0);
	return FIELDS_OF_HEADING | FIELD_TRACE |
	       (show_stacks && evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN) ? FIELDS_OF_CODE : 0);
}

static bool lacks(const struct evsel *evsel, const struct known_field *known)
{
	return known->sample_type && !evsel__samples(evsel, known->sample_type);
}

u64 field_request__resolve(const struct field_request *request, const struct evsel *evsel,
			   bool show_stacks)
{
	__auto_type choice = &request->kinds[kind_of(evsel)];
	u64 fields = choice->replaces_default ? 0 : default_fields(evsel, show_stacks);

	fields = (fields | choice->added) & ~choice->removed;
	for_each_known(known)
	{
		if (lacks(evsel, known))
			fields &= ~known->field;
	}
	return fields & FIELD_DSOFF ? fields | FIELD_DSO : fields;
}

bool field_request__names(const struct field_request *request, enum script_field field)
{
	for (u32 kind = 0; kind < EVENT_KINDS; kind++) {
		if (request->kinds[kind].added & field)
			return true;
	}
	return false;
}

static bool check_event(const struct field_request *request, struct evsel *evsel)
{
	u64 named = request->kinds[kind_of(evsel)].added;

	for_each_known(known)
	{
		if (!(named & known->field) || !lacks(evsel, known))
			continue;
		/* perf2bolt looks for upstream's wording. */
		log_message(LOG_BARE_ERROR,
			    "Samples for '%s' event do not have %s attribute set. Cannot print "
			    "'%s' field.",
			    evsel__name(evsel), known->attribute, known->name);
		return false;
	}
	if (named & FIELD_SYMOFF && !(field_request__resolve(request, evsel, true) & FIELD_SYM)) {
		log_message(LOG_ERROR, "-F: the field 'symoff' needs 'sym'");
		return false;
	}
	return true;
}

bool field_request__check(const struct field_request *request, const struct evlist *evlist)
{
	u32 kinds_seen = 0;
	u64 named = 0;

	/* As upstream, it is enough that the first event of each kind has the field. */
	evlist__for_each(evsel, evlist) {
		u32 kind = kind_of(evsel);

		if (kinds_seen >> kind & 1 || (evsel__is_dummy(evsel) && evlist__count(evlist) > 1))
			continue;
		if (!check_event(request, evsel))
			return false;
		kinds_seen |= 1U << kind;
		named |= request->kinds[kind].added;
	}
	if (named & FIELDS_OF_BRANCHES && !(evlist__sample_type(evlist) & PERF_SAMPLE_BRANCH_STACK))
		log_warning("the recording has no branch stacks; record with -b");
	return true;
}
