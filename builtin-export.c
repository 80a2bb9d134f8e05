/* perf export: writes recordings in the formats of other viewers and of profile stores. */
#include <strings.h>

#include "analysis/named/read.h"
#include "analysis/regress/folders.h"
#include "base/file.h"
#include "base/log.h"
#include "base/output-file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "format/data/piece-folder.h"
#include "model/session/pieces.h"
#include "output/export/formats.h"
#include "output/push/push.h"

#define FORMAT_CHOICES "choose folded, pprof, speedscope, firefox or perfetto"

struct export_options {
	struct session_options session;
	const struct export_format *format;
	const char *event;
	const char *output;
	str_vec inputs;
	struct push_options push;
	struct pusher *pusher; /* or NULL */
};

static struct error *option_format(void *target, const char *argument)
{
	static const struct export_format *const formats[] = { &format_folded, &format_pprof,
							       &format_speedscope, &format_firefox,
							       &format_perfetto };
	struct export_options *options = target;
	struct suggestion nearest = { .typed = argument };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (strcasecmp(formats[i]->name, argument) == 0) {
			options->format = formats[i];
			return NULL;
		}
		suggestion__offer(&nearest, formats[i]->name);
	}
	return suggestion__error(&nearest, "format", FORMAT_CHOICES);
}

static struct error *option_event(void *target, const char *argument)
{
	struct export_options *options = target;

	if (options->event)
		return error__remedy(error__new("only one event can be chosen"),
				     "without --event, pprof and speedscope hold them all");
	options->event = argument;
	return NULL;
}

static struct error *find_inputs(const struct export_options *options, str_vec *paths)
{
	struct error *error = find_all_recordings(&options->inputs, paths);

	return error && error->remedy ? error__remedy(error, "to merge them, name each with -i") :
					error;
}

static struct error *read_inputs(const struct export_options *options,
				 struct named_profile *profile)
{
	__cleanup(piece_spans__free) struct piece_spans pieces = { 0 };
	struct session_options session = options->session;
	const struct named_request request = { .session = &session,
					       .with_lines = options->format->with_lines,
					       .with_inlines = options->format->with_lines,
					       .counts_objects = options->format->counts_objects,
					       .with_times = options->format->with_times };
	__cleanup(str_vec__free) str_vec paths = { 0 };

	if (!options->inputs.len)
		return named_profile__read(profile, &request, NULL);
	TRY(find_inputs(options, &paths));
	piece_spans__measure(&pieces, &paths, session.time);
	session.pieces = &pieces;
	vec_for_each(path, &paths)
		TRY(named_profile__read(profile, &request, *path));
	return NULL;
}

static void warn_of_what_is_left_out(const struct export_options *options,
				     struct named_profile *profile, u32 event)
{
	__cleanup(warning_log__close) struct warning_log warnings;
	STRBUF(others);

	warning_log__open(&warnings);
	for (u32 i = 0; i < profile->events.len; i++) {
		const struct sampled_event *each = &profile->events.items[i];

		if (options->format->marks_waits && each->evsel->is_off_cpu)
			continue;
		if (!event_is_chosen(i, event))
			strbuf__addf(&others, "%s'%s'", others.len ? ", " : "", each->name);
		else if (each->nr_recordings < profile->recordings.len)
			log_warning("only %u of the %zu recordings gave samples of '%s'",
				    each->nr_recordings, profile->recordings.len, each->name);
	}
	if (others.len && !options->event)
		log_warning("%s holds one event, so this is '%s' without %s; choose with --event",
			    options->format->name, profile->events.items[event].name, others.data);
	notes__add_warnings(&profile->notes, &warnings);
}

static struct error *write_export(const struct export_options *options, struct output *output)
{
	__cleanup(named_profile__free) struct named_profile profile = { 0 };
	bool gzip = options->format->is_gzipped ||
		    (options->output && str_ends_with(options->output, ".gz"));
	struct export_stream stream;
	u32 event;

	if ((gzip || options->format->is_binary) && isatty(output->fd))
		return error__remedy(
			error__new("%s is a binary format, and the output is a terminal",
				   options->format->name),
			"name a file, as in -o profile.pb.gz");
	TRY(read_inputs(options, &profile));
	TRY(named_profile__find_event(&profile, options->event, &event));
	if (options->format->needs_one_clock && !named_profile__has_one_clock(&profile))
		return error__remedy(
			error__new("%s needs samples with times, all from one machine",
				   options->format->name),
			"record with -T, export each machine's recordings apart, or choose pprof");
	if (!options->event && options->format->has_several_events)
		event = EVERY_EVENT;
	else if (!options->event && !options->format->with_times)
		event = named_profile__main_event(&profile);
	warn_of_what_is_left_out(options, &profile, event);
	TRY(export_stream__open(&stream, output, gzip));
	options->format->write(&profile, event, &stream);
	export_stream__close(&stream);
	return NULL;
}

static struct error *export_to_file(const struct export_options *options)
{
	struct output_file file;

