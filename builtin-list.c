#include "base/intern.h"
#include "base/log.h"
#include "base/output-file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbol/sdt-notes.h"
#include "cli/command.h"
#include "cli/pager.h"
#include "output/text/event-list.h"

#define KIND(kind) (1U << (kind))
#define ALL_KINDS (KIND(NR_EVENT_KINDS) - 1)

static const struct {
	const char *word, *long_word;
	u32 kinds;
} kind_words[] = {
	{ "hw", "hardware", KIND(EVENT_HARDWARE) },
	{ "sw", "software", KIND(EVENT_SOFTWARE) | KIND(EVENT_TOOL) },
	{ "tool", "tool", KIND(EVENT_TOOL) | KIND(EVENT_FACT) },
	{ "cache", "hwcache", KIND(EVENT_CACHE) },
	{ "pmu", "pmu", KIND(EVENT_PMU) },
	{ "tracepoint", "tracepoints", KIND(EVENT_TRACEPOINT) },
};

static struct error *list_kinds(struct event_list *list, struct catalog *catalog, u32 kinds,
				const char *pattern)
{
	catalog->entries.len = 0;
	for (enum event_kind kind = 0; kind < NR_EVENT_KINDS; kind++) {
		struct error *error =
			kinds & KIND(kind) ? catalog__add(catalog, kind, pattern) : NULL;

		/* Most users may not read tracefs, which is no reason to list nothing else. */
		if (kind == EVENT_TRACEPOINT && kinds != KIND(kind))
			error__warn(error);
		else if (error)
			return error;
	}
	event_list__add_events(list, catalog);
	if (kinds == ALL_KINDS && catalog__covers_cores(catalog))
		event_list__add_metrics(list, METRICS_IN_GROUPS, pattern);
	return NULL;
}

