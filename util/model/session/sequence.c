#include "model/session/sequence.h"

#include <errno.h>
#include <poll.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "format/data/piece-folder.h"
#include "format/data/piece-name.h"
#include "model/session/sequence-header.h"

/* Clocks drift, and are set. Times are moved only once the time of day would be off by more. */
#define LARGEST_CLOCK_ERROR_NS ((s64)NSEC_PER_SEC)
/* A piece's samples may be this far outside the time between its name and its date. */
#define NAME_SLACK_NS (60 * NSEC_PER_SEC)
#define LONGEST_COMMIT_MS 500

static size_t count_more_inputs(const struct session_options *options, const char *path)
{
	return path == options->input ? options->more_inputs.len : 0;
}

bool sequence__is_needed(const struct session_options *options, const char *path)
{
	return count_more_inputs(options, path) ||
	       (!str_equal(path, "-") && path_is_piece_folder(path));
}

char *sequence__name(const struct session_options *options, const char *path)
{
	size_t nr_more = count_more_inputs(options, path);

	return nr_more ? xasprintf("%s and %zu more", path, nr_more) : xstrdup(path);
}

u64 recording__origin(const struct recording *recording)
{
	const struct evsel *first = evlist__at(&recording->evlist, 0);
	const struct strbuf *command = &recording->features.payloads[FEATURE_CMDLINE];
	STRBUF(origin);

	strbuf__add_u64(&origin, first->ids.len ? first->ids.items[0] : 0);
	strbuf__add_str(&origin, features__string(&recording->features, FEATURE_HOSTNAME));
	strbuf__add(&origin, strbuf__str(command), command->len);
	return hash_bytes(origin.data, origin.len);
}

static bool has_whole_header(const struct recording *recording)
{
	return !recording->lost_features && recording->features.present[FEATURE_SAMPLE_TIME];
}

/* A recorder rewrites the header data at each commit, and may finish while the piece is read. */
static struct error *open_between_commits(struct reader *reader, const char *path, bool force)
{
	TRY(reader__open(reader, path, force));
	if (!reader->recording.unfinished && !reader->recording.lost_features)
		return NULL;
	for (int waited_ms = 0;; waited_ms++) {
		bool is_being_written = piece__is_being_written(path);

		reader__close(reader);
		TRY(reader__open(reader, path, force));
		reader->recording.unfinished &= !is_being_written;
		if (!is_being_written || has_whole_header(&reader->recording) ||
		    waited_ms == LONGEST_COMMIT_MS)
			return NULL;
		poll(NULL, 0, 1);
	}
}

static struct error *open_piece(struct reader *reader, const char *path, bool force)
{
	struct stat status;

