/* A front for record and report: it chooses the events and the columns, and passes the rest on. */
#include "base/number.h"
#include "base/text.h"
#include "cli/divide.h"
#include "cli/pager.h"
#include "cli/subcommand.h"
#include "cmd/mem/memory-recording.h"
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
	struct memory_recording recording;
};

// clang-format off
#define OPTIONS_BOTH(mem) \
	OPT_CALLBACK('t', "type", &(mem)->kinds, "load|store,...", "the accesses (default: both)", option_kinds), \
	OPT_FLAG('p', "phys-data", &(mem)->style.physical_address, "record or show physical addresses"), \
	OPT_FLAG(0, "data-page-size", &(mem)->style.page_size, "record or show the size of the data's page"), \
	OPT_STRING('C', "cpu", &(mem)->cpus, "list", "record or show only these CPUs"), \
	OPT_COUNT('v', "verbose", &(mem)->reading.verbose, "show the events chosen, or full paths and addresses")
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

static int mem_record(struct mem *mem, char **argv)
{
	struct memory_recording *recording = &mem->recording;
	autovec str_vec rest = { 0 };
	const struct option options[] = {
		OPTIONS_MEMORY_RECORDING(recording, 0, 'U', 'K'),
		OPTIONS_BOTH(mem),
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
	recording->kinds = mem->kinds;
	recording->physical_address = mem->style.physical_address;
	recording->page_size = mem->style.page_size;
	recording->cpus = mem->cpus;
	recording->verbose = mem->reading.verbose;
	return memory_recording__run(recording, &command_record, rest.items);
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
	words__add_flag(&words, "verbose", mem->reading.verbose);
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
	struct mem mem = { .recording.command = "mem" };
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
	str_vec__free(&mem.recording.tags);
	return status;
}

const struct command command_mem = { "mem", "Record and show loads and stores", run_mem };
