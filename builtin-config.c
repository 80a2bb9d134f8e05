#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/config-edit.h"
#include "cli/config.h"
#include "cli/options.h"

struct config_request {
	bool list, user, system;
};

/* The one file that is meant, to be freed; NULL without $HOME. */
static char *chosen_path(const struct config_request *request)
{
	const char *named = env_value("PERF_CONFIG");

	if (request->system)
		return xstrdup(CONFIG_SYSTEM_PATH);
	return !request->user && named ? xstrdup(named) : config_user_path();
}

static void print_entry(struct output *out, const struct config_entry *entry)
{
	if (!entry)
		return;
	text_add_printable(&out->text, entry->name, strlen(entry->name));
	strbuf__add_char(&out->text, '=');
	text_add_printable(&out->text, entry->value, strlen(entry->value));
	strbuf__add_char(&out->text, '\n');
}

static struct error *print_settings(const str_vec *names, const char *only_path)
{
	__cleanup(config__free) struct config config = { 0 };
	struct output out = { .fd = STDOUT_FILENO };

	TRY(only_path ? config__load_file(&config, only_path) : config__load(&config));
	vec_for_each(name, names)
		print_entry(&out, config__find(&config, *name));
	vec_for_each(entry, &config.entries) {
		if (!names->len && config__find(&config, entry->name) == entry)
			print_entry(&out, entry);
	}
	return output__finish(&out);
}

static struct error *carry_out(const struct config_request *request, char **words)
{
	autofree char *path = chosen_path(request);
	bool one_file = request->user || request->system;
	autovec str_vec assignments = { 0 }, names = { 0 }; /* both point into @words */

	for (; *words; words++) {
		if (strchr(*words, '=')) {
			vec_push(&assignments, *words);
			continue;
		}
		vec_push(&names, text_trim(*words));
		TRY(config_check_name(vec_last(&names)));
	}
	if (!path && (one_file || assignments.len))
		return error__new("cannot find ~/.perfconfig: HOME is not set");
	if (assignments.len)
		TRY(config_file_set(path, &assignments));
	if (assignments.len && !names.len)
		return NULL;
	return print_settings(&names, one_file ? path : NULL);
}

static int run_config(int argc, char **argv)
{
	struct config_request request = { 0 };
	const struct option options[] = {
		OPT_FLAG('l', "list", &request.list, "list the settings, as is the default"),
		OPT_FLAG(0, "user", &request.user, "use only ~/.perfconfig"),
		OPT_FLAG(0, "system", &request.system, "use only " CONFIG_SYSTEM_PATH),
		OPT_END,
	};
	const struct command_line line = { .name = "config",
					   .usage = "config [<options>] [section.name[=value] ...]",
					   .options = options };
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (request.user && request.system)
		return options_usage_error(&line, error__new("choose one of --user and --system"));
	if (request.list && argc)
		return options_usage_error(&line, error__new("--list takes no names"));
	return error__report(carry_out(&request, argv), EXIT_FAILED);
}

const struct command command_config = { "config", "Show and change settings", run_config };
