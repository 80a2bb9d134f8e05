/* POST requests to one address, through libcurl, over a connection that is kept. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"

struct http_settings {
	const char *url;     /* as it was typed */
	const char *path;    /* is added to that, unless it ends so */
	const char *ca_file; /* or NULL */
	const char *user_agent;
	u64 timeout_ns;
	const atomic_bool *is_interrupted;
};

struct http_answer {
	int status;	     /* 0 if none came, and then @body says why */
	bool is_untrusted;   /* none came, because of a certificate */
	char media_type[64]; /* in lower case, without parameters */
	u64 retry_after_ns;
	struct strbuf body; /* its start, if it is long */
};

struct http;

/* Checks the address, which no error repeats. Close it even if this fails. */
struct error *http__open(struct http **http, const struct http_settings *settings) __must_check;
/* Whether what is sent crosses a network without encryption. */
bool http__is_exposed(const struct http *http);
/* @answer is all zeroes, and its body is to be freed. No redirect is followed. */
void http__post(struct http *http, const str_vec *headers, const struct strbuf *body,
		struct http_answer *answer);
void http__close(struct http *http);
