#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/output.h"
#include "base/text.h"
#include "binary/symbol/symbol-lists.h"
#include "cli/command.h"
#include "cli/options.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

typedef VEC(struct kallsyms_line) kallsyms_lines;

static struct error *read_symbols(struct strbuf *text, kallsyms_lines *symbols)
{
	struct kallsyms_line line;
	bool has_addresses = false;
	char *rest, *line_text;

	TRY(file_read(RUNNING_KALLSYMS, text));
	for (rest = text->data; rest && (line_text = text_next_line(&rest));) {
		if (!parse_kallsyms_line(line_text, &line))
			continue;
		has_addresses |= line.address != 0;
		vec_push(symbols, line);
	}
	log_debug(RUNNING_KALLSYMS " lists %zu symbols", symbols->len);
	if (has_addresses)
		return NULL;
	return error__remedy(error__new(RUNNING_KALLSYMS " hides its addresses"),
			     "run as root, or run 'sudo sysctl kernel.kptr_restrict=0 "
			     "kernel.perf_event_paranoid=1'");
}

/* The list has no sizes, so a symbol reaches to the next. The last has no known end. */
static u64 end_of(const kallsyms_lines *symbols, const struct kallsyms_line *symbol)
{
	u64 end = ~0ULL;

	vec_for_each(other, symbols) {
		if (other->address > symbol->address && other->address < end &&
		    str_equal(other->module, symbol->module))
			end = other->address;
	}
	return end == ~0ULL ? symbol->address : end;
}

/* Where the code of the symbol's module starts; 0 for the kernel's own, or if it is not known. */
static u64 base_of(const struct kallsyms_line *symbol)
{
	autofree char *text = NULL;
	u64 base = 0;

	if (*symbol->module)
		text = file_read_value("/sys/module/%.*s/sections/.text",
				       (int)strcspn(symbol->module + 1, "]"), symbol->module + 1);
	return text && parse_u64(text, &base) && base <= symbol->address ? base : 0;
}

static void describe(const kallsyms_lines *symbols, const char *name, struct strbuf *out)
{
	size_t before = out->len;

	vec_for_each(symbol, symbols) {
		bool is_in_module = *symbol->module;
		u64 end, base;

		if (!str_equal(symbol->name, name))
			continue;
		end = end_of(symbols, symbol);
		base = base_of(symbol);
		strbuf__addf(out, "%s: %s %s %#llx-%#llx (%#llx-%#llx)\n", name,
			     is_in_module ? symbol->module : "[kernel]",
			     is_in_module ? symbol->module : "[kernel.kallsyms]", symbol->address,
			     end, symbol->address - base, end - base);
	}
	if (out->len == before) {
		text_add_printable(out, name, strlen(name));
		strbuf__add_str(out, ": not found\n");
	}
}

static struct error *look_up(const str_vec *names)
{
	struct output out = { .fd = STDOUT_FILENO };
	autovec kallsyms_lines symbols = { 0 };
	STRBUF(text);

	TRY(read_symbols(&text, &symbols));
	vec_for_each(name, names)
		describe(&symbols, *name, &out.text);
	return output__finish(&out);
}

static int run_kallsyms(int argc, char **argv)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int verbose = 0, status;
	const struct option options[] = {
		OPT_COUNT('v', "verbose", &verbose, "say how many symbols were read"),
		OPT_END,
	};
	const struct command_line line = { .name = "kallsyms",
					   .usage = "kallsyms [<options>] <symbol>...",
					   .options = options };

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	log_set_verbosity(false, verbose);
	for (int i = 0; i < argc; i++)
		text_split(argv[i], ",", &names);
	if (!names.len)
		return options_usage_error(&line, error__new("name a symbol"));
	return error__report(look_up(&names), EXIT_FAILED);
}

const struct command command_kallsyms = { "kallsyms", "Find symbols in the running kernel",
					  run_kallsyms };
