#include "output/push/push.h"

#include <strings.h>

#include "analysis/named/read.h"
#include "base/clock.h"
#include "base/number.h"
#include "binary/symbol/kept-symbols.h"
#include "output/export/formats.h"
#include "output/push/verdict.h"

#define USUAL_TIMEOUT (10 * NSEC_PER_SEC)
#define LONGEST_TIMEOUT (3600 * NSEC_PER_SEC)

/* Of pusher__deliver(). */
#define MOST_TRIES 4
#define FIRST_PAUSE (200 * NSEC_PER_MSEC)
#define LONGEST_PAUSE (60 * NSEC_PER_SEC)

/*
 * Progress is a run of series above a request of that run. Runs do not depend on symbols, so it
 * holds even if a binary has gone between two attempts.
 */
#define REQUEST_BITS 12
#define SOME_WAS_REFUSED (1U << 31)

struct pusher {
	const struct push_options *options;
	const struct push_protocol *protocol;
	struct given_labels labels;
	struct secrets secrets;
	struct http *http;
	u64 timeout_ns;
	struct kept_symbols symbols;
	atomic_bool is_interrupted;
	bool is_shut_out; /* the last request was lost to a wrong login or address */
	struct push_result last_success;
};

void push_options__free(struct push_options *options)
{
	str_vec__free(&options->labels);
}

static struct error *check_without_push(const struct push_options *options)
{
	const char *given = options->format	  ? "--push-format" :
			    options->labels.len	  ? "--label" :
			    options->headers_file ? "--push-headers" :
			    options->ca_file	  ? "--push-ca" :
			    options->timeout	  ? "--push-timeout" :
			    options->with_lines	  ? "--push-lines" :
						    NULL;

	return given ? error__new("%s needs --push", given) : NULL;
}

static struct error *prepare(struct pusher *pusher)
{
	const struct push_options *options = pusher->options;
	const struct push_protocol *protocol = &protocol_pyroscope;

	if (options->format && strcasecmp(options->format, protocol_otlp.name) == 0)
		protocol = &protocol_otlp;
	else if (options->format && strcasecmp(options->format, protocol->name) != 0)
		return error__remedy(error__new("there is no --push-format '%s'", options->format),
				     "choose pprof or otlp");
	pusher->protocol = protocol;
	pusher->timeout_ns = USUAL_TIMEOUT;
	if (options->timeout && (!parse_seconds(options->timeout, &pusher->timeout_ns) ||
				 !pusher->timeout_ns || pusher->timeout_ns > LONGEST_TIMEOUT))
		return error__new(
			"--push-timeout takes a number of seconds, above 0 and up to 3600");
	vec_for_each(label, &options->labels)
		TRY(error__context(
			given_labels__add(&pusher->labels, *label, protocol->has_dotted_keys),
			"--label"));
	TRY(secrets__read(&pusher->secrets, options->headers_file));
	TRY(http__open(&pusher->http,
		       &(struct http_settings){ .url = options->url,
						.path = protocol->path,
						.ca_file = options->ca_file,
						.user_agent = protocol->user_agent,
						.timeout_ns = pusher->timeout_ns,
						.is_interrupted = &pusher->is_interrupted }));
	if (http__is_exposed(pusher->http) && secrets__have(&pusher->secrets, "Authorization"))
		log_warning("the token will cross the network unencrypted; use https://");
	return NULL;
}

struct error *pusher__open(struct pusher **opened, const struct push_options *options)
{
	struct pusher *pusher = xcalloc(1, sizeof(*pusher));
	struct error *error;

	pusher->options = options;
	secrets__take_environment(&pusher->secrets);
	error = options->url ? prepare(pusher) : check_without_push(options);
	*opened = options->url && !error ? pusher : NULL;
	if (!*opened)
		pusher__close(pusher);
	return error;
}

void pusher__close(struct pusher *pusher)
{
	if (!pusher)
		return;
	http__close(pusher->http);
	kept_symbols__free(&pusher->symbols);
	secrets__free(&pusher->secrets);
	given_labels__free(&pusher->labels);
	free(pusher);
}

void pusher__interrupt(struct pusher *pusher)
{
	pusher->is_interrupted = true;
}

