/* Sends recordings to a profile store. Documentation/push.md says what is sent, and how. */
#pragma once

#include "model/session/session-options.h"
#include "output/push/result.h"

/* All zeroes is the default, which sends nothing. */
struct push_options {
	const char *url; /* or NULL */
	const char *format;
	str_vec labels; /* KEY=VALUE */
	const char *headers_file, *ca_file;
	const char *timeout;
	bool with_lines;
};

// clang-format off
#define OPTIONS_PUSH(o) \
	OPT_STRING(0, "push", &(o)->url, "url", "send profiles to the store at this address"), \
	OPT_STRING(0, "push-format", &(o)->format, "pprof|otlp", "for Pyroscope (the default), or as OpenTelemetry profiles"), \
	OPT_CALLBACK(0, "label", &(o)->labels, "key=value", "a label for all that is pushed; repeat it for more", option_path), \
	OPT_STRING(0, "push-headers", &(o)->headers_file, "file", "HTTP headers to send, such as a token, one a line"), \
	OPT_STRING(0, "push-ca", &(o)->ca_file, "file", "trust these certificates in place of the system's"), \
	OPT_STRING(0, "push-timeout", &(o)->timeout, "seconds", "how long to wait for the store's answer (default: 10)"), \
	OPT_FLAG(0, "push-lines", &(o)->with_lines, "also send source lines and inlined functions, at a cost")
// clang-format on

void push_options__free(struct push_options *options);

/* One thread at a time may use it. It keeps its connection, and the symbols that it has loaded. */
struct pusher;

/*
 * Checks the options, loads libcurl and reads the secrets, and contacts nobody. Without --push,
 * @pusher is NULL and the other options are errors. @options must outlive it.
 *
 * The variables that hold secrets leave the environment, with or without --push, so that no command
 * inherits them. Call it before any thread or command is started.
 */
struct error *pusher__open(struct pusher **pusher, const struct push_options *options) __must_check;
/* NULL is allowed. */
void pusher__close(struct pusher *pusher);

/*
 * Reads one recording on the calling thread and makes one attempt to send it, which waits for the
 * store at most three times the timeout. @session may be all zeroes but for where binaries are
 * found.
 *
 * A recording can take several requests. @progress is 0 at first, and marks those that are settled.
 * After PUSH_LATER, keep it with the recording and pass it again, so that nothing is sent twice.
 */
struct push_result pusher__push(struct pusher *pusher, const struct session_options *session,
				const char *path, u32 *progress);
/* For a command that someone waits for: reads on all cores, and tries a few times. */
struct push_result pusher__deliver(struct pusher *pusher, const struct session_options *session,
				   const char *path);
/* From any thread: this push and all later ones end in PUSH_LATER within a second. */
void pusher__interrupt(struct pusher *pusher);
