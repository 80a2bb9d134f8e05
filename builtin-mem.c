/* A front for record and report: it chooses the events and the columns, and passes the rest on. */
#include "base/log.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/divide.h"
#include "cli/pager.h"
#include "cli/subcommand.h"
#include "format/event/memory-events.h"
#include "output/text/memory-dump.h"

#define STORE_SORT "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"
#define LOAD_SORT "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"

extern const struct command command_record, command_report;

struct mem {
	enum memory_kind kinds; /* 0 unless chosen */
	const char *cpus;
	struct memory_dump_style style;
	bool dump;
	struct session_options reading;

	str_vec tags;
	struct memory_request request;
	bool all_user, all_kernel;
};

// clang-format off
#define OPTIONS_BOTH(mem) \
	OPT_CALLBACK('t', "type", &(mem)->kinds, "load|store,...", "the accesses (default: both)", option_kinds), \
	OPT_FLAG('p', "phys-data", &(mem)->style.physical_address, "record or show physical addresses"), \
	OPT_FLAG(0, "data-page-size", &(mem)->style.page_size, "record or show the size of the data's page"), \
	OPT_STRING('C', "cpu", &(mem)->cpus, "list", "record or show only these CPUs")
#define OPTIONS_REPORT(mem) \
	OPTIONS_INPUT(&(mem)->reading), \
	OPT_FLAG('D', "dump-raw-samples", &(mem)->dump, "print a line for each sample"), \
	OPT_STRING('x', "field-separator", &(mem)->style.separator, "text", "put this between columns"), \
	OPT_FLAG('U', "hide-unresolved", &(mem)->reading.filter.hide_unresolved, "leave out code that has no name")
// clang-format on

static struct error *option_kinds(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	enum memory_kind *kinds = target;

	*kinds = 0;
	text_split(argument, ",", &names);
	vec_for_each(name, &names) {
		if (!str_equal(*name, "load") && !str_equal(*name, "store"))
			return error__new("'%s' is not load or store", *name);
		*kinds |= str_equal(*name, "load") ? MEMORY_LOADS : MEMORY_STORES;
	}
	return *kinds ? NULL : error__new("give load, store or both");
}

static int list_events(const memory_events *events, bool verbose)
{
	vec_for_each(event, events)
		log_status("%-13s%-*s: available", event->tag, verbose ? 25 : 0,
			   verbose ? event->text : "");
	return 0;
}

static struct error *check_tag(const memory_events *events, const char *tag)
{
	struct suggestion nearest = { .typed = tag };

	vec_for_each(event, events) {
		if (str_equal(event->tag, tag))
			return NULL;
		suggestion__offer(&nearest, event->tag);
	}
	return suggestion__error(&nearest, "memory event", "see 'perf mem record -e list'");
}

static struct error *choose_events(const struct mem *mem, const memory_events *events,
				   str_vec *words)
{
	enum memory_kind wanted = mem->kinds ? mem->kinds : MEMORY_BOTH, chosen = 0;

	vec_for_each(tag, &mem->tags)
		TRY(check_tag(events, *tag));
	vec_for_each(event, events) {
		if (mem->tags.len ? !str_vec__contains(&mem->tags, event->tag) :
				    (event->kind & wanted) != event->kind)
			continue;
		words__add_option(words, "event", event->text);
		chosen |= event->kind;
	}
	if (!chosen && events->items[0].kind == MEMORY_BOTH)
		return error__remedy(error__new("this CPU samples loads and stores only together"),
				     "leave out -t");
	if (!mem->tags.len && chosen != wanted) {
		struct error *lack =
			error__new("this CPU cannot sample %s",
				   wanted & ~chosen & MEMORY_LOADS ? "loads" : "stores");

		if (mem->kinds)
			return lack;
		error__warn(lack);
	}
	words__add_flag(words, "weight", (chosen & MEMORY_LOADS) != 0);
	return NULL;
}

static int start_record(struct mem *mem, char **rest)
{
	__cleanup(memory_events__free) memory_events events = { 0 };
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct error *error;
	STRBUF(line);

	log_set_verbosity(false, mem->reading.verbose);
	mem->request.one_privilege = mem->all_user || mem->all_kernel;
	error = memory_events__find(&events, &mem->request);
	if (!error && str_vec__contains(&mem->tags, "list"))
		return list_events(&events, mem->reading.verbose);
	error = error ? error : choose_events(mem, &events, &words);
	if (error)
		return error__report(error, EXIT_FAILED);
	words__add_flag(&words, "data", 1);
	words__add_flag(&words, "phys-data", mem->style.physical_address);
	words__add_flag(&words, "data-page-size", mem->style.page_size);
	words__add_flag(&words, "all-user", mem->all_user);
	words__add_flag(&words, "all-kernel", mem->all_kernel);
	words__add_option(&words, "cpu", mem->cpus);
	vec_for_each(word, &words)
		strbuf__addf(&line, " %s", *word);
	log_debug("calling: record%s", strbuf__str(&line));
	words__add_flag(&words, "verbose", mem->reading.verbose);
	return command__run_with(&command_record, &words, rest);
}

