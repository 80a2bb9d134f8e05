#include "analysis/lock/lock-types.h"
#include "base/log.h"
#include "base/output-file.h"
#include "base/text.h"
#include "cli/subcommand.h"
#include "format/event/tracefs.h"
#include "output/text/lock-text.h"

extern const struct command command_record, command_script;

struct lock_request {
	struct session_options session;
	struct contention_options contention;
	struct lock_style style;
	const char *output;
	bool by_thread, by_address, combines;
};

// clang-format off
/* They are accepted before the subcommand and after it. */
#define OPTIONS_COMMON(r) \
	OPTIONS_INPUT(&(r)->session), \
	OPT_STRING(0, "output", &(r)->output, "file", "where to print, or - for standard output (default: standard error)"), \
	OPT_STRING(0, "vmlinux", &(r)->session.symbols.host.vmlinux, "file", "the kernel's ELF file"), \
	OPT_STRING(0, "kallsyms", &(r)->session.symbols.host.kallsyms, "file", "the kernel's kallsyms or System.map"), \
	OPTION_QUIET(&(r)->session), \
	OPT_COUNT('v', "verbose", &(r)->session.verbose, "show each row's stack, and diagnostics")

#define OPTIONS_TABLE(r) \
	OPT_CALLBACK('k', "key", &(r)->style.keys, "figure,...", "order by acquired, contended, avg_wait, wait_total, wait_max or wait_min", option_lock_figures), \
	OPT_CALLBACK('F', "field", &(r)->style.fields, "figure,...", "show these figures", option_lock_figures), \
	OPT_UINT('E', "entries", &(r)->style.most_rows, "n", "show only so many rows"), \
	OPT_FLAG('t', "threads", &(r)->by_thread, "a row for each thread"), \
	OPT_UINT(0, "max-stack", &(r)->contention.most_frames, "n", "use only the innermost n frames (default: 8)"), \
	OPT_UINT(0, "stack-skip", &(r)->contention.skipped_frames, "n", "look for the caller beyond n frames (default: 1)"), \
	OPT_STRING(0, "time", &(r)->session.time, "span", "use only waits within START,STOP (seconds or times of day)"), \
	OPTIONS_COMMON(r)
// clang-format on

static struct error *check_tracepoints(void)
{
	__cleanup(str_vec__free) str_vec present = { 0 };

	TRY(tracefs_list_names("lock:contention_*", &present));
	return present.len ? NULL :
			     error__new("this kernel has no tracepoint lock:contention_begin, "
					"which came with Linux 5.19");
}

static int lock_record(struct lock_request *request, int argc, char **argv)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct error *error = word_asks_for_help(argv[1]) ? NULL : check_tracepoints();

	if (error)
		return error__report(error, EXIT_FAILED);
	if (!word_asks_for_help(argv[1]))
		words__add_option(&words, "event", "lock:contention_begin,lock:contention_end");
	words__add_option(&words, "call-graph", "fp,8");
	words__add_option(&words, "mmap-pages", "1024");
	words__add_flag(&words, "quiet", request->session.quiet);
	words__add_flag(&words, "verbose", request->session.verbose);
	return command__run_with(&command_record, &words, argv + 1);
}

static int lock_script(struct lock_request *request, int argc, char **argv)
{
	const struct session_options *session = &request->session;
	__cleanup(str_vec__free) str_vec words = { 0 };

	session_options__pass_inputs(session, &words);
	words__add_option(&words, "vmlinux", session->symbols.host.vmlinux);
	words__add_option(&words, "kallsyms", session->symbols.host.kallsyms);
	words__add_flag(&words, "force", session->force);
	words__add_flag(&words, "verbose", session->verbose);
	return command__run_with(&command_script, &words, argv + 1);
}

static struct error *print_table(const struct lock_request *request, struct output *out)
{
	__cleanup(session__close) struct session session = { 0 };
	__cleanup(contention__free) struct contention contention = { 0 };

	TRY(session__open(&session, &request->session, request->session.input));
	TRY(contention__read(&contention, &session, &request->contention));
	if (!lock_text__print(out, &contention, request->contention.grouping, &request->style))
		log_warning("%s has no waits for locks to show", session.reader.name);
	return NULL;
}

static struct error *show(const struct lock_request *request)
{
	struct output out = { .fd = STDERR_FILENO };
	struct output_file file;
	struct error *error;

	if (request->output) {
		TRY(output_file__open(&file, request->output));
		return output_file__close(&file, print_table(request, &file.output));
	}
	error = print_table(request, &out);
	return error__first(error, output__finish(&out));
}

