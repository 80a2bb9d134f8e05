#include "cmd/script/starter.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "base/text.h"
#include "cmd/script/trace-names.h"

#define COMMON_ARGUMENTS                                                \
	"event_name, context, common_cpu, common_secs, common_nsecs,\n" \
	"        common_pid, common_comm, common_callchain,"
/* Python's keywords, and the names that a handler uses. */
#define RESERVED_NAMES                                                                             \
	"False None True and as assert async await break class continue def del elif else except " \
	"finally for from global if import in is lambda nonlocal not or pass raise return try "    \
	"while "                                                                                   \
	"with yield __debug__ event_name context common_cpu common_secs common_nsecs common_pid "  \
	"common_comm common_callchain perf_sample_dict show dict flag_str symbol_str"

static const char opening[] =
	"# Handlers for 'perf script -s'. 'perf help script-python' describes them.\n"
	"import os\n"
	"import sys\n\n"
	"sys.path.append(os.environ['PERF_EXEC_PATH']\n"
	"                + '/scripts/python/Perf-Trace-Util/lib/Perf/Trace')\n\n"
	"from perf_trace_context import *\n"
	"from Core import *\n\n\n"
	"def trace_begin():\n"
	"    print('in trace_begin')\n\n\n"
	"def trace_end():\n"
	"    print('in trace_end')\n";

static const char sample_handler[] = "\n\ndef process_event(param_dict):\n"
				     "    print('param_dict:', param_dict)\n";

static const char closing[] =
	"\n\ndef trace_unhandled(event_name, context, event_fields_dict, perf_sample_dict):\n"
	"    show(event_name, perf_sample_dict, event_fields_dict)\n\n\n"
	"def show(event_name, perf_sample_dict, fields):\n"
	"    sample = perf_sample_dict['sample']\n"
	"    print('%-20s %5d %05d.%09d %8d %-20s' % (\n"
	"        event_name, sample['cpu'], *divmod(sample['time'], 10**9), sample['tid'],\n"
	"        perf_sample_dict['comm']), ', '.join('%s=%s' % field for field in "
	"fields.items()))\n"
	"    for call in perf_sample_dict['callchain']:\n"
	"        print('\\t[%x]' % call['ip'], call['sym']['name'] if 'sym' in call else '')\n";

static char *unused_name(const char *wanted, const str_vec *used)
{
	char *name = python_identifier(wanted);

	while (str_is_among(name, RESERVED_NAMES) || str_vec__contains(used, name)) {
		autofree char *taken = name;

		name = xasprintf("%s_", taken);
	}
	return name;
}

static void add_value(struct strbuf *out, const named_fields *named, const char *field,
		      const char *argument)
{
	autofree char *plain = python_identifier(field);

	vec_for_each(each, named) {
		/* A name from the recording goes into the code only if it is harmless there. */
		if (str_equal(each->name, field) && str_equal(plain, field)) {
			strbuf__addf(out, "%s(event_name, '%s', %s)",
				     each->delimiter ? "flag_str" : "symbol_str", field, argument);
			return;
		}
	}
	strbuf__add_str(out, argument);
}

static void add_handler(struct strbuf *out, const char *name, const struct tep_event *format)
{
	autovec named_fields named = trace_format__named_fields(format);
	__cleanup(str_vec__free) str_vec arguments = { 0 };
	STRBUF(values);

	strbuf__addf(out, "\n\ndef %s(\n        " COMMON_ARGUMENTS "\n        ", name);
	for_each_trace_field(field, format->format.fields) {
		char *argument = unused_name(field->name, &arguments);

		vec_push(&arguments, argument);
		strbuf__addf(out, "%s, ", argument);
		strbuf__addf(&values, "        %s=", argument);
		add_value(&values, &named, field->name, argument);
		strbuf__add_str(&values, ",\n");
	}
	strbuf__addf(out,
		     "perf_sample_dict):\n    show(event_name, perf_sample_dict, dict(\n%s    ))\n",
		     strbuf__str(&values));
}

static void add_script(struct strbuf *out, const struct evlist *evlist)
{
	__cleanup(str_vec__free) str_vec handlers = { 0 };
	bool has_other_events = false;

	strbuf__add_str(out, opening);
	evlist__for_each(evsel, evlist) {
		autofree char *name =
			evsel->format ? trace_format__handler_name(evsel->format) : NULL;
		autofree char *identifier = name ? python_identifier(name) : NULL;

		has_other_events |= !name && !evsel__is_dummy(evsel);
		if (!name || str_vec__contains(&handlers, identifier))
			continue;
		add_handler(out, identifier, evsel->format);
		vec_push(&handlers, steal(identifier));
	}
	strbuf__add_str(out, has_other_events ? sample_handler : "");
	strbuf__add_str(out, closing);
}

/* The script of an earlier run has usually been edited since. */
static struct error *keep_earlier(const char *path, const struct strbuf *script)
{
	autofree char *kept = xasprintf("%s.old", path);
	struct stat status;
	STRBUF(earlier);

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return NULL;
	TRY(file_read(path, &earlier));
	if (str_equal(strbuf__str(&earlier), strbuf__str(script)))
		return NULL;
	if (rename(path, kept))
		return error__system(errno, "cannot keep %s as %s", path, kept);
	log_status("the earlier %s is now %s", path, kept);
	return NULL;
}

struct error *starter_script__write(const struct evlist *evlist, const char *path)
{
	struct output_file file;
	STRBUF(script);

	add_script(&script, evlist);
	TRY(keep_earlier(path, &script));
	TRY(output_file__open(&file, path));
	output__add(&file.output, &script);
	TRY(output_file__close(&file, NULL));
	log_status("generated Python script: %s", path);
	return NULL;
}
