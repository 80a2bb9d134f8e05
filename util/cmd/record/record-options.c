#include "cmd/record/record-options.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/config.h"
#include "format/data/compress.h"

#define LARGEST_RING (1ULL << 32)
#define LONGEST_DELAY_MS 0x7fffffff

u64 highest_sampling_frequency(void)
{
	return (u64)file_read_number(0, "/proc/sys/kernel/perf_event_max_sample_rate") ?: ~0ULL;
}

struct error *option_frequency(void *frequency, const char *argument)
{
	if (str_equal(argument, "max"))
		*(u64 *)frequency = highest_sampling_frequency();
	else if (!parse_u64(argument, frequency) || !*(u64 *)frequency)
		return error__new("'%s' is not a number of samples a second, or max", argument);
	return NULL;
}

struct error *option_period(void *period, const char *argument)
{
	if (!parse_u64(argument, period) || (s64)(*(u64 *)period) <= 0)
		return error__new("'%s' is not a positive number of events", argument);
	return NULL;
}

struct error *option_ring_size(void *size, const char *argument)
{
	u64 page_size = (u64)getpagesize(), bytes = 0, rounded = page_size;

	if (parse_u64(argument, &bytes))
		bytes = MIN(bytes, LARGEST_RING) * page_size;
	else
		parse_size(argument, &bytes);
	if (!bytes || bytes > LARGEST_RING)
		return error__new("'%s' is not a number of pages, or a size from 4K to 4G",
				  argument);
	while (rounded < bytes)
		rounded *= 2;
	*(size_t *)size = rounded;
	return NULL;
}

struct error *option_compression_level(void *level, const char *argument)
{
	u64 number = 1;

	if (argument && (!parse_u64(argument, &number) || number > HIGHEST_COMPRESSION_LEVEL))
		return error__new("'%s' is not a level from 0 to %d", argument,
				  HIGHEST_COMPRESSION_LEVEL);
	*(int *)level = (int)number;
	return NULL;
}

struct error *option_max_size(void *size, const char *argument)
{
	if (!parse_size(argument, size))
		return error__new("'%s' is not a size, such as 500K, 100M or 2G", argument);
	return NULL;
}

static bool add_switch_time(struct delay_request *request, const char *text)
{
	u64 milliseconds;

	if (!parse_u64(text, &milliseconds) || milliseconds > LONGEST_DELAY_MS ||
	    (request->switch_ms.len && milliseconds <= vec_last(&request->switch_ms)))
		return false;
	vec_push(&request->switch_ms, milliseconds);
	return true;
}

struct error *option_delay(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec ranges = { 0 };
	struct delay_request *request = target;
	bool is_valid;
	s64 single = 1;

	request->switch_ms.len = 0;
	if (parse_s64(argument, &single)) {
		is_valid = single == -1 || single == 0 || add_switch_time(request, argument);
	} else {
		text_split(argument, ",", &ranges);
		is_valid = ranges.len;
	}
	vec_for_each(range, &ranges) {
		char *end = *range;
		const char *start = strsep(&end, "-");

		is_valid = is_valid && end && add_switch_time(request, start) &&
			   add_switch_time(request, end);
	}
	request->starts_disabled = single != 0;
	return is_valid ? NULL :
			  error__new("'%s' is not a number of milliseconds, -1, or rising ranges "
				     "such as 10-20,30-40",
				     argument);
}

/* The letter's case tells minutes from megabytes. */
static bool parse_rotation_limit(char *text, struct rotation_request *request)
{
	static const char units[] = "smhd";
	static const u64 seconds_in[] = { 1, 60, 60ULL * 60, 24ULL * 60 * 60 };
	char *last = text + (*text ? strlen(text) - 1 : 0);
	const char *unit = *last ? strchr(units, *last) : NULL;

	if (!unit)
		return *last > '9' && parse_size(text, &request->bytes) && request->bytes;
	*last = '\0';
	return parse_seconds(text, &request->ns) && request->ns &&
	       !__builtin_mul_overflow(request->ns, seconds_in[unit - units], &request->ns);
}

struct error *option_switch_output(void *target, const char *argument)
{
	autofree char *copy = xstrdup(argument ? argument : "signal");
	struct rotation_request *request = target;
	char *text = text_trim(copy);

	request->given = true;
	if (str_equal(text, "signal") || parse_rotation_limit(text, request))
		return NULL;
	return error__new(
		"'%s' is not signal, a size with B, K, M or G, or a time with s, m, h or d",
		argument);
}

static struct error *configure_build_ids(void *target, const char *value)
{
	struct record_options *options = target;

	options->no_buildid = str_equal(value, "skip");
	options->no_buildid_cache = str_equal(value, "no-cache");
	options->buildid_mmap = str_equal(value, "mmap")    ? TRISTATE_YES :
				str_equal(value, "no-mmap") ? TRISTATE_NO :
							      TRISTATE_UNSET;
	if (options->no_buildid || options->no_buildid_cache ||
	    options->buildid_mmap != TRISTATE_UNSET || str_equal(value, "cache"))
		return NULL;
	return error__new("'%s' is not cache, no-cache, skip, mmap or no-mmap", value);
}

