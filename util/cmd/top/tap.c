#include "cmd/top/tap.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "base/thread.h"
#include "capture/priority.h"

#define ROUND_MS 40
/* Past this only samples are dropped; the records that give them meaning have as much again. */
#define MOST_WAITING_BYTES (64UL << 20)

static void add_what_fits(struct tap_delivery *waiting, const struct strbuf *round)
{
	const char *next = strbuf__str(round), *end = next + round->len;
	const struct record_header *record;

	if (waiting->records.len + round->len <= MOST_WAITING_BYTES) {
		strbuf__add(&waiting->records, round->data, round->len);
		return;
	}
	while ((record = record__next(&next, end))) {
		bool is_sample = record->type == PERF_RECORD_SAMPLE;

		if (waiting->records.len < MOST_WAITING_BYTES * (is_sample ? 1 : 2))
			strbuf__add(&waiting->records, record, record->size);
		else if (is_sample)
			waiting->dropped_samples++;
		else
			waiting->dropped_others = true;
	}
}

static void drain(struct tap *tap, struct strbuf *round, bool is_last)
{
	strbuf__clear(round);
	vec_for_each(ring, &tap->rings)
		ring__drain(ring, round);
	record__add_empty(round, RECORD_FINISHED_ROUND);
	/* A round is released by the next. */
	if (is_last)
		record__add_empty(round, RECORD_FINISHED_ROUND);
	pthread_mutex_lock(&tap->lock);
	add_what_fits(&tap->waiting, round);
	tap->waiting.ended = is_last;
	pthread_mutex_unlock(&tap->lock);
}

static void *keep_draining(void *context)
{
	struct tap *tap = context;
	bool ended = false;
	STRBUF(round);

	tap->failure_to_start =
		priority__raise(&(struct raised_priority){ 0 }, tap->options->realtime_priority);
	sem_post(&tap->started);
	while (!ended) {
		poll(tap->watched.items, tap->watched.len, ROUND_MS);
		if (tap->watched.items[0].revents)
			break;
		ended = !sampling__forget_exited(&tap->watched, 1) &&
			target__is_attached(&tap->options->target);
		drain(tap, &round, ended);
	}
	return NULL;
}

static struct error *start_thread(struct tap *tap)
{
	int code = thread_start(&tap->thread, keep_draining, tap);

	if (code)
		return error__system(code, "cannot start a thread");
	tap->is_running = true;
	while (sem_wait(&tap->started) && errno == EINTR)
		continue;
	return steal(tap->failure_to_start);
}

struct error *tap__open(struct tap *tap, struct record_options *options)
{
	*tap = (struct tap){ .options = options,
			     .stop_fd = eventfd(0, EFD_CLOEXEC),
			     .lock = PTHREAD_MUTEX_INITIALIZER };
	if (tap->stop_fd < 0 || sem_init(&tap->started, 0, 0))
		return error__system(errno, "cannot prepare to read samples");
	TRY(sampling__open(options, 0, &tap->counters, &tap->rings, &(struct buffer_plan){ 0 }));
	vec_push(&tap->watched, { .fd = tap->stop_fd, .events = POLLIN });
	sampling__watch(options, &tap->counters, &tap->watched);
	TRY(start_thread(tap));
	TRY(counters__enable_event(&tap->counters, options->tracker, true));
	return counters__enable(&tap->counters, true);
}

void tap__take(struct tap *tap, struct tap_delivery *delivery)
{
	struct strbuf spare = delivery->records;

	strbuf__clear(&spare);
	pthread_mutex_lock(&tap->lock);
	*delivery = tap->waiting;
	tap->waiting = (struct tap_delivery){ .records = spare, .ended = delivery->ended };
	pthread_mutex_unlock(&tap->lock);
}

void tap__close(struct tap *tap)
{
	if (!tap->options)
		return;
	if (tap->is_running) {
		eventfd_write(tap->stop_fd, 1);
		pthread_join(tap->thread, NULL);
	}
	close_descriptor(&tap->stop_fd);
	rings__unmap(&tap->rings);
	counters__close(&tap->counters);
	vec_free(&tap->watched);
	strbuf__free(&tap->waiting.records);
	tap->options = NULL;
}