	*reader = (struct reader){ 0 };
	if (str_equal(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
		return error__new("a pipe cannot be read together with other recordings");
	TRY(open_between_commits(reader, path, force));
	if (reader->recording.is_pipe || reader->recording.is_sysprof || reader->recording.swap)
		return error__remedy(error__new("%s %s, and is not read together with others", path,
						reader->recording.swap ? "has another byte order" :
									 "is a stream"),
				     "'perf flamegraph' and 'perf export' merge any recordings");
	return NULL;
}

static struct error *measure_piece(struct sequence *sequence, const char *path, bool force)
{
	__cleanup(reader__close) struct reader reader;
	struct sequence_piece piece;

	TRY(open_piece(&reader, path, force));
	piece = (struct sequence_piece){ .path = xstrdup(path),
					 .times = time_basis__of(&reader.recording.features),
					 .bytes = reader.bytes_total,
					 .origin = recording__origin(&reader.recording) };
	evlist__for_each(evsel, &reader.recording.evlist)
		piece.needs_its_past |= evsel->heap_event;
	/* One without samples lies where it began. */
	piece.times.has_span &= piece.times.span.last != 0;
	if (!piece.times.has_span)
		piece.times.span = (struct time_range){ piece.times.clock.recorded,
							piece.times.clock.recorded };
	piece.is_empty =
		!piece.times.has_span && reader.recording.features.present[FEATURE_SAMPLE_TIME];
	vec_push(&sequence->pieces, piece);
	return NULL;
}

/* A power cut may leave an empty file, and the agent deletes old ones while we look. */
static bool may_be_left_out(const char *path, const struct error *error)
{
	struct stat status;

	if (stat(path, &status))
		return errno == ENOENT;
	return !error->code && !error->remedy;
}

static struct error *measure_entry(struct sequence *sequence, const char *path, bool force)
{
	struct error *error = measure_piece(sequence, path, force);

	if (error && !may_be_left_out(path, error))
		return error;
	sequence->is_whole &= !error;
	error__warn(error__context(error, "a piece is left out"));
	return NULL;
}

static u64 clock_offset(const struct sequence_piece *piece)
{
	return piece->times.clock.since_epoch - piece->times.clock.recorded;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct sequence_piece *a = left, *b = right;

	return COMPARE(a->times.span.last + a->shift, b->times.span.last + b->shift) ?:
		       COMPARE(a->origin, b->origin)				     ?:
		       strcmp(a->path, b->path);
}

/* Each boot starts the clock anew. The sequence goes on with that of its oldest piece. */
static void put_on_one_clock(struct sequence *sequence)
{
	bool all_have_clocks = true;
	u64 shift = 0;

	vec_for_each(piece, &sequence->pieces)
		all_have_clocks &= piece->times.has_clock;
	vec_for_each(piece, &sequence->pieces) {
		piece->times.has_clock = all_have_clocks;
		piece->shift = all_have_clocks ? clock_offset(piece) : 0;
	}
	vec_sort(&sequence->pieces, compare_pieces);
	vec_for_each(piece, &sequence->pieces) {
		u64 exact = clock_offset(piece) - clock_offset(sequence->pieces.items);

		if (all_have_clocks && llabs((s64)(exact - shift)) > LARGEST_CLOCK_ERROR_NS)
			shift = exact;
		piece->shift = shift;
	}
}

static struct time_range span_of(const struct sequence_piece *piece)
{
	return (struct time_range){ piece->times.span.first + piece->shift,
				    piece->times.span.last + piece->shift };
}

static struct time_basis basis_of_all(const struct sequence *sequence)
{
	struct time_basis all = sequence->pieces.items[0].times;

	all.has_span = false;
	vec_for_each(piece, &sequence->pieces) {
		struct time_range span = span_of(piece);

		if (!piece->times.has_span)
			continue;
		all.span.first = all.has_span ? MIN(all.span.first, span.first) : span.first;
		all.span.last = all.has_span ? MAX(all.span.last, span.last) : span.last;
		all.has_span = true;
	}
	return all;
}

static bool overlaps(struct time_range span, const time_ranges *ranges)
{
	vec_for_each(range, ranges) {
		if (range->first <= span.last && span.first <= range->last)
			return true;
	}
	return false;
}

static bool is_in_ranges(const struct sequence_piece *piece, const time_ranges *ranges)
{
	return !ranges->len || piece->needs_its_past ||
	       (!piece->times.has_span && !piece->is_empty) || overlaps(span_of(piece), ranges);
}

static bool are_named_by_time(const str_vec *paths)
{
	vec_for_each(path, paths) {
		if (!piece_name__time(path_basename(*path)))
			return false;
	}
	return true;
}

/* A name is later than the date if the clock was set back, and then it says nothing. */
static bool may_be_in_ranges(const char *path, const time_ranges *ranges, struct wall_clock clock)
{
	u64 named = piece_name__time(path_basename(path)),
	    booted = clock.since_epoch - clock.recorded;
	struct stat status;

	if (named < booted + NAME_SLACK_NS || stat(path, &status) ||
	    timespec_ns(status.st_mtim) < named)
		return true;
	return overlaps((struct time_range){ named - booted - NAME_SLACK_NS,
					     timespec_ns(status.st_mtim) - booted + NAME_SLACK_NS },
			ranges);
}

static bool has_found_samples(const struct sequence *sequence, size_t nr_before)
{
	return sequence->pieces.len > nr_before && vec_last(&sequence->pieces).times.has_span;
}

/* A week has tens of thousands of pieces. Those at both ends say what --time means. */
static struct error *measure_near_time(struct sequence *sequence, const str_vec *paths,
				       const struct session_options *options)
{
	size_t first = 0, end = paths->len;
	autovec time_ranges ranges = { 0 };
	struct time_basis basis;

	while (first < end && !has_found_samples(sequence, 0))
		TRY(measure_entry(sequence, paths->items[first++], options->force));
	for (size_t known = sequence->pieces.len;
	     first < end && !has_found_samples(sequence, known);)
		TRY(measure_entry(sequence, paths->items[--end], options->force));
	if (first == end)
		return NULL;
	put_on_one_clock(sequence);
	basis = basis_of_all(sequence);
	TRY(error__context(time_ranges__parse(&ranges, options->time, &basis), "--time"));
	for (size_t i = first; i < end; i++) {
		if (!basis.has_clock || may_be_in_ranges(paths->items[i], &ranges, basis.clock))
			TRY(measure_entry(sequence, paths->items[i], options->force));
	}
	return NULL;
}

static struct error *measure_input(struct sequence *sequence, const char *path,
				   const struct session_options *options)
{
	__cleanup(str_vec__free) str_vec paths = { 0 };

	if (!path_is_piece_folder(path))
		return measure_piece(sequence, path, options->force);
	TRY(piece_folder__list(path, &paths));
	if (options->time && !options->more_inputs.len && are_named_by_time(&paths))
		return measure_near_time(sequence, &paths, options);
	vec_for_each(piece, &paths)
		TRY(measure_entry(sequence, *piece, options->force));
	return NULL;
}

static bool have_same_records(const char *a, const char *b)
{
	__cleanup(reader__close) struct reader x = { 0 }, y = { 0 };
	struct error *error = reader__open(&x, a, true) ?: reader__open(&y, b, true);
	bool are_same = !error && input__available(&x.outer) == input__available(&y.outer) &&
			memcmp(x.outer.next, y.outer.next, input__available(&x.outer)) == 0;

	error__free(error);
	return are_same;
}

static bool is_copy_of(const struct sequence_piece *piece, const struct sequence_piece *other)
{
	if (piece->origin != other->origin || piece->times.span.last != other->times.span.last ||
	    piece->bytes != other->bytes || !have_same_records(piece->path, other->path))
		return false;
	log_warning("%s is the same recording as %s, and counts once", piece->path, other->path);
	return true;
}

/* If none is in the ranges, the last one stays to say what was recorded. */
static void choose_pieces(struct sequence *sequence, const time_ranges *ranges)
{
	struct sequence_piece *chosen = sequence->pieces.items;
	size_t count = 0;

	vec_for_each(piece, &sequence->pieces) {
		if (count ? is_in_ranges(piece, ranges) && !is_copy_of(piece, &chosen[count - 1]) :
			    is_in_ranges(piece, ranges) || piece == &vec_last(&sequence->pieces)) {
			chosen[count++] = *piece;
			sequence->bytes_total += piece->bytes;
		} else {
			free(piece->path);
		}
	}
	sequence->pieces.len = count;
}

static struct error *describe_all(const struct sequence *sequence, struct reader *whole)
{
	__cleanup(sequence_header__free) struct sequence_header header = { .whole = whole };

	TRY(open_piece(whole, sequence->pieces.items[0].path, true));
	TRY(sequence_header__add(&header, whole));
	for (size_t i = 1; i < sequence->pieces.len; i++) {
		__cleanup(reader__close) struct reader reader;
		struct error *error = open_piece(&reader, sequence->pieces.items[i].path, true);

		/* One that is gone is told of when its turn comes. */
		if (!error)
			TRY(sequence_header__add(&header, &reader));
		error__free(error);
	}
	return NULL;
}

struct error *sequence__open(struct sequence *sequence, const struct session_options *options,
			     const char *path, struct reader *whole)
{
	autovec time_ranges ranges = { 0 };
	struct time_basis basis;

	sequence->is_whole = true;
	TRY(measure_input(sequence, path, options));
	for (size_t i = 0; i < count_more_inputs(options, path); i++)
		TRY(measure_input(sequence, options->more_inputs.items[i], options));
	if (!sequence->pieces.len)
		return error__new("no recording in %s can be read", path);
	put_on_one_clock(sequence);
	basis = basis_of_all(sequence);
	if (options->time)
		TRY(error__context(time_ranges__parse(&ranges, options->time, &basis), "--time"));
	choose_pieces(sequence, &ranges);
	TRY(describe_all(sequence, whole));
	sequence_header__set_times(&whole->recording.features, &basis);
	whole->recording.unfinished = false;
	return NULL;
}

static void add_to_time(char *time, u64 shift)
{
	u64 value = load_u64(time);

	/* Records that were made from /proc have none. */
	value += value && value != ~0ULL ? shift : 0;
	memcpy(time, &value, sizeof(value));
}

static bool next_shifted(struct record_source *source, struct record *record)
{
	struct sequence *sequence = container_of(source, struct sequence, source);
	const size_t time_of_task = sizeof(struct record_header) + 4 * sizeof(u32);
	u64 shift = sequence->pieces.items[sequence->next - 1].shift;
	const struct record_header *header;
	const struct fixed_fields *fields;
	const struct evsel *evsel;
	const u8 *base;

	if (!reader__next(&sequence->reader, record))
		return false;
	header = record->header;
	evsel = header->type < RECORD_FIRST_USER_TYPE ? evlist__event_of(sequence->events, header) :
							NULL;
	fields = evsel ? sample_layout__locate(&evsel->layout, header, &base) : NULL;
	if (!fields || !fields->time)
		return true;
	strbuf__clear(&sequence->copy);
	strbuf__add(&sequence->copy, header, header->size);
	add_to_time(sequence->copy.data + (base - (const u8 *)header) + fields->time, shift);
	if ((header->type == PERF_RECORD_FORK || header->type == PERF_RECORD_EXIT) &&
	    header->size >= time_of_task + fields->size)
		add_to_time(sequence->copy.data + time_of_task, shift);
	record->header = (const struct record_header *)sequence->copy.data;
	record->transient = true;
	return true;
}

struct record_source *sequence__source(struct sequence *sequence)
{
	sequence->source.next = next_shifted;
	return sequence->pieces.items[sequence->next - 1].shift ? &sequence->source :
								  &sequence->reader.source;
}

const struct sequence_piece *sequence__next(struct sequence *sequence, struct evlist *events)
{
	sequence->events = events;
	while (sequence->next < sequence->pieces.len) {
		const struct sequence_piece *piece = &sequence->pieces.items[sequence->next++];
		struct error *error;

		reader__close(&sequence->reader);
		error = open_piece(&sequence->reader, piece->path, true) ?:
				evlist__stand_for(events, &sequence->reader);
		if (!error)
			return piece;
		sequence->is_whole = false;
		error__warn(error__context(error, "a piece is left out"));
	}
	return NULL;
}

struct error *sequence__end_piece(struct sequence *sequence)
{
	struct reader *reader = &sequence->reader;

	sequence->bytes_done += reader->bytes_total;
	sequence->is_whole &= !reader->damage && !reader->recording.unfinished;
	if (reader->nr_records)
		return reader__conclude(reader);
	error__warn(error__context(reader__conclude(reader), "a piece is left out"));
	return NULL;
}

void sequence__free(struct sequence *sequence)
{
	reader__close(&sequence->reader);
	vec_for_each(piece, &sequence->pieces)
		free(piece->path);
	vec_free(&sequence->pieces);
	strbuf__free(&sequence->copy);
}