static int mem_record(struct mem *mem, char **argv)
{
	autovec str_vec rest = { 0 };
	const struct option options[] = {
		OPT_CALLBACK('e', "event", &mem->tags, "name,...",
			     "what to sample; 'list' lists them", option_name_list),
		OPT_UINT(0, "ldlat", &mem->request.least_latency, "cycles",
			 "sample only slower loads; the default depends on the CPU"),
		OPT_FLAG('U', "all-user", &mem->all_user, "sample only in user space"),
		OPT_FLAG('K', "all-kernel", &mem->all_kernel, "sample only in the kernel"),
		OPTIONS_BOTH(mem),
		OPT_COUNT('v', "verbose", &mem->reading.verbose, "show the events chosen"),
		OPT_END,
	};
	const struct command_line line = {
		"mem record", "mem record [<options>] [<options of record>] [--] <command>",
		options, true
	};
	const char *first;
	u64 number;
	int status;

	if (!options_parse_own(&line, &command_record, argv, &rest, &status))
		return status;
	first = rest.items[0];
	if (mem->style.physical_address && first && parse_u64(first, &number))
		return options_usage_error(
			&line, error__remedy(error__new("-p means --phys-data here"),
					     "a process is named with --pid %s", first));
	return start_record(mem, rest.items);
}

static struct error *dump_samples(struct mem *mem)
{
	__cleanup(session__close) struct session session = { 0 };
	struct screen screen;
	struct error *error;

	if (mem->cpus)
		TRY(error__context(option_id_list(&mem->reading.cpus, mem->cpus), "-C/--cpu"));
	TRY(session__open(&session, &mem->reading, mem->reading.input));
	screen__open(&screen, TRISTATE_NO);
	error = memory_dump__run(&session, &mem->style, &screen.out);
	return error__first(error, screen__close(&screen));
}

static int start_dump(struct mem *mem, const str_vec *rest, char *name)
{
	const struct option options[] = { OPTIONS_SYMBOLS(&mem->reading), OPT_END };
	const struct command_line line = { "mem report", "mem report -D [<options>]", options,
					   false };
	autovec str_vec argv = { 0 };
	int argc = (int)rest->len, status;

	vec_push(&argv, name);
	vec_append(&argv, rest->items, rest->len);
	if (!options_parse(&line, &argc, argv.items, &status))
		return status;
	if (argc)
		return options_usage_error(&line,
					   error__new("unexpected argument '%s'", argv.items[0]));
	status = session_options__apply(&mem->reading);
	return status ? status : error__report(dump_samples(mem), EXIT_FAILED);
}

static int start_report(const struct mem *mem, char **rest)
{
	const struct memory_dump_style *style = &mem->style;
	bool is_usual =
		mem->kinds != MEMORY_STORES && !style->physical_address && !style->page_size;
	autofree char *sort =
		xasprintf("%s%s%s", mem->kinds == MEMORY_STORES ? STORE_SORT : LOAD_SORT,
			  style->physical_address ? ",phys_daddr" : "",
			  style->page_size ? ",data_page_size" : "");
	__cleanup(str_vec__free) str_vec words = { 0 };

	words__add_flag(&words, "mem-mode", 1);
	words__add_flag(&words, "show-nr-samples", 1);
	words__add_option(&words, "sort", is_usual ? NULL : sort);
	session_options__pass_inputs(&mem->reading, &words);
	words__add_flag(&words, "force", mem->reading.force);
	words__add_option(&words, "cpu", mem->cpus);
	words__add_option(&words, "field-separator", style->separator);
	words__add_flag(&words, "hide-unresolved", mem->reading.filter.hide_unresolved);
	return command__run_with(&command_report, &words, rest);
}

static int mem_report(struct mem *mem, char **argv)
{
	autovec str_vec rest = { 0 };
	const struct option options[] = { OPTIONS_REPORT(mem), OPTIONS_BOTH(mem), OPT_END };
	const struct command_line line = { "mem report",
					   "mem report [<options>] [<options of report>]", options,
					   false };
	int status;

	if (!options_parse_own(&line, &command_report, argv, &rest, &status))
		return status;
	return mem->dump ? start_dump(mem, &rest, argv[0]) : start_report(mem, rest.items);
}

static int run_mem(int argc, char **argv)
{
	static const struct subcommand_names names = { "mem", "record report" };
	struct mem mem = { 0 };
	const struct option options[] = { OPTIONS_BOTH(&mem), OPTIONS_REPORT(&mem), OPT_END };
	const struct command_line line = { "mem", "mem [<options>] {record|report} [<its options>]",
					   options, true };
	size_t chosen = 0;
	int status;

	if (options_parse(&line, &argc, argv, &status)) {
		struct error *error = subcommand__find(&names, argv[0], &chosen);

		status = error	? options_usage_error(&line, error) :
			 chosen ? mem_report(&mem, argv) :
				  mem_record(&mem, argv);
	}
	session_options__free(&mem.reading);
	str_vec__free(&mem.tags);
	return status;
}

const struct command command_mem = { "mem", "Record and show loads and stores", run_mem };