static struct error *read_series(struct pusher *pusher, const struct session_options *given,
				 const char *path, bool is_in_background, struct series_set *set)
{
	struct session_options session = *given;
	const struct named_request request = { .session = &session,
					       .with_lines = pusher->options->with_lines,
					       .with_inlines = pusher->options->with_lines,
					       .with_cgroups = true,
					       .without_advice = is_in_background,
					       .counts_objects = true };
	u32 event = EVERY_EVENT;
	struct error *error;

	session.store = kept_symbols__store(&pusher->symbols,
					    is_in_background ? 0 : pool__default_workers());
	session.takes_runtimes = session.adds_up_kinds = true;
	session.symbols.full_source_paths = true;
	/* A download has no bound on its time or its size. */
	session.symbols.no_debuginfod |= is_in_background;
	if (!request.with_lines && session.inline_frames == TRISTATE_UNSET)
		session.inline_frames = TRISTATE_NO;
	error = named_profile__read(&set->profile, &request, path);
	vec_for_each(binary, &set->profile.binaries)
		kept_symbols__note_use(&pusher->symbols, &binary->build_id);
	kept_symbols__end_recording(&pusher->symbols);
	if (error || !set->profile.samples.len)
		return error;
	if (session.chosen_event)
		TRY(named_profile__find_event(&set->profile, session.chosen_event, &event));
	series_set__make(set, &pusher->labels, event);
	return NULL;
}

static struct push_result post(struct pusher *pusher, const struct strbuf *body)
{
	const struct push_protocol *protocol = pusher->protocol;
	__cleanup(str_vec__free) str_vec headers = { 0 };
	struct http_answer answer = { 0 };
	struct push_result result;

	vec_push(&headers, xasprintf("Content-Type: %s", protocol->media_type));
	vec_push(&headers, xstrdup(protocol->header));
	vec_for_each(header, &pusher->secrets.headers)
		vec_push(&headers, xstrdup(*header));
	http__post(pusher->http, &headers, body, &answer);
	result = judge_answer(protocol, &pusher->secrets, &answer);
	if (result.outcome != PUSH_LATER)
		pusher->is_shut_out = status_is_of_settings(answer.status);
	strbuf__free(&answer.body);
	return result;
}

/* Where a refused request may not be repeated, an empty one finds out if the next would be lost. */
static struct push_result knock(struct pusher *pusher)
{
	struct push_result result;
	STRBUF(body);

	add_gzipped(&body, &(struct strbuf){ 0 });
	result = post(pusher, &body);
	if (result.outcome == PUSH_REFUSED && pusher->is_shut_out) {
		result.outcome = PUSH_LATER;
		result.needs_mending = true;
	}
	return result;
}

/* @deadline is for the start of a request. The first of an attempt sets it. */
static struct push_result send_request(struct pusher *pusher, const struct strbuf *body,
				       u64 *deadline)
{
	struct push_result result;

	if (pusher->is_interrupted || (*deadline && monotonic_ns() > *deadline))
		return (struct push_result){ .outcome = PUSH_LATER,
					     .reason =
						     "the store has not taken all of it in time" };
	*deadline = *deadline ?: monotonic_ns() + pusher->timeout_ns;
	if (pusher->is_shut_out) {
		result = knock(pusher);
		if (result.outcome == PUSH_LATER)
			return result;
	}
	result = post(pusher, body);
	if (result.outcome != PUSH_SENT)
		return result;
	if (*result.reason && !str_equal(result.reason, pusher->last_success.reason))
		log_warning("the store says: %s", result.reason);
	pusher->last_success = result;
	return (struct push_result){ .outcome = PUSH_SENT };
}

static const struct series *end_of_run(const struct pusher *pusher, const struct series_set *set,
				       const struct series *first)
{
	const struct series *end = first;

	while (end < set->list.items + set->list.len &&
	       (pusher->protocol->mixes_series ||
		(end->event == first->event &&
		 end->labels[OWN_SERVICE] == first->labels[OWN_SERVICE])))
		end++;
	return end;
}

struct attempt {
	u32 progress;
	u64 deadline;
	struct push_result refusal, result;
};

