/* What differs between the protocols. Documentation/push.md gives their sources and limits. */
#pragma once

#include "output/push/http.h"
#include "output/push/series.h"

/* Pyroscope never lets in more than 2 MiB at once, before compression, or a longer profile. */
#define FULL_REQUEST_BYTES (1UL << 20)
#define FULL_REQUEST_ROWS 16000

/* Series that may share a request, and how far they are encoded. */
struct series_run {
	const struct series_set *set;
	const struct series *series, *end;
	size_t row;
	u32 nr_requests; /* so far */
};

/* Returns the next row of the run's current series, which the run leaves after its last. */
static inline const struct series_row *series_run__take(struct series_run *run)
{
	const struct series_row *row = &run->series->rows.items[run->row++];

	if (run->row == run->series->rows.len) {
		run->series++;
		run->row = 0;
	}
	return row;
}

/* A store can take two profiles with the same labels and time for copies of one. */
static inline u64 series_run__time(const struct series_run *run)
{
	return run->set->time + run->nr_requests * NSEC_PER_MSEC;
}

/* What an answer's body says. */
struct store_remark {
	char *text;	 /* as the store wrote it, or NULL */
	u64 nr_rejected; /* profiles of a request that succeeded */
};

struct push_protocol {
	const char *name; /* for --push-format */
	const char *path, *media_type, *user_agent;
	const char *header; /* that every request has */
	bool has_dotted_keys;
	bool mixes_series;	/* a request can hold several services and events */
	bool retries_only_busy; /* it forbids repeating a request after any other error */
	/* Takes at least one row of the run. */
	void (*encode)(struct series_run *run, struct strbuf *body);
	struct store_remark (*read_remark)(const struct http_answer *answer);
};

extern const struct push_protocol protocol_pyroscope, protocol_otlp;

/* Appends @plain as a gzip file. */
void add_gzipped(struct strbuf *out, const struct strbuf *plain);