static int compare_entries(const void *left, const void *right)
{
	const struct catalog_entry *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* A name that several binaries have is followed by its binary, as perf probe takes it. */
static struct error *list_sdt(struct event_list *list, struct catalog *catalog)
{
	__cleanup(sdt_binaries__free) sdt_binaries binaries = { 0 };
	__cleanup(intern__free) struct intern_table names = { 0 };
	autovec u32_vec nr_binaries = { 0 };

	TRY(sdt_binaries__add_cached(&binaries));
	catalog->entries.len = 0;
	vec_for_each(binary, &binaries) {
		__cleanup(str_vec__free) str_vec events = { 0 };

		sdt_binary__list_events(binary, &events);
		vec_for_each(event, &events) {
			u32 id = intern__add_str(&names, *event);

			vec_extend_to(&nr_binaries, id + 1UL, 0);
			nr_binaries.items[id]++;
			vec_push(&catalog->entries, { .kind = EVENT_SDT,
						      .name = intern__bytes(&names, id),
						      .alias = binary->file->path });
		}
	}
	vec_for_each(entry, &catalog->entries) {
		autofree char *path = text_printable(steal(entry->alias));
		autofree char *whole = xasprintf("%s@%s", entry->name, path);

		if (nr_binaries.items[intern__add_str(&names, entry->name)] > 1)
			entry->name = arena__strdup(&catalog->strings, whole);
	}
	vec_sort(&catalog->entries, compare_entries);
	event_list__add_events(list, catalog);
	return NULL;
}

static struct error *list_word(struct event_list *list, struct catalog *catalog, const char *word)
{
	autofree char *anywhere = xasprintf("*%s*", word);
	bool is_groups = str_equal(word, "metricgroup") || str_equal(word, "metricgroups");

	for (size_t i = 0; i < ARRAY_SIZE(kind_words); i++) {
		if (str_equal(word, kind_words[i].word) || str_equal(word, kind_words[i].long_word))
			return list_kinds(list, catalog, kind_words[i].kinds, NULL);
	}
	if (is_groups || str_equal(word, "metric") || str_equal(word, "metrics")) {
		if (catalog__covers_cores(catalog))
			event_list__add_metrics(
				list, is_groups ? METRIC_GROUPS_ALONE : METRICS_ALONE, NULL);
		return NULL;
	}
	if (str_equal(word, "sdt"))
		return list_sdt(list, catalog);
	if (strchr(word, ':'))
		return list_kinds(list, catalog, KIND(EVENT_TRACEPOINT), word);
	return list_kinds(list, catalog, ALL_KINDS, anywhere);
}

static struct error *list_words(struct event_list *list, struct catalog *catalog, char **words)
{
	event_list__begin(list);
	if (!*words)
		TRY(list_kinds(list, catalog, ALL_KINDS, NULL));
	for (; *words; words++) {
		size_t before = list->out->len;

		TRY(list_word(list, catalog, text_trim(*words)));
		if (list->out->len == before && isatty(STDERR_FILENO))
			log_status("This machine has no events for '%s'.", *words);
	}
	event_list__end(list);
	return NULL;
}

static struct error *option_listed_kind(void *target, const char *argument)
{
	struct catalog *catalog = target;
	const struct pmu *kind;

	TRY(pmus__find_kind(&catalog->pmus, argument, &kind));
	catalog->core_pmu = kind->name;
	return NULL;
}

static struct error *option_unit(void *target, const char *argument)
{
	struct catalog *catalog = target;
	struct suggestion nearest = { .typed = argument };

	catalog->unit = argument;
	vec_for_each(pmu, pmus__all(&catalog->pmus)) {
		if (pmu_name_matches(argument, (*pmu)->name))
			return NULL;
		suggestion__offer(&nearest, (*pmu)->name);
	}
	return str_equal(argument, "tool") ?
		       NULL :
		       suggestion__error(&nearest, "PMU", "see /sys/bus/event_source/devices");
}

static struct error *show(const struct strbuf *text, const char *path)
{
	struct output_file file;
	struct screen screen;

	if (path) {
		TRY(output_file__open(&file, path));
		output__add(&file.output, text);
		return output_file__close(&file, NULL);
	}
	screen__open(&screen, TRISTATE_NO);
	strbuf__add(&screen.out.text, text->data, text->len);
	return screen__close(&screen);
}

static int run_list(int argc, char **argv)
{
	__cleanup(catalog__free) struct catalog catalog = { 0 };
	struct event_list list = { .with_descriptions = true };
	bool as_json = false, names_only = false, long_descriptions = false;
	const char *path = NULL;
	int status;
	const struct option options[] = {
		OPT_FLAG('d', "desc", &list.with_descriptions,
			 "describe the events (the default; --no-desc for a line each)"),
		OPT_FLAG('v', "long-desc", &long_descriptions, "the same as --desc"),
		OPT_FLAG(0, "details", &list.with_encodings,
			 "show encodings and metrics' formulas"),
		OPT_FLAG(0, "deprecated", &catalog.with_deprecated, "include deprecated events"),
		OPT_CALLBACK(0, "cputype", &catalog, "kind",
			     "on a hybrid CPU, list one kind of core", option_listed_kind),
		OPT_CALLBACK(0, "unit", &catalog, "pmu", "list only what this PMU counts",
			     option_unit),
		OPT_STRING('o', "output", &path, "file", "write here, not to standard output"),
		OPT_FLAG('j', "json", &as_json, "print a JSON array"),
		OPT_FLAG(0, "raw-dump", &names_only, "print names alone, on one line"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "list",
		.usage = "list [<options>] "
			 "[hw|sw|tool|cache|tracepoint|pmu|sdt|metric|metricgroup|<glob>]...",
		.options = options,
	};
	STRBUF(text);

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (as_json && names_only)
		return options_usage_error(&line,
					   error__new("choose one of --json and --raw-dump"));
	list.format = as_json ? LIST_JSON : names_only ? LIST_NAMES : LIST_TEXT;
	list.with_descriptions |= long_descriptions;
	list.unit = catalog.unit;
	list.out = &text;
	/* Before the pager starts, which would hide the warnings. */
	return error__report(list_words(&list, &catalog, argv) ?: show(&text, path), EXIT_FAILED);
}

const struct command command_list = { "list", "List the events that can be measured", run_list };
