/* The parsers of text that people type or save. */
#include <errno.h>

#include "analysis/hist/columns.h"
#include "analysis/hist/graph-options.h"
#include "base/amount.h"
#include "base/file.h"
#include "base/text-file.h"
#include "base/text.h"
#include "binary/symbol/cache-space.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/dwarf-package.h"
#include "binary/symbol/jit-details.h"
#include "binary/symbol/symbol-lists.h"
#include "binary/symbol/v8-names.h"
#include "cli/config.h"
#include "cmd/compare/suite-file.h"
#include "cmd/probe/filter.h"
#include "cmd/probe/name-match.h"
#include "cmd/probe/spec.h"
#include "cmd/record/record-options.h"
#include "cmd/trace/enum-filter.h"
#include "format/event/parse.h"
#include "model/runtime/java/layout.h"
#include "model/runtime/java/streams.h"
#include "model/session/time-ranges.h"
#include "tests/fuzz/fuzz.h"

/* A tracepoint's name must not make the fuzzer mount tracefs. */
int refuse_mount(void) __asm__("__wrap_mount");
int refuse_mount(void)
{
	errno = EPERM;
	return -1;
}

static void parse_config(const char *path)
{
	struct config config = { 0 };

	error__free(config__load_file(&config, path));
	config__free(&config);
}

static void search_and_free(symtab *table)
{
	struct symtab_match match;

	symtab__sort(table);
	vec_for_each(entry, table)
		symtab__find(table, NULL, entry->start + 1, &match);
	vec_free(table);
}

static void parse_kallsyms(const char *path)
{
	symtab table = { 0 };
	STRBUF(text);

	error__free(text_read_file(path, &text));
	if (text.len)
		kallsyms__parse(text.data, text.len % 2 ? "[ext4]" : NULL, &table);
	search_and_free(&table);
}

static void parse_jit_map(const char *path)
{
	symtab table = { 0 };
	STRBUF(text);

	error__free(text_read_file(path, &text));
	if (text.len)
		jit_map__parse(text.data, &table);
	search_and_free(&table);
}

static void parse_time(const char *text)
{
	autovec time_ranges ranges = { 0 };

	error__free(time_ranges__parse(
		&ranges, text,
		&(struct time_basis){ { 1000, ~0ULL - 1 }, { 1000, 1000 }, true, true }));
}

static void parse_events(const char *text)
{
	struct evlist evlist = { 0 };

	error__free(evlist__parse(&evlist, text));
	evlist__free(&evlist);
}

static void parse_columns(const char *text)
{
	autofree char *sort = xstrdup(text);
	char *rest = sort;
	struct column_request request = { .default_sort = "comm", .children = true };
	struct column_layout layout = { 0 };

	request.sort = strsep(&rest, "\n");
	request.fields = strsep(&rest, "\n");
	request.widths = rest;
	error__free(column_layout__parse(&layout, &request));
	column_layout__free(&layout);
}

static void parse_option_values(const char *text)
{
	static struct kernel_enums enums;
	struct threads_request threads = { 0 };

	free(enum_filter__to_numbers(text, "field:enum hrtimer_mode mode;\toffset:8;", &enums));
	error__free(option_call_graph(&(struct graph_options){ 0 }, text));
	error__free(option_call_graph_mode(&(struct call_graph_request){ 0 }, text));
	error__free(option_synthesis(&(u32){ 0 }, text));
	error__free(option_threads(&threads, text));
	vec_free(&threads.affinity);
}

static void parse_cache_limits(const char *text)
{
	error__free(option_cache_limits(&(struct cache_limits){ 0 }, text));
	error__free(option_duration(&(u64){ 0 }, text));
	error__free(option_bytes(&(u64){ 0 }, text));
}

static void parse_probe(const char *text)
{
	struct arena arena = { 0 };
	struct name_pattern pattern;
	struct probe_spec spec;

	error__free(probe_spec__parse(&spec, text, &arena));
	error__free(name_filter__check(text));
	name_pattern__init(&pattern, spec.function ?: text);
	name_pattern__fit(&pattern, "_ZNK4shop4Cart3addB5cxx11Ei.isra.0");
	source_path_fits("/src/a.c", spec.file ?: text);
	arena__free(&arena);
}

static void parse_link_name(const char *text)
{
	STRBUF(name);

	demangle_name(text, true, &name);
	demangle_signature(text, &name);
}

static void parse_package_index(const char *path)
{
	struct package_part parts[PACKAGE_SECTIONS];
	STRBUF(index);

	error__free(file_read(path, &index));
	package_index__find(index.data, index.len, 1, parts);
}

static void parse_suite(const char *text)
{
	struct suite suite = { 0 };

	error__free(suite__parse(&suite, text, "suite", strlen(text) % 2));
	suite__free(&suite);
}

static void parse_v8_name(const char *text)
{
	STRBUF(name);

	v8_name__add_without_tier(text, &name);
	free(v8_name__stable(text));
	free(v8_name__script(text));
}

static void parse_jitdump(const char *path)
{
	autoclose int fd = file_open_regular(path, NULL);
	autovec source_frames lines = { 0 };
	struct rule_storage storage;
	struct jitdump dump;

	error__free(jitdump__read(&dump, fd));
	vec_for_each(load, &dump.loads) {
		jitdump__find_line(&dump, load->code_offset + load->size / 2, &lines);
		jitdump__find_rule(&dump, &isa_x86_64, load->code_offset + load->size / 2,
				   &storage);
	}
	jitdump__free(&dump);
}

static void parse_java_tables(const char *path)
{
	struct scope scope;
	STRBUF(bytes);

	error__free(file_read(path, &bytes));
	line_table__find(&bytes, 100, OLDEST_JAVA + bytes.len % 8);
	for (u32 offset = (u32)bytes.len / 2;
	     scope__decode(&scope, &bytes, offset, OLDEST_JAVA + bytes.len % 8);)
		offset = scope.caller;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	static const struct {
		void (*parse)(const char *path_or_text);
		bool reads_file;
	} parsers[] = {
		{ parse_config, true },		{ parse_kallsyms, true },
		{ parse_jit_map, true },	{ parse_time, false },
		{ parse_events, false },	{ parse_columns, false },
		{ parse_option_values, false }, { parse_probe, false },
		{ parse_cache_limits, false },	{ parse_link_name, false },
		{ parse_package_index, true },	{ parse_suite, false },
		{ parse_v8_name, false },	{ parse_jitdump, true },
		{ parse_java_tables, true },
	};
	autofree char *text = NULL;
	size_t chosen;

	if (!size--)
		return 0;
	chosen = bytes[size] % ARRAY_SIZE(parsers);
	text = xstrndup((const char *)bytes, size);
	parsers[chosen].parse(parsers[chosen].reads_file ? fuzz_input_file(bytes, size) : text);
	return 0;
}
