#include "capture/live-stream.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "base/thread.h"
#include "capture/priority.h"

/* One record stands for all that is dropped between two takes, at the place of the first. */
static void write_dropped(struct live_stream *stream, bool is_first)
{
	STRBUF(record);

	loss__add_record(&stream->dropped, stream->setup.tracker, &record);
	if (is_first) {
		stream->dropped_offset = stream->waiting.len;
		strbuf__extend(&stream->waiting, record.len);
	}
	memcpy(stream->waiting.data + stream->dropped_offset, record.data, record.len);
}

static void keep_what_fits(struct live_stream *stream, const struct strbuf *round)
{
	bool is_full = stream->waiting.len >= 2 * stream->setup.most_waiting_bytes;
	struct loss *dropped = &stream->dropped;

	records__for_each(record, round, 0) {
		bool is_sample = record->type == PERF_RECORD_SAMPLE, is_first = !dropped->is_ours;
		u64 time;

		if (!is_sample && !is_full) {
			strbuf__add(&stream->waiting, record, record->size);
		} else if (record->type != RECORD_FINISHED_ROUND) {
			time = evlist__time_of(stream->counters.evlist, record);
			*dropped =
				(struct loss){ .count = dropped->count + is_sample,
					       .since = is_first ? time : MIN(dropped->since, time),
					       .until = MAX(dropped->until, time),
					       .is_ours = true };
			if (is_first)
				write_dropped(stream, true);
		}
	}
	if (dropped->is_ours)
		write_dropped(stream, false);
}

static void hand_over(struct live_stream *stream, struct strbuf *round, bool is_last)
{
	pthread_mutex_lock(&stream->lock);
	if (is_last || stream->waiting.len < stream->setup.most_waiting_bytes)
		strbuf__move(&stream->waiting, round);
	else
		keep_what_fits(stream, round);
	stream->is_complete = is_last;
	pthread_mutex_unlock(&stream->lock);
	strbuf__clear(round);
	eventfd_write(stream->ready_fd, 1);
}

static void *keep_draining(void *context)
{
	struct live_stream *stream = context;
	bool is_last = false;
	STRBUF(round);

	stream->failure_to_start =
		priority__raise(&(struct schedule){ 0 }, stream->setup.realtime_priority);
	sem_post(&stream->started);
	while (!is_last) {
		poll(stream->watched.items, stream->watched.len, stream->setup.round_ms);
		is_last = stream->watched.items[0].revents ||
			  (!watch_list__forget_exited(&stream->watched, 1) &&
			   target__is_attached(stream->counters.target));
		rings__drain(&stream->rings, &round);
		record__add_empty(&round, RECORD_FINISHED_ROUND);
		/* A round is released by the next. */
		if (is_last)
			record__add_empty(&round, RECORD_FINISHED_ROUND);
		hand_over(stream, &round, is_last);
	}
	return NULL;
}

static void take(struct live_stream *stream)
{
	eventfd_t rounds;

	if (stream->unread.next)
		return;
	eventfd_read(stream->ready_fd, &rounds);
	strbuf__clear(&stream->taken);
	pthread_mutex_lock(&stream->lock);
	strbuf__move(&stream->taken, &stream->waiting);
	stream->dropped = (struct loss){ 0 };
	stream->has_ended = stream->is_complete;
	pthread_mutex_unlock(&stream->lock);
	stream->unread = buffer_source__over(&stream->taken);
}

const struct strbuf *live_stream__take_all(struct live_stream *stream)
{
	take(stream);
	stream->unread.next = NULL;
	return &stream->taken;
}

static bool next_record(struct record_source *source, struct record *record)
{
	struct live_stream *stream = container_of(source, struct live_stream, source);

	take(stream);
	if (buffer_source__next(&stream->unread.source, record))
		return true;
	stream->unread.next = NULL;
	return false;
}

struct error *live_stream__start(struct live_stream *stream, struct live_stream_setup setup)
{
	int code;

	stream->source.next = next_record;
	stream->setup = setup;
	stream->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	stream->stop_fd = eventfd(0, EFD_CLOEXEC);
	pthread_mutex_init(&stream->lock, NULL);
	if (stream->ready_fd < 0 || stream->stop_fd < 0 || sem_init(&stream->started, 0, 0))
		return error__system(errno, "cannot prepare to read the kernel's buffers");
	vec_push(&stream->watched, { .fd = stream->stop_fd, .events = POLLIN });
	counters__watch(&stream->counters, setup.tracker, &stream->watched);
	code = thread_start(&stream->thread, keep_draining, stream);
	if (code)
		return error__system(code, "cannot start a thread");
	stream->is_running = true;
	while (sem_wait(&stream->started) && errno == EINTR)
		continue;
	return steal(stream->failure_to_start);
}

void live_stream__stop(struct live_stream *stream)
{
	if (!stream->is_running)
		return;
	eventfd_write(stream->stop_fd, 1);
	pthread_join(stream->thread, NULL);
	stream->is_running = false;
}

void live_stream__close(struct live_stream *stream)
{
	live_stream__stop(stream);
	if (stream->source.next) {
		close_descriptor(&stream->ready_fd);
		close_descriptor(&stream->stop_fd);
	}
	rings__unmap(&stream->rings);
	counters__close(&stream->counters);
	vec_free(&stream->watched);
	strbuf__free(&stream->waiting);
	strbuf__free(&stream->taken);
}
