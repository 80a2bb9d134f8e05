/* The records of "stat record": which CPUs and threads were counted, and rounds of readings. */
#pragma once

#include "format/data/recording-kind.h"
#include "format/data/recording.h"

#define THREAD_NAME_SIZE 16

struct mapped_thread {
	int tid; /* -1 for all */
	char name[THREAD_NAME_SIZE + 1];
};

typedef VEC(struct mapped_thread) mapped_threads;

enum update_kind {
	UPDATE_UNIT,
	UPDATE_SCALE,
	UPDATE_NAME,
	UPDATE_CPUS,
	UPDATE_NOTE = 0x45544f4e, /* "NOTE" */
};

/* Upstream's numbers for ways to sum. Those after these changed their meaning in perf 6.5. */
enum stored_aggregation {
	STORED_PER_CPU,
	STORED_ALL,
	STORED_PER_SOCKET,
	STORED_PER_DIE,
};

struct count_config {
	u64 aggregation;
	u64 interval_ms;
	bool no_scale;
	bool knows_caches; /* it was written by perf 6.5 or later */
	u64 cache_level;
};

/* A counter's reading since counting began. */
struct stored_count {
	struct evsel *evsel;
	int cpu;    /* -1 for any */
	u32 thread; /* an index in the map of threads */
	u64 value, enabled, running;
};

/* What upstream has no record for. It travels as an update of an event, which upstream ignores. */
struct count_note {
	struct evsel *evsel;
	char *key, *value;
};

void count_records__add_maps(struct strbuf *out, const int_vec *cpus,
			     const mapped_threads *threads);
void count_records__add_config(struct strbuf *out, const struct count_config *config);
/* Its name, unit and scale, and the CPUs on which it counts unless @cpus is empty. */
void count_records__describe_event(struct strbuf *out, struct evsel *evsel, const int_vec *cpus);
void count_records__add_note(struct strbuf *out, const struct evsel *evsel, const char *key,
			     const char *format, ...) __printf(4, 5);
void count_records__add_count(struct strbuf *out, const struct stored_count *count);
void count_records__end_round(struct strbuf *out, u64 time_ns, bool is_total);

#define MOST_MAPPED_THREADS ((RECORD_MAX_SIZE - 16) / (8 + THREAD_NAME_SIZE))

/* Appends the CPUs of a map in any of its three forms. */
void cpu_map__read(struct cursor *body, int_vec *cpus);

struct reader;

/* Set @reader, and the rest to zeroes. The events get their units, scales and CPUs. */
struct count_reader {
	struct reader *reader;
	int_vec cpus;
	mapped_threads threads;
	struct count_config config;
	VEC(struct count_note) notes;

	VEC(struct stored_count) round; /* by event, thread and CPU */
	u64 time_ns;			/* of its end */
};

/* Clears @is_whole at the end, where the round has the counts that no time follows. */
struct error *count_reader__next_round(struct count_reader *counts, bool *is_whole) __must_check;
void count_reader__free(struct count_reader *counts);
