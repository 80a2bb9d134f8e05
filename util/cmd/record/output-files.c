#include "cmd/record/output-files.h"

#include <errno.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/event-clock.h"
#include "format/data/wall-clock.h"

#define NSEC_PER_HUNDREDTH (10 * NSEC_PER_MSEC)
#define LONGEST_WAIT_FOR_COPIES_NS (10 * NSEC_PER_SEC)

static void describe_chosen_clock(struct feature_set *features, clockid_t clock)
{
	struct wall_clock now = { clock_now_ns(CLOCK_REALTIME), event_clock_now(clock) };
	struct timespec resolution = { 0 };

	features__set_wall_clock(features, (u32)clock, now);
	clock_getres(clock, &resolution);
	strbuf__add_u64(features__begin(features, FEATURE_CLOCKID), timespec_ns(resolution));
}

/* It drifts, so each later file gets a reading of its own, if memory for that can be locked. */
static void describe_default_clock(struct feature_set *features, struct clock_pair reading,
				   bool is_first_file)
{
	struct clock_pair fresh;

	if (!is_first_file && event_clock__compare(CLOCK_REALTIME, &fresh))
		reading = fresh;
	if (reading.event_time)
		features__set_wall_clock(
			features, DEFAULT_EVENT_CLOCK,
			(struct wall_clock){ reading.other_time, reading.event_time });
}

/* That takes knowing, while recording, each address of code that a reader will want named. */
static bool can_sift_jit_names(const struct record_options *options)
{
	evlist__for_each(evsel, &options->evlist) {
		if ((evsel__samples(evsel, PERF_SAMPLE_STACK_USER) && !evsel->is_unwound_early) ||
		    evsel__samples(evsel, PERF_SAMPLE_BRANCH_STACK) ||
		    !evsel__samples(evsel, PERF_SAMPLE_TIME) || evsel->attr.write_backward)
			return false;
	}
	return options->rotation.given && !options->call_graph.is_deferred;
}

struct sink *output_files__prepare(struct output_files *files)
{
	const struct record_options *options = files->options;
	struct sink *sink = xmalloc(sizeof(*sink));

	if (!files->path && options->call_graph.mode == CALL_GRAPH_AUTO)
		live_runtimes__init(&files->runtimes, options->runtimes,
				    target__is_workload(&options->target));
	if (!files->path)
		files->runtimes.sifts_jit_names = can_sift_jit_names(options);
	sink__init(sink, options);
	sink->runtimes = &files->runtimes;
	sink->waits = files->waits;
	sink->symbols = options->rotation.given ? &files->symbols : NULL;
	sink->no_build_ids = options->no_buildid;
	if (options->clock.given)
		describe_chosen_clock(&sink->features, options->clock.id);
	else
		describe_default_clock(&sink->features, options->first_clock_reading, !files->path);
	if (options->sample.branches)
		features__begin(&sink->features, FEATURE_BRANCH_STACK);
	files->next = sink;
	return sink;
}

struct error *output_files__open(struct output_files *files, struct strbuf *first_records)
{
	struct steward *steward = files->options->steward;
	struct sink *sink = files->current = steal(files->next);

	files->opened_ns = monotonic_ns();
	if (steward) {
		/* Only the first piece must be made, so that a wrong folder is an error at once. */
		sink->outlives_file = files->path;
		free(steal(files->path));
		sink->file_failure = steward->begin_piece(steward, &files->path);
		if (sink->file_failure && !sink->outlives_file)
			return steal(sink->file_failure);
	}
	TRY(sink__open(sink, files->path ? files->path : files->options->output, first_records));
	sink->outlives_file = steward;
	/* The writer's path is the target of a symbolic link. */
	if (!files->path)
		files->path = xstrdup(files->current->writer.file.path);
	files->is_pipe = files->current->writer.file.is_pipe;
	return NULL;
}

