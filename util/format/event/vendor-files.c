/* Event files as vendors publish them, and as the kernel's source tree keeps them. */
#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <regex.h>
#include <strings.h>

#include "arch/quirks.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text-file.h"
#include "base/text.h"
#include "format/event/vendor-events.h"

static const char *text_field(const json_t *event, const char *key)
{
	return json_string_value(json_object_get(event, key));
}

/* 0 if it is missing. Of alternatives, as in "0xB7, 0xBB", the kernel wants the first. */
static struct error *number_field(const json_t *event, const char *key, u64 *value)
{
	const json_t *field = json_object_get(event, key);
	const char *text = json_string_value(field);
	autofree char *first = text ? xstrndup(text, strcspn(text, ",")) : NULL;

	*value = (u64)json_integer_value(field);
	if (!field || json_is_null(field) || json_is_integer(field) ||
	    (first && (!*first || parse_u64(first, value))))
		return NULL;
	return error__new("its %s is not a number", key);
}

static struct error *add_register_term(const json_t *event, struct strbuf *terms)
{
	const char *term;
	u64 index, value;

	TRY(number_field(event, "MSRIndex", &index));
	TRY(number_field(event, "MSRValue", &value));
	term = arch_quirks.register_term ? arch_quirks.register_term(index) : NULL;
	if (term)
		strbuf__addf(terms, ",%s=0x%llx", term, value);
	else if (index) /* No PMU has this term, so using the event is an error that names it. */
		strbuf__addf(terms, ",msr_%llx=0x%llx", index, value);
	return NULL;
}

static struct error *add_terms(const json_t *event, const char *name, struct strbuf *terms)
{
	static const struct {
		char key[20], term[8];
	} flags[] = { { "AnyThread", "any" },	{ "CounterMask", "cmask" },
		      { "EdgeDetect", "edge" }, { "Invert", "inv" },
		      { "Equal", "eq" },	{ "SampleAfterValue", "period" } };
	u64 code, umask, umask_extension, value;

	if (!json_object_get(event, "EventCode") && !json_object_get(event, "UMask"))
		return error__new("it has no EventCode");
	TRY(number_field(event, "EventCode", &code));
	TRY(number_field(event, "UMask", &umask));
	TRY(number_field(event, "UMaskExt", &umask_extension));
	if (arch_quirks.correct_code)
		arch_quirks.correct_code(name, &code, &umask);
	strbuf__addf(terms, "event=0x%llx", code);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		TRY(number_field(event, flags[i].key, &value));
		if (value)
			strbuf__addf(terms, ",%s=0x%llx", flags[i].term, value);
	}
	if (umask || umask_extension)
		strbuf__addf(terms, ",umask=0x%llx", umask | umask_extension << 8);
	return add_register_term(event, terms);
}

static char *keep_printable(struct pmu *pmu, const char *text)
{
	autofree char *one_line = xstrdup(text);
	STRBUF(printable);

	for (char *c = one_line; *c; c++) {
		if (is_blank(*c))
			*c = ' ';
	}
	text_add_printable(&printable, one_line, strlen(one_line));
	return arena__strdup(&pmu->strings, strbuf__str(&printable));
}

static struct error *add_event(struct pmu *pmu, const json_t *fields, const char *topic)
{
	const char *name = text_field(fields, "EventName"), *unit = text_field(fields, "Unit");
	const char *description = text_field(fields, "BriefDescription");
	struct pmu_event event = { .topic = topic };
	char *lower_name;
	u64 deprecated;
	STRBUF(terms);

	/* The rest are metrics, or belong to other PMUs. */
	if (!name || (unit && strcasecmp(unit, pmu->name) != 0 && strcasecmp(unit, "core") != 0))
		return NULL;
	TRY(error__context(add_terms(fields, name, &terms), "%s", name));
	TRY(error__context(number_field(fields, "Deprecated", &deprecated), "%s", name));
	event.name = lower_name = keep_printable(pmu, name);
	for (char *c = lower_name; *c; c++)
		*c = (char)tolower((u8)*c);
	event.terms = arena__strdup(&pmu->strings, terms.data);
	event.description = description ? keep_printable(pmu, description) : NULL;
	event.deprecated = deprecated;
	pmu__add_event(pmu, &event);
	return NULL;
}

static struct error *load_file(struct pmu *pmu, const char *path)
{
	char *topic = keep_printable(pmu, path_basename(path));
	json_auto_t *root = NULL;
	const json_t *events;
	json_error_t failure;
	STRBUF(text);

