#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cmd/probe/filter.h"
#include "cmd/probe/request.h"

#define DEFAULT_MOST_SITES 128

static struct error *set_action(struct probe_request *request, enum probe_action action)
{
	if (request->action && request->action != action)
		return error__new("-%c and -%c cannot be used together",
				  request->action == ACTION_CHANGE && !request->probes.len ?
					  'd' :
					  request->action,
				  action);
	request->action = action;
	return NULL;
}

static struct error *take_probe(struct probe_request *request, enum probe_action action,
				const char *text)
{
	struct typed_probe probe = { .target = request->targets.len - 1 };

	TRY(set_action(request, action));
	TRY(probe_spec__parse(&probe.spec, text, &request->plan.storage));
	request->images.needs_debug_info |=
		probe.spec.file || probe.spec.has_line || action == ACTION_VARIABLES;
	for (size_t i = 0; i < probe.spec.nr_arguments; i++)
		request->images.needs_debug_info |= probe.spec.arguments[i].is_variable;
	vec_push(&request->probes, probe);
	return NULL;
}

static struct error *option_add(void *request, const char *text)
{
	return take_probe(request, ACTION_CHANGE, text);
}

static struct error *option_definition(void *request, const char *text)
{
	return take_probe(request, ACTION_DEFINITIONS, text);
}

static struct error *option_variables(void *request, const char *text)
{
	return take_probe(request, ACTION_VARIABLES, text);
}

static struct error *option_delete(void *target, const char *filter)
{
	struct probe_request *request = target;

	TRY(name_filter__check(filter));
	vec_push(&request->deletions, xstrdup(filter));
	return set_action(request, ACTION_CHANGE);
}

static struct error *take_listing(struct probe_request *request, enum probe_action action,
				  const char *filter)
{
	if (filter)
		request->filter = filter;
	return set_action(request, action);
}

static struct error *option_list(void *request, const char *filter)
{
	return take_listing(request, ACTION_LIST, filter);
}

static struct error *option_functions(void *request, const char *filter)
{
	return take_listing(request, ACTION_FUNCTIONS, filter);
}

static struct error *option_source(void *target, const char *range)
{
	struct probe_request *request = target;

	if (request->range)
		return error__new("-L takes one range");
	request->range = range;
	request->images.needs_debug_info = true;
	return set_action(request, ACTION_SOURCE);
}

static struct error *option_program(void *request, const char *path)
{
	vec_push(&((struct probe_request *)request)->targets, { path, true, NULL });
	return NULL;
}

static struct error *option_module(void *request, const char *name)
{
	vec_push(&((struct probe_request *)request)->targets, { name, false, NULL });
	return NULL;
}

/* The operands are the words of one probe, or the filter of a list. */
static struct error *take_operands(struct probe_request *request, int argc, char **argv)
{
	STRBUF(words);

	/* "/src/a.c:12" is a place. */
	if (argc && argv[0][0] == '/' && request->targets.len == 1 && access(argv[0], F_OK) == 0) {
		vec_push(&request->targets, { argv[0], !strstr(argv[0], ".ko"), NULL });
		argc--;
		argv++;
	}
	for (int i = 0; i < argc; i++)
		strbuf__addf(&words, "%s%s", i ? " " : "", argv[i]);
	if (!argc)
		return NULL;
	if (request->action != ACTION_LIST && request->action != ACTION_FUNCTIONS)
		return take_probe(request, ACTION_CHANGE, words.data);
	request->filter = arena__strdup(&request->plan.storage, words.data);
	return NULL;
}

static struct error *check_request(struct probe_request *request, int argc, char **argv)
{
	size_t last_target;