static void note_idle_setting(struct record_options *options, const struct config *config,
			      const char *name, const char *reason)
{
	const struct config_entry *entry = config__find(config, name);

	if (entry && *entry->value && !str_equal(entry->value, "0") &&
	    !str_equal(entry->value, "off"))
		vec_push(&options->idle_settings,
			 xasprintf("%s: %s has no effect: %s", entry->origin, name, reason));
}

struct error *option_default_call_graph(void *target, const char *value)
{
	struct call_graph_request *request = target;
	struct call_graph_request parsed = *request;

	TRY(option_call_graph_mode(&parsed, value));
	request->default_mode = parsed.mode;
	request->default_is_deferred = parsed.is_deferred;
	if (parsed.mode == CALL_GRAPH_DWARF)
		request->default_stack_size = parsed.stack_size;
	return NULL;
}

struct error *record_options__load_config(struct record_options *options)
{
	__cleanup(config__free) struct config config = { 0 };
	struct call_graph_request *call_graph = &options->call_graph;

	TRY(config__load(&config));
	note_idle_setting(options, &config, "record.aio",
			  "the kernel goes on filling the buffers while perf writes");
	note_idle_setting(options, &config, "record.debuginfod",
			  "recording downloads nothing; set DEBUGINFOD_URLS for perf report");
	TRY(config__apply(&config, "record.build-id", configure_build_ids, options));
	TRY(config__apply(&config, "call-graph.dump-size", option_stack_size,
			  &call_graph->default_stack_size));
	TRY(config__apply(&config, "call-graph.record-mode", option_default_call_graph,
			  call_graph));
	return config__apply(&config, "record.call-graph", option_default_call_graph, call_graph);
}

static struct error *check_output(const struct record_options *options)
{
	struct stat status;

	if (options->steward)
		return NULL;
	if (options->rotation.most_files && !options->rotation.given)
		return error__new("--switch-max-files needs --switch-output");
	if ((options->rotation.given || options->timestamp_filename) &&
	    (str_equal(options->output, "-") ||
	     (stat(options->output, &status) == 0 && !S_ISREG(status.st_mode))))
		return error__remedy(error__new("%s renames the output, so that must be a file",
						options->rotation.given ? "--switch-output" :
									  "--timestamp-filename"),
				     "name one with -o");
	return NULL;
}

struct error *record_options__check(const struct record_options *options)
{
	if (options->frequency && options->period)
		return error__new("-F and -c cannot both be given");
	if (options->all_user && options->all_kernel)
		return error__new("--all-user and --all-kernel cannot both be given");
	if (options->user_callchains && options->kernel_callchains)
		return error__remedy(
			error__new("--user-callchains and --kernel-callchains exclude each other"),
			"leave out both to get whole stacks");
	if (options->sample.time == TRISTATE_NO &&
	    (options->latency || options->arguments == TRISTATE_YES))
		return error__new(
			"--latency and --arguments need the times that --no-timestamp leaves out");
	if (options->latency && options->overwrite)
		return error__new("--latency needs every switch, which --overwrite does not keep");
	return check_output(options);
}

void record_options__free(struct record_options *options)
{
	target__free(&options->target);
	evlist__free(&options->evlist);
	vec_free(&options->delay.switch_ms);
	vec_free(&options->threads.affinity);
	str_vec__free(&options->idle_settings);
}

#define USUAL_HEAP_INTERVAL (512ULL << 10)
#define LARGEST_HEAP_INTERVAL (1ULL << 30)

struct error *option_off_cpu_threshold(void *target, const char *argument)
{
	struct record_options *options = target;
	u64 thousandfold;

	if (!parse_seconds(argument, &thousandfold))
		return error__new("'%s' is not a number of milliseconds", argument);
	options->off_cpu = true;
	options->off_cpu_threshold_ns = thousandfold / 1000;
	return NULL;
}

struct error *option_heap(void *interval, const char *argument)
{
	u64 bytes = USUAL_HEAP_INTERVAL;

	if (argument && (!parse_size(argument, &bytes) || !bytes || bytes > LARGEST_HEAP_INTERVAL))
		return error__new("'%s' is not a number of bytes from 1 to 1G", argument);
	*(u64 *)interval = bytes;
	return NULL;
}

void record_options__imply(struct record_options *options)
{
	struct call_graph_request *request = &options->call_graph;

	if (!(options->off_cpu || options->heap_interval) || request->mode != CALL_GRAPH_NONE)
		return;
	/* auto stores no registers. */
	if (options->heap_interval || (!request->default_mode && !options->sample.user_registers))
		error__free(option_call_graph_mode(request, "auto"));
	else
		error__free(option_call_graph_on(request, NULL));
}
