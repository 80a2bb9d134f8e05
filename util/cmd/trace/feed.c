#include "cmd/trace/feed.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "base/thread.h"
#include "cmd/trace/event-time.h"

#define ROUND_MS 20
#define MOST_WAITING_BYTES (128UL << 20)
/* More than a LOST record and any record that the pairing of calls depends on. */
#define FULL_RING_SLACK 256

static void add_marker(struct feed *feed, enum feed_record type, u64 time)
{
	size_t start = record__begin(&feed->waiting, type, 0);

	sample_layout__add_trailer(feed->layout, &(struct sample){ .time = time }, &feed->waiting);
	record__end(&feed->waiting, start);
}

static void drain(struct feed *feed, struct ring *ring)
{
	u64 began = event_time_now();
	struct drained drained;

	ring->largest_record = FULL_RING_SLACK;
	drained = ring__drain(ring, &feed->waiting);
	if (!drained.has_gap)
		return;
	began = drained.last_time ? drained.last_time : began;
	add_marker(feed, RECORD_GAP_BEGIN, began);
	add_marker(feed, RECORD_GAP_END, MAX(event_time_now(), began));
}

static void *keep_draining(void *context)
{
	struct feed *feed = context;
	bool is_last = false;

	while (!is_last) {
		poll(feed->watched.items, feed->watched.len, ROUND_MS);
		is_last = feed->watched.items[0].revents;
		pthread_mutex_lock(&feed->lock);
		feed->tasks_are_gone =
			!sampling__forget_exited(&feed->watched, 1) && feed->ends_with_tasks;
		if (is_last || feed->waiting.len < MOST_WAITING_BYTES) {
			vec_for_each(ring, feed->rings)
				drain(feed, ring);
			record__add_empty(&feed->waiting, RECORD_FINISHED_ROUND);
		}
		pthread_mutex_unlock(&feed->lock);
		eventfd_write(feed->ready_fd, 1);
	}
	return NULL;
}

struct error *feed__start(struct feed *feed, const struct counters *counters, ring_list *rings)
{
	const struct evsel *first = evlist__at(counters->evlist, 0);
	int code;

	*feed = (struct feed){ .ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
			       .stop_fd = eventfd(0, EFD_CLOEXEC),
			       .layout = &first->layout,
			       .ends_with_tasks = target__is_attached(counters->target),
			       .rings = rings,
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	if (feed->ready_fd < 0 || feed->stop_fd < 0)
		return error__system(errno, "cannot prepare to read the trace");
	vec_push(&feed->watched, { .fd = feed->stop_fd, .events = POLLIN });
	for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
		if (counters__of(counters, first)[slot] >= 0)
			vec_push(&feed->watched,
				 { counters__of(counters, first)[slot], POLLIN, 0 });
	}
	code = thread_start(&feed->thread, keep_draining, feed);
	feed->is_running = !code;
	return code ? error__system(code, "cannot start a thread") : NULL;
}

bool feed__take(struct feed *feed, struct strbuf *records)
{
	struct strbuf spare = *records;
	eventfd_t rounds;
	bool goes_on;

	eventfd_read(feed->ready_fd, &rounds);
	strbuf__clear(&spare);
	pthread_mutex_lock(&feed->lock);
	*records = feed->waiting;
	feed->waiting = spare;
	goes_on = !feed->tasks_are_gone;
	pthread_mutex_unlock(&feed->lock);
	return goes_on;
}

void feed__stop(struct feed *feed)
{
	if (!feed->is_running)
		return;
	eventfd_write(feed->stop_fd, 1);
	pthread_join(feed->thread, NULL);
	feed->is_running = false;
}

void feed__free(struct feed *feed)
{
	if (!feed->rings)
		return;
	feed__stop(feed);
	close_descriptor(&feed->ready_fd);
	close_descriptor(&feed->stop_fd);
	vec_free(&feed->watched);
	strbuf__free(&feed->waiting);
}