/* Returns false if the rest must wait. A refusal concerns only its own request. */
static bool send_run(struct pusher *pusher, struct series_run *run, u32 number,
		     struct attempt *attempt)
{
	for (; run->series < run->end; run->nr_requests++) {
		u32 place = number << REQUEST_BITS | run->nr_requests;
		STRBUF(body);

		if (run->nr_requests >> REQUEST_BITS || number >> (30 - REQUEST_BITS)) {
			attempt->refusal = (struct push_result){
				.outcome = PUSH_REFUSED,
				.reason = "the rest of it is too large to send"
			};
			break;
		}
		pusher->protocol->encode(run, &body);
		if (place < attempt->progress)
			continue;
		attempt->result = send_request(pusher, &body, &attempt->deadline);
		if (attempt->result.outcome == PUSH_LATER)
			return false;
		if (attempt->result.outcome == PUSH_REFUSED && !attempt->refusal.outcome)
			attempt->refusal = attempt->result;
		attempt->progress = place + 1;
	}
	return true;
}

static struct push_result result_of_error(enum push_outcome outcome, struct error *error)
{
	struct push_result result = { .outcome = outcome, .needs_mending = outcome == PUSH_LATER };

	push_result__set_reason(&result, "%s%s%s", error->message, error->remedy ? "; " : "",
				error->remedy ?: "");
	error__free(error);
	return result;
}

static struct push_result send_set(struct pusher *pusher, const struct series_set *set,
				   u32 *progress)
{
	struct attempt attempt = { .progress = *progress & ~SOME_WAS_REFUSED };
	const struct series *next = set->list.items;
	bool goes_on = true;

	if (!set->list.len)
		return (struct push_result){ .outcome = PUSH_EMPTY };
	for (u32 number = 0; goes_on && next < set->list.items + set->list.len; number++) {
		struct series_run run = { set, next, end_of_run(pusher, set, next), 0, 0 };

		if (number >= attempt.progress >> REQUEST_BITS)
			goes_on = send_run(pusher, &run, number, &attempt);
		next = run.end;
	}
	*progress = attempt.progress |
		    (attempt.refusal.outcome ? SOME_WAS_REFUSED : *progress & SOME_WAS_REFUSED);
	if (!goes_on) {
		if (attempt.refusal.outcome)
			log_warning("a part of %s is refused: %s",
				    set->profile.recordings.items->name, attempt.refusal.reason);
		return attempt.result;
	}
	if (attempt.refusal.outcome)
		return attempt.refusal;
	if (*progress & SOME_WAS_REFUSED)
		return (struct push_result){ .outcome = PUSH_REFUSED,
					     .reason = "the store refused a part of it earlier" };
	return (struct push_result){ .outcome = PUSH_SENT };
}

/* A token is renewed in its file. A pipe can be read only once. */
static struct error *renew_secrets(struct pusher *pusher)
{
	const char *file = pusher->options->headers_file;
	struct stat status;

	if (!file || (stat(file, &status) == 0 && !S_ISREG(status.st_mode)))
		return NULL;
	return secrets__read(&pusher->secrets, file);
}

struct push_result pusher__push(struct pusher *pusher, const struct session_options *session,
				const char *path, u32 *progress)
{
	__cleanup(series_set__free) struct series_set set = { 0 };
	struct error *error = renew_secrets(pusher);

	if (error)
		return result_of_error(PUSH_LATER, error);
	error = read_series(pusher, session, path, true, &set);
	return error ? result_of_error(PUSH_REFUSED, error) : send_set(pusher, &set, progress);
}

/* The jitter keeps many jobs that failed together from coming back together. */
static void pause_before_try(u32 tries, u64 least)
{
	u64 pause = FIRST_PAUSE << (tries - 1);

	pause = MAX(least, pause + monotonic_ns() % pause);
	nanosleep(
		&(struct timespec){ (time_t)(pause / NSEC_PER_SEC), (long)(pause % NSEC_PER_SEC) },
		NULL);
}

struct push_result pusher__deliver(struct pusher *pusher, const struct session_options *session,
				   const char *path)
{
	__cleanup(series_set__free) struct series_set set = { 0 };
	struct error *error = read_series(pusher, session, path, false, &set);
	u32 progress = 0, tries = 0;

	if (error)
		return result_of_error(PUSH_REFUSED, error);
	for (;;) {
		u32 before = progress;
		struct push_result result = send_set(pusher, &set, &progress);

		tries = progress == before ? tries + 1 : 1;
		if (result.outcome != PUSH_LATER || result.needs_mending || tries == MOST_TRIES ||
		    result.retry_after_ns > LONGEST_PAUSE)
			return result;
		log_debug("trying again: %s", result.reason);
		pause_before_try(tries, result.retry_after_ns);
	}
}