	TRY(output_file__open(&file, options->output));
	return output_file__close(&file, write_export(options, &file.output));
}

static bool is_named_again(struct intern_table *files, const char *path)
{
	size_t known = intern__count(files);
	struct stat status;

	if (!path || stat(path, &status) ||
	    intern__add(files, (u64[]){ status.st_dev, status.st_ino }, 2 * sizeof(u64)) == known)
		return false;
	log_warning("%s is named twice, and counts once", path);
	return true;
}

/* Each recording goes by itself, so that the store has it at its own time. */
static struct error *push_inputs(const struct export_options *options)
{
	__cleanup(piece_spans__free) struct piece_spans pieces = { 0 };
	__cleanup(intern__free) struct intern_table files = { 0 };
	__cleanup(str_vec__free) str_vec paths = { 0 };
	struct session_options session = options->session;
	size_t counts[PUSH_REFUSED + 1] = { 0 };

	if (options->inputs.len) {
		__cleanup(str_vec__free) str_vec recordings = { 0 };

		TRY(find_inputs(options, &recordings));
		vec_for_each(recording, &recordings)
			TRY(piece_folder__list_finished(*recording, &paths));
		piece_spans__measure(&pieces, &paths, session.time);
		session.pieces = &pieces;
	} else {
		vec_push(&paths, NULL);
	}
	for (size_t i = 0; i < paths.len && !counts[PUSH_LATER]; i++) {
		const char *path = paths.items[i];
		struct push_result result;

		if (is_named_again(&files, path))
			continue;
		result = pusher__deliver(options->pusher, &session, path);
		counts[result.outcome]++;
		if (result.outcome == PUSH_SENT || result.outcome == PUSH_EMPTY)
			continue;
		if (paths.len == 1)
			return error__new("cannot push %s: %s", path ?: "the recording",
					  result.reason);
		log_message(LOG_ERROR, "cannot push %s: %s", path, result.reason);
	}
	if (counts[PUSH_LATER] || counts[PUSH_REFUSED])
		return error__new("only %zu of the %zu recordings were pushed", counts[PUSH_SENT],
				  paths.len);
	return counts[PUSH_SENT] ? NULL : error__new("there are no samples to push");
}

static struct error *check_destination(struct export_options *options)
{
	if (options->push.url && (options->format || options->output))
		return error__remedy(error__new("--push writes no file, so it takes no %s",
						options->format ? "--format" : "--output"),
				     "choose its protocol with --push-format");
	TRY(pusher__open(&options->pusher, &options->push));
	if (!options->format && !options->pusher)
		return error__remedy(error__new("--format is missing"), FORMAT_CHOICES);
	return NULL;
}

static int parse_and_export(struct export_options *options, int argc, char **argv)
{
	struct session_options *session = &options->session;
	const struct option table[] = {
		OPT_CALLBACK(0, "format", options, "name",
			     "folded, pprof, speedscope, firefox or perfetto", option_format),
		OPT_CALLBACK('i', "input", &options->inputs, "file",
			     "a recording, a folder of them, or -; repeat it to merge (default: "
			     "perf.data)",
			     option_path),
		OPT_STRING('o', "output", &options->output, "file",
			   "write here, gzipped if it ends in .gz (default: standard output)"),
		OPT_CALLBACK('e', "event", options, "name", "export only this event", option_event),
		OPTIONS_PUSH(&options->push),
		OPTION_FORCE(session),
		OPTION_VERBOSE(session),
		OPTION_QUIET(session),
		OPTION_MAX_STACK(session),
		OPTION_WALL(session),
		OPTIONS_FILTERS(session, 'c', 'd', 'C'),
		OPTIONS_SYMBOLS(session),
		OPTION_LUA_NAMES(session),
		OPT_END,
	};
	const struct command_line line = {
		.name = "export",
		.usage = "export --format <name> [<options>] [<more recordings>]\n"
			 "export --push <url> [<options>] [<more recordings>]",
		.options = table
	};
	struct error *error;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = check_destination(options);
	if (error)
		return options_usage_error(&line, error);
	for (int i = 0; i < argc; i++)
		vec_push(&options->inputs, xstrdup(argv[i]));
	session->takes_runtimes = session->adds_up_kinds = true;
	session->chosen_event = options->event;
	/* Viewers open the source files. */
	session->symbols.full_source_paths = true;
	status = session_options__apply(session);
	if (status)
		return status;
	return error__report(options->pusher ? push_inputs(options) : export_to_file(options),
			     EXIT_FAILED);
}

static int run_export(int argc, char **argv)
{
	struct export_options options = { 0 };
	int status = parse_and_export(&options, argc, argv);

	pusher__close(options.pusher);
	push_options__free(&options.push);
	str_vec__free(&options.inputs);
	session_options__free(&options.session);
	return status;
}

const struct command command_export = { "export",
					"Write recordings for pprof, Perfetto and other viewers",
					run_export };
