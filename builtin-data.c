#include "base/log.h"
#include "base/output-file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cmd/transfer/data-json.h"
#include "format/data/repair.h"

struct data_options {
	struct session_options session;
	const char *repaired, *json;
	bool with_records;
};

static struct error *check_subcommand(const char *name)
{
	struct suggestion nearest = { .typed = name };

	if (!name)
		return error__new("a subcommand is needed: convert or repair");
	if (str_is_among(name, "convert repair"))
		return NULL;
	suggestion__offer(&nearest, "convert");
	suggestion__offer(&nearest, "repair");
	return suggestion__error(&nearest, "subcommand", "use convert or repair");
}

static struct error *check_words(char **words, const struct data_options *data)
{
	TRY(check_subcommand(words[0]));
	if (words[1])
		return error__remedy(error__new("unexpected argument '%s'", words[1]),
				     "name the files with -i and %s",
				     str_equal(words[0], "convert") ? "--to-json" : "-o");
	if (str_equal(words[0], "convert"))
		return data->repaired || !data->json || !*data->json ?
			       error__new("name the converted file with --to-json") :
			       NULL;
	if (data->session.more_inputs.len)
		return error__new("this command reads one recording, not both %s and %s",
				  data->session.input, data->session.more_inputs.items[0]);
	if (data->json || data->with_records || data->session.time)
		return error__new("--to-json, --all and --time are for 'perf data convert'");
	return data->repaired && *data->repaired ? NULL :
						   error__new("name the repaired file with -o");
}

static struct error *repair(const struct data_options *data)
{
	struct repair_totals totals;

	TRY(repair_recording(data->session.input ?: "perf.data", data->repaired,
			     data->session.force, &totals));
	log_status("[ perf data repair: wrote %llu records (%llu samples) to %s ]", totals.records,
		   totals.samples, data->repaired);
	return NULL;
}

static struct error *convert(const struct data_options *data)
{
	__cleanup(session__close) struct session session = { 0 };
	struct output_file file;
	struct stat status;
	u64 nr_samples;

	TRY(output_spares_recording(data->json));
	if (!data->session.force && !str_equal(data->json, "-") && stat(data->json, &status) == 0 &&
	    S_ISREG(status.st_mode))
		return error__remedy(error__new("%s exists", data->json),
				     "give --force to replace it");
	TRY(session__open(&session, &data->session, data->session.input));
	TRY(output_file__open(&file, data->json));
	TRY(output_file__close(
		&file, data_json__write(&session, &file.output, data->with_records, &nr_samples)));
	log_status("[ perf data convert: wrote %llu samples to %s ]", nr_samples, data->json);
	return NULL;
}

static void data_options__free(struct data_options *data)
{
	session_options__free(&data->session);
}

static int run_data(int argc, char **argv)
{
	__cleanup(data_options__free) struct data_options data = { 0 };
	const struct option options[] = {
		OPT_CALLBACK('i', "input", &data.session, "file",
			     "the recording to read, or - (default: perf.data)", option_input),
		OPT_STRING('o', "output", &data.repaired, "file",
			   "repair: the file to write, or -"),
		OPT_STRING(0, "to-json", &data.json, "file", "convert: the file to write, or -"),
		OPT_FLAG(0, "all", &data.with_records,
			 "convert: the records of threads and mappings too"),
		OPT_STRING(0, "time", &data.session.time, "span",
			   "convert: only samples in START,STOP or a slice such as 10%/2"),
		OPT_FLAG('f', "force", &data.session.force,
			 "read another user's file, and replace an earlier JSON file"),
		OPT_FLAG('q', "quiet", &data.session.quiet, "print no warnings and no summary"),
		OPT_COUNT('v', "verbose", &data.session.verbose, "show diagnostics"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "data",
		.usage = "data repair [-i <file>] -o <file>\n"
			 "data convert [<options>] --to-json <file>",
		.options = options,
	};
	/* Before the options, which are another subcommand's if it is not ours. */
	struct error *mistake = argc > 1 && argv[1][0] != '-' ? check_subcommand(argv[1]) : NULL;
	int status;

	if (!mistake && !options_parse(&line, &argc, argv, &status))
		return status;
	mistake = mistake ?: check_words(argv, &data);
	if (mistake)
		return options_usage_error(&line, mistake);
	return session_options__apply(&data.session) ?:
		       error__report(str_equal(argv[0], "convert") ? convert(&data) : repair(&data),
				     EXIT_FAILED);
}

const struct command command_data = { "data", "Repair a recording, or convert it to JSON",
				      run_data };