/* PATH.YYYYMMDDhhmmsscc, moved on by hundredths of a second past the names that are taken. */
static char *unused_timestamped_name(const char *path)
{
	for (u64 now = clock_now_ns(CLOCK_REALTIME);; now += NSEC_PER_HUNDREDTH) {
		time_t seconds = (time_t)(now / NSEC_PER_SEC);
		char date[32] = "";
		struct tm local;
		char *name;

		if (localtime_r(&seconds, &local))
			strftime(date, sizeof(date), "%Y%m%d%H%M%S", &local);
		name = xasprintf("%s.%s%02llu", path, date,
				 now % NSEC_PER_SEC / NSEC_PER_HUNDREDTH);
		if (access(name, F_OK))
			return name;
		free(name);
	}
}

static struct error *rename_finished(struct output_files *files, const char *path)
{
	u32 most_files = files->options->rotation.most_files;
	str_vec *finished = &files->finished;
	autofree char *name = unused_timestamped_name(files->path);

	if (rename(path, name))
		return error__system(errno, "cannot rename %s to %s", path, name);
	log_status("[ perf record: Dump %s ]", name);
	if (!most_files)
		return NULL;
	vec_push(finished, steal(name));
	if (finished->len > most_files) {
		if (unlink(finished->items[0]) && errno != ENOENT)
			error__warn(error__system(errno, "cannot remove %s", finished->items[0]));
		free(finished->items[0]);
		memmove(finished->items, finished->items + 1, --finished->len * sizeof(char *));
	}
	return NULL;
}

static void free_sink(struct sink *sink)
{
	if (sink)
		sink__free(sink);
	free(sink);
}

struct error *output_files__finish(struct output_files *files)
{
	struct steward *steward = files->options->steward;
	struct sink *sink = files->current;
	struct sink_totals totals;
	struct error *failure;

	TRY(sink__finish(sink));
	totals = sink->totals;
	files->totals.samples += totals.samples;
	files->totals.lost += totals.lost;
	files->totals.throttles += totals.throttles;
	files->bytes += sink__bytes_written(sink);
	files->uncompressed_bytes += sink->writer.uncompressed_size;
	/* While the file is still locked, so that no other recorder takes it for an old one. */
	if (output_files__are_timestamped(files))
		TRY(rename_finished(files, sink->final_path));
	else if (!steward && !str_equal(sink->final_path, files->path))
		return error__remedy(error__new("%s was moved or replaced while recording, and the "
						"samples are in %s",
						files->path, sink->final_path),
				     "read that file with -i");
	failure = steal(sink->file_failure);
	free_sink(steal(files->current));
	if (!steward)
		return NULL;
	return steward->end_piece(steward, totals.written_samples,
				  totals.lost + totals.samples - totals.written_samples, failure);
}

void output_files__free(struct output_files *files)
{
	free_sink(steal(files->current));
	free_sink(steal(files->next));
	live_runtimes__free(&files->runtimes);
	kept_symbols__free(&files->symbols);
	free(steal(files->path));
	str_vec__free(&files->finished);
}

u64 output_files__switch_time(const struct output_files *files)
{
	const struct rotation_request *rotation = &files->options->rotation;
	u64 time;

	if (rotation->bytes && sink__bytes_written(files->current) >= rotation->bytes)
		return 0;
	if (!rotation->ns || __builtin_add_overflow(files->opened_ns, rotation->ns, &time))
		return ~0ULL;
	/* Ending a piece waits for its binaries to be copied, and the rings would overflow
	 * meanwhile. */
	if (files->options->steward && files->current->binaries.copies.nr_under_way)
		return time + LONGEST_WAIT_FOR_COPIES_NS;
	return time;
}

u64 output_files__bytes_written(const struct output_files *files)
{
	return files->bytes + (files->current ? sink__bytes_written(files->current) : 0);
}

bool output_files__are_timestamped(const struct output_files *files)
{
	return !files->options->steward &&
	       (files->options->rotation.given || files->options->timestamp_filename);
}