	TRY(text_read_file(path, &text));
	root = json_loadb(strbuf__str(&text), text.len, 0, &failure);
	if (!root)
		return error__new("%s:%d: %s", path, failure.line, failure.text);
	events = json_is_object(root) ? json_object_get(root, "Events") : root;
	topic[strcspn(topic, ".")] = '\0';
	for (size_t i = 0; i < json_array_size(events); i++)
		TRY(error__context(add_event(pmu, json_array_get(events, i), topic), "%s", path));
	return NULL;
}

/* One file, or every JSON file of a folder. */
static struct error *load_path(struct pmu *pmu, const char *path)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int code = directory_list(path, &names);
	bool any = false;

	if (code == ENOTDIR)
		return load_file(pmu, path);
	if (code)
		return error__system(code, "cannot read %s", path);
	vec_for_each(name, &names) {
		autofree char *file = xasprintf("%s/%s", path, *name);

		if (**name == '.' || !str_ends_with(*name, ".json"))
			continue;
		TRY(load_file(pmu, file));
		any = true;
	}
	return any ? NULL : error__new("%s holds no .json files", path);
}

/* A row names a model with an extended regular expression, with or without the stepping. */
static bool matches_cpu(const char *pattern, const char *cpuid)
{
	autofree char *anchored = xasprintf("^(%s)(-[0-9A-F]+)?$", pattern);
	regex_t expression;
	bool matches;

	if (regcomp(&expression, anchored, REG_EXTENDED | REG_NOSUB | REG_ICASE))
		return false;
	matches = regexec(&expression, cpuid, 0, NULL, 0) == 0;
	regfree(&expression);
	return matches;
}

/* Spreadsheets save with commas, semicolons or tabs: the first one outside quotes tells which. */
static char separator_of(const char *row)
{
	for (bool quoted = false; *row; row++) {
		quoted ^= *row == '"';
		if (!quoted && strchr(",;\t", *row))
			return *row;
	}
	return ',';
}

/* Cuts the next column off @rest, in place, and unquotes it. @rest is NULL after the last. */
static const char *next_column(char **rest, char separator)
{
	char *start = *rest, *from = start, *to = start;

	for (bool quoted = false; *from && (quoted || *from != separator); from++) {
		if (*from != '"')
			*to++ = *from;
		else if (quoted && from[1] == '"')
			*to++ = *from++;
		else
			quoted = !quoted;
	}
	*rest = *from ? from + 1 : NULL;
	*to = '\0';
	return text_trim(start);
}

/* The columns are: CPU, version, path, kind of events and, for hybrid CPUs, last, kind of core. */
static const char *path_for_pmu(char *row, const struct pmu *pmu, const char *cpuid)
{
	const char *columns[7] = { 0 };
	const char *suffix = str_after(pmu->name, "cpu_"), *core_kind = suffix ? suffix : "core";
	char separator = separator_of(row);

	for (size_t i = 0; row && i < ARRAY_SIZE(columns); i++)
		columns[i] = next_column(&row, separator);
	if (!columns[3] || !matches_cpu(columns[0], cpuid))
		return NULL;
	/* The kind may go on past the PMU's name for it, as "LowPower_Atom" does. */
	if (str_equal(columns[3], "hybridcore") && columns[6])
		return strncasecmp(columns[6], core_kind, strlen(core_kind)) ? NULL : columns[2];
	return str_equal(columns[3], "core") ? columns[2] : NULL;
}

struct error *vendor_files_load(struct pmu *pmu, const char *folder, const char *cpuid)
{
	autofree char *map_path = xasprintf("%s/mapfile.csv", folder);
	char *rest, *row;
	STRBUF(map);

	if (access(map_path, F_OK))
		return load_path(pmu, folder);
	TRY(text_read_file(map_path, &map));
	rest = map.data;
	while (cpuid && rest && (row = text_next_line(&rest))) {
		const char *relative = path_for_pmu(row, pmu, cpuid);
		autofree char *path = relative ? xasprintf("%s/%s", folder, relative) : NULL;

		if (path)
			return load_path(pmu, path);
	}
	return error__remedy(error__new("%s has no row for the %s events of %s", map_path,
					pmu->name, cpuid ? cpuid : "this CPU"),
			     "a row reads CPU,VERSION,PATH,core");
}
