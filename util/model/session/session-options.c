#include "model/session/session-options.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/subcommand.h"

static bool is_readable(const char *path)
{
	if (!path || access(path, R_OK) == 0)
		return true;
	/* Scripts look for upstream's wording. */
	log_message(LOG_BARE_ERROR, "Invalid file: %s (%s)", path, strerror(errno));
	return false;
}

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A folder that really has such a name goes first. */
static void settle_symfs(struct session_options *options)
{
	struct symbol_options *symbols = &options->symbols;
	const char *layout = strrchr(symbols->symfs, ',');

	if (layout && str_is_among(layout + 1, "flat hierarchy") && !options->symfs_folder &&
	    !is_folder(symbols->symfs)) {
		symbols->is_symfs_flat = str_equal(layout + 1, "flat");
		symbols->symfs = options->symfs_folder =
			xasprintf("%.*s", (int)(layout - symbols->symfs), symbols->symfs);
	}
	if (!symbols->is_symfs_flat && !symbols->symfs[strspn(symbols->symfs, "/")])
		symbols->symfs = NULL;
	else if (!is_folder(symbols->symfs))
		log_warning("--symfs: %s is not a folder%s", symbols->symfs,
			    strchr(symbols->symfs, ',') ? "; the layouts are flat and hierarchy" :
							  "");
}

int session_options__apply(struct session_options *options)
{
	struct symbol_options *symbols = &options->symbols;

	log_set_verbosity(options->quiet, options->verbose);
	symbols->with_parameters = options->verbose > 0;
	if (!is_readable(symbols->host.vmlinux) || !is_readable(symbols->host.kallsyms) ||
	    !is_readable(symbols->guest.vmlinux) || !is_readable(symbols->guest.kallsyms))
		return EXIT_INVALID_FILE;
	if (symbols->symfs)
		settle_symfs(options);
	if (options->side == SIDE_HOST && (symbols->guest.vmlinux || symbols->guest.kallsyms) &&
	    !options->side_given)
		options->side = SIDE_BOTH;
	return 0;
}

void session_options__free(struct session_options *options)
{
	filter__free(&options->filter);
	vec_free(&options->cpus);
	free(steal(options->symfs_folder));
	vec_free(&options->more_inputs);
}

void session_options__pass_inputs(const struct session_options *options, str_vec *words)
{
	words__add_option(words, "input", options->input);
	vec_for_each(input, &options->more_inputs)
		words__add_option(words, "input", *input);
}

struct error *option_input(void *target, const char *argument)
{
	struct session_options *options = target;

	if (!options->input)
		options->input = argument;
	else if (!str_equal(argument, options->input))
		vec_push(&options->more_inputs, argument);
	return NULL;
}

struct error *option_max_stack(void *target, const char *argument)
{
	struct session_options *options = target;
	u64 depth;

	if (!parse_u64(argument, &depth))
		return error__new("'%s' is not a whole number of frames", argument);
	options->max_stack = (u32)MIN(depth, UINT32_MAX);
	options->max_stack_given = true;
	return NULL;
}

struct error *option_sample_side(void *target, const char *argument)
{
	static const char *const names[] = {
		[SIDE_HOST] = "host", [SIDE_GUEST] = "guest", [SIDE_BOTH] = "both"
	};
	struct session_options *options = target;

	for (size_t side = 0; side < ARRAY_SIZE(names); side++) {
		if (str_equal(argument, names[side])) {
			options->side = (enum sample_side)side;
			options->side_given = true;
			return NULL;
		}
	}
	return error__new("'%s' is not host, guest or both", argument);
}

struct error *option_unwind_style(void *unused, const char *argument)
{
	__cleanup(str_vec__free) str_vec styles = text_pieces(argument, ",");

	(void)unused;
	vec_for_each(style, &styles) {
		if (!str_equal(*style, "libdw") && !str_equal(*style, "libunwind"))
			return error__new("'%s' is not libdw or libunwind", *style);
	}
	return NULL;
}