static struct error *settle(struct lock_request *request, const char *usual_key,
			    const char *usual_fields)
{
	struct lock_style *style = &request->style;

	if (request->by_thread && (request->by_address || request->combines))
		return error__new("-t and -%c cannot be used together",
				  request->combines ? 'c' : 'l');
	if (style->separator && strpbrk(style->separator, ":+."))
		return error__new(
			"-x: names have ':', '+' and '.' in them, so choose another separator");
	vec_for_each(type, &request->contention.types)
		TRY(lock_type__check(*type));
	request->contention.grouping = request->by_thread		       ? LOCKS_BY_THREAD :
				       request->combines		       ? LOCKS_BY_CALLER :
				       request->by_address || style->is_report ? LOCKS_BY_ADDRESS :
										 LOCKS_BY_STACK;
	style->quiet = request->session.quiet;
	style->with_stacks = request->session.verbose > 0;
	if (!style->keys.len)
		TRY(option_lock_figures(&style->keys, usual_key));
	if (!style->fields.len)
		TRY(option_lock_figures(&style->fields, usual_fields));
	vec_for_each(key, &style->keys) {
		if (!int_vec__contains(&style->fields, *key))
			vec_push(&style->fields, *key);
	}
	return NULL;
}

static int run_table(struct lock_request *request, const struct command_line *line, int argc,
		     char **argv)
{
	struct error *error;
	int status;

	if (!options_parse(line, &argc, argv, &status))
		return status;
	if (argc)
		error = error__remedy(
			error__new("unexpected argument '%s'", argv[0]),
			"a recording is made with 'perf lock record', and named with -i");
	else if (request->style.is_report)
		error = settle(request, "acquired",
			       "acquired,contended,avg_wait,wait_total,wait_max,wait_min");
	else
		error = settle(request, "wait_total", "contended,wait_total,wait_max,avg_wait");
	if (error)
		return options_usage_error(line, error);
	return session_options__apply(&request->session) ?:
							   error__report(show(request), EXIT_FAILED);
}

static int lock_report(struct lock_request *request, int argc, char **argv)
{
	const struct option options[] = {
		OPT_FLAG('c', "combine-locks", &request->combines,
			 "one row for the locks of one name"),
		OPTIONS_TABLE(request),
		OPT_END,
	};
	const struct command_line line = { "lock report", "lock report [<options>]", options,
					   false };

	request->style.is_report = true;
	return run_table(request, &line, argc, argv);
}

static int lock_contention(struct lock_request *request, int argc, char **argv)
{
	struct contention_options *chosen = &request->contention;
	const struct option options[] = {
		OPT_FLAG('l', "lock-addr", &request->by_address, "a row for each lock"),
		OPT_CALLBACK('Y', "type-filter", &chosen->types, "type,...",
			     "only locks of these types, such as spinlock or rwsem:W",
			     option_name_list),
		OPT_CALLBACK('L', "lock-filter", &chosen->locks, "lock,...",
			     "only the locks with these addresses or symbols", option_name_list),
		OPT_CALLBACK('S', "callstack-filter", &chosen->functions, "text,...",
			     "only stacks with a function whose name contains one of these",
			     option_name_list),
		OPT_STRING('x', "field-separator", &request->style.separator, "text",
			   "put this between columns, and give times in nanoseconds"),
		OPTIONS_TABLE(request),
		OPT_END,
	};
	const struct command_line line = {
		.name = "lock contention",
		.usage = "lock contention [<options>]",
		.options = options,
	};

	return run_table(request, &line, argc, argv);
}

static void free_request(struct lock_request *request)
{
	session_options__free(&request->session);
	str_vec__free(&request->contention.types);
	str_vec__free(&request->contention.locks);
	str_vec__free(&request->contention.functions);
	vec_free(&request->style.keys);
	vec_free(&request->style.fields);
}

static int run_lock(int argc, char **argv)
{
	static const struct subcommand_names names = { "lock", "record report contention script" };
	static int (*const subcommands[])(struct lock_request *, int,
					  char **) = { lock_record, lock_report, lock_contention,
						       lock_script };
	__cleanup(free_request) struct lock_request request = {
		.contention = { .skipped_frames = 1, .most_frames = 8 }
	};
	const struct option options[] = { OPTIONS_COMMON(&request), OPT_END };
	const struct command_line line = {
		"lock", "lock [<options>] {record|report|contention|script} [<its options>]",
		options, true
	};
	struct error *error;
	size_t chosen = 0;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = subcommand__find(&names, argv[0], &chosen);
	if (!error && request.output && subcommands[chosen] != lock_report &&
	    subcommands[chosen] != lock_contention)
		error = error__new("--output before the subcommand is for report and contention");
	return error ? options_usage_error(&line, error) :
		       subcommands[chosen](&request, argc, argv);
}

const struct command command_lock = { "lock", "Record and show waits for the kernel's locks",
				      run_lock };