	TRY(take_operands(request, argc, argv));
	if (!request->action)
		return error__new("name a function to probe, or say what to do, as with -l");
	if (request->lists_cache && request->action != ACTION_LIST)
		return error__new("--cache is supported only with -l, since probes are not cached");
	if (request->changes.quiet && request->verbose)
		return error__new("-q and -v cannot be used together");
	last_target = request->targets.len - 1;
	if (request->probes.len && vec_last(&request->probes).target != last_target) {
		if (last_target > 1)
			return error__new("no probe follows '%s'",
					  vec_last(&request->targets).name);
		vec_for_each(probe, &request->probes)
			probe->target = last_target;
	}
	request->changes.force = request->sites.force;
	request->images.may_be_offline =
		request->action != ACTION_CHANGE && request->action != ACTION_LIST;
	return request->filter ? name_filter__check(request->filter) : NULL;
}

static int run_probe(int argc, char **argv)
{
	__cleanup(probe_request__free) struct probe_request request = {
		.demangle = true, .sites.most_sites = DEFAULT_MOST_SITES, .out.fd = STDOUT_FILENO
	};
	const struct option options[] = {
		OPT_CALLBACK('a', "add", &request, "probe", "add a probe", option_add),
		OPT_CALLBACK('d', "del", &request, "[group:]event", "delete the probes that match",
			     option_delete),
		OPT_CALLBACK('l', "list", &request, "[filter]", "list the probes", option_list),
		OPT_FLAG(0, "cache", &request.lists_cache,
			 "with -l, list the SDT events of the cached binaries, or of -x"),
		OPT_CALLBACK('F', "funcs", &request, "[filter]", "list the functions",
			     option_functions),
		OPT_CALLBACK('L', "line", &request, "range",
			     "print source code, and number the lines that can take a probe",
			     option_source),
		OPT_CALLBACK('V', "vars", &request, "place",
			     "list the variables that can be read there", option_variables),
		OPT_CALLBACK('D', "definition", &request, "probe",
			     "print what adding it would tell the kernel", option_definition),
		OPT_CALLBACK('x', "exec", &request, "path",
			     "the program or library of the probes that follow", option_program),
		OPT_CALLBACK('m', "module", &request, "name|path",
			     "the kernel module of the probes that follow", option_module),
		OPT_STRING('k', "vmlinux", &request.images.vmlinux, "file",
			   "the kernel's debug information"),
		OPT_STRING('s', "source", &request.source_folder, "folder",
			   "where -L looks for source files that have moved"),
		OPT_STRING(0, "filter", &request.filter, "filter", "which names -F and -V show"),
		OPT_FLAG(0, "externs", &request.with_globals, "with -V, show global variables too"),
		OPT_FLAG(0, "no-inlines", &request.sites.no_inlines, "leave out inlined copies"),
		OPT_UINT(0, "max-probes", &request.sites.most_sites, "n",
			 "the most places for one probe (128)"),
		OPT_FLAG(0, "demangle", &request.demangle, "with -F, demangle a program's names"),
		OPT_FLAG(0, "demangle-kernel", &request.demangle_kernel,
			 "with -F, demangle the kernel's names"),
		OPT_FLAG('f', "force", &request.sites.force,
			 "number a name that is taken, and accept a place that cannot be checked"),
		OPT_FLAG('n', "dry-run", &request.changes.dry_run, "add and delete nothing"),
		OPT_FLAG('q', "quiet", &request.changes.quiet, "print only errors"),
		OPT_COUNT('v', "verbose", &request.verbose, "show what the kernel is told"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "probe",
		.usage = "probe [<options>] [[GROUP:]EVENT=]PLACE [ARGUMENT...]\n"
			 "probe [<options>] -a PROBE | -d EVENT | -l | -F | -L RANGE | -V PLACE | "
			 "-D PROBE",
		.options = options,
	};
	struct error *error;
	int status;

	vec_push(&request.targets, { 0 });
	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = check_request(&request, argc, argv);
	if (error)
		return options_usage_error(&line, error);
	log_set_verbosity(request.changes.quiet, request.verbose);
	error = probe_request__serve(&request);
	if (error)
		strbuf__clear(&request.out.text);
	return error__report(error__first(error, output__finish(&request.out)), EXIT_FAILED);
}

const struct command command_probe = { "probe", "Define events at functions and source lines",
				       run_probe };
