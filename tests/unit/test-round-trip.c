/* Whatever the writer is given, the reader hands back: for seeded random events and records. */
#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "format/data/reader.h"
#include "format/data/writer.h"
#include "tests/unit/seeded.h"
#include "tests/unit/unit.h"

#define NR_RUNS 40

struct trip {
	u64 seed;
	char path[64];
	struct evlist evlist;
	struct feature_set features;
	struct writer writer;
	struct strbuf written; /* every record so far */
};

static u64 roll(struct trip *trip, u64 limit)
{
	return random_below(&trip->seed, limit);
}

static void add_noise(struct trip *trip, struct strbuf *out, size_t size)
{
	u64 variety = roll(trip, 2) ? 256 : 2;

	while (size--)
		strbuf__add_char(out, (char)roll(trip, variety));
}

static void begin_trip(struct trip *trip, u64 seed)
{
	*trip = (struct trip){ .seed = seed };
	snprintf(trip->path, sizeof(trip->path), "round-trip-%d.data", getpid());
	for (u64 left = 1 + roll(trip, 4), id = 1; left; left--) {
		struct perf_event_attr attr = { .size = ATTR_SIZE,
						.config = roll(trip, ~0ULL),
						.sample_type = roll(trip, 1 << 25),
						.precise_ip = roll(trip, 4) };
		autofree char *name = xasprintf("event-%0*d", (int)roll(trip, 130), 0);
		struct evsel *evsel = evlist__add(&trip->evlist, &attr, name);

		for (u64 ids = 1 + roll(trip, 40); ids; ids--)
			evlist__add_id(&trip->evlist, evsel, id++);
	}
	evlist__group(&trip->evlist, 0, (u32)roll(trip, 4), NULL);
	features__describe_events(&trip->features, &trip->evlist);
	add_noise(trip, features__begin(&trip->features, FEATURE_CACHE), 8 + 8 * roll(trip, 300));
}

static void end_trip(struct trip *trip)
{
	writer__close(&trip->writer);
	unlink(trip->path);
	evlist__free(&trip->evlist);
	features__free(&trip->features);
	strbuf__free(&trip->written);
}

/* Batches are shorter or longer than the table that they replace, and a few span zstd frames. */
static void write_batch(struct trip *trip)
{
	u64 most_words = roll(trip, 10) ? 12 : RECORD_MAX_SIZE / 8 - 1;
	size_t first = trip->written.len;

	for (u64 left = roll(trip, 30); left; left--) {
		size_t start = record__begin(&trip->written, 1 + (u32)roll(trip, 22),
					     (u16)roll(trip, 1 << 16));

		add_noise(trip, &trip->written, 8 * roll(trip, most_words + 1));
		record__end(&trip->written, start);
	}
	record__add_empty(&trip->written, RECORD_FINISHED_ROUND);
	if (!trip->writer.file.is_pipe)
		add_noise(trip, features__begin(&trip->features, FEATURE_BUILD_ID),
			  roll(trip, 900));
	assert_no_error(writer__append(&trip->writer, trip->written.data + first,
				       trip->written.len - first));
}

static void check_events(const struct trip *trip, const struct recording *recording)
{
	const struct strbuf *cache = &trip->features.payloads[FEATURE_CACHE];

	assert_int_equal(evlist__count(&recording->evlist), evlist__count(&trip->evlist));
	evlist__for_each(expected, &trip->evlist) {
		const struct evsel *evsel = evlist__at(&recording->evlist, expected->index);

		assert_memory_equal(&evsel->attr, &expected->attr, ATTR_SIZE);
		assert_string_equal(evsel->name, expected->name);
		assert_int_equal(evsel->nr_members, expected->nr_members);
		assert_int_equal(evsel->ids.len, expected->ids.len);
		assert_memory_equal(evsel->ids.items, expected->ids.items, 8 * evsel->ids.len);
	}
	assert_int_equal(recording->features.payloads[FEATURE_CACHE].len, cache->len);
	assert_memory_equal(recording->features.payloads[FEATURE_CACHE].data, cache->data,
			    cache->len);
}

/* Returns how many bytes of records came back, which must be the first ones written. */
static size_t read_back(const struct trip *trip, struct reader *reader)
{
	struct record record;
	size_t size = 0;

	assert_no_error(reader__open(reader, trip->path, true));
	check_events(trip, &reader->recording);
	while (reader__next(reader, &record)) {
		if (record.header->type >= RECORD_FIRST_USER_TYPE &&
		    record.header->type != RECORD_FINISHED_ROUND)
			continue;
		assert_true(size + record.header->size <= trip->written.len);
		assert_memory_equal(record.header, trip->written.data + size, record.header->size);
		size += record.header->size;
	}
	return size;
}

static void check_whole(const struct trip *trip, bool unfinished)
{
	const struct strbuf *build_ids = &trip->features.payloads[FEATURE_BUILD_ID];
	struct reader reader;

	assert_int_equal(read_back(trip, &reader), trip->written.len);
	assert_no_error(reader.damage);
	assert_false(reader.recording.lost_features);
	assert_int_equal(reader.recording.unfinished, unfinished);
	assert_memory_equal(strbuf__str(&reader.recording.features.payloads[FEATURE_BUILD_ID]),
			    strbuf__str(build_ids), build_ids->len);
	reader__close(&reader);
}

static void check_cut_copies(struct trip *trip)
{
	const struct file_section data = trip->writer.header.data;
	size_t kept = trip->written.len;

	for (u64 left = data.size - 1; left; left = roll(trip, left)) {
		struct reader reader;
		size_t size;

		assert_int_equal(truncate(trip->path, (off_t)(data.offset + left)), 0);
		size = read_back(trip, &reader);
		assert_non_null(reader.damage);
		assert_true(size <= kept);
		if (!trip->writer.compressor.context)
			assert_true(
				left <
				size + ((struct record_header *)(trip->written.data + size))->size);
		kept = size;
		reader__close(&reader);
	}
}

static void a_file_is_whole_after_every_commit(void **state)
{
	for (u64 seed = 0; seed < NR_RUNS; seed++) {
		struct trip trip;

		begin_trip(&trip, seed);
		assert_no_error(writer__create(&trip.writer, trip.path, &trip.evlist,
					       &trip.features, (int)(seed % 2)));
		assert_no_error(destination__publish(&trip.writer.file, false));
		for (u64 left = 1 + roll(&trip, 6); left; left--) {
			write_batch(&trip);
			check_whole(&trip, true);
		}
		assert_no_error(writer__finish(&trip.writer));
		check_whole(&trip, false);
		check_cut_copies(&trip);
		end_trip(&trip);
	}
}

static void a_stream_is_whole(void **state)
{
	for (u64 seed = 0; seed < NR_RUNS; seed++) {
		autoclose int output = dup(STDOUT_FILENO);
		autoclose int file = -1;
		struct error *error;
		struct trip trip;

		begin_trip(&trip, seed);
		file = open(trip.path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
		dup2(file, STDOUT_FILENO);
		error = writer__create(&trip.writer, "-", &trip.evlist, &trip.features,
				       (int)(seed % 2));
		dup2(output, STDOUT_FILENO);
		assert_no_error(error);
		for (u64 left = 1 + roll(&trip, 6); left; left--)
			write_batch(&trip);
		assert_no_error(writer__finish(&trip.writer));
		check_whole(&trip, false);
		end_trip(&trip);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_whole_after_every_commit),
		cmocka_unit_test(a_stream_is_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
