/*
 * A function that can fail returns an error object, or NULL for success. The caller owns it: it
 * returns it, reports it or frees it.
 */
#pragma once

#include "base/compiler.h"

struct error {
	char *message;
	char *remedy; /* what the user can do about it, or NULL */
	int code;     /* the errno value behind it, or 0 */
};

#define ERROR_RESULT __attribute__((warn_unused_result, returns_nonnull))

struct error *error__new(const char *format, ...) __printf(1, 2) ERROR_RESULT;
/* Appends ": " and the text of the errno value. */
struct error *error__system(int code, const char *format, ...) __printf(2, 3) ERROR_RESULT;
/* Puts "CONTEXT: " before the message. NULL stays NULL. */
struct error *error__context(struct error *error, const char *format, ...) __printf(2, 3)
	__must_check;
struct error *error__remedy(struct error *error, const char *format, ...)
	__printf(2, 3) ERROR_RESULT;
void error__free(struct error *error);

/* Logs the error as one line, frees it and returns @status; or returns 0 for NULL. */
int error__report(struct error *error, int status);
/* Logs the error as a warning and frees it. NULL is allowed. */
void error__warn(struct error *error);

/* Returns the first error and frees the second, for cleanup that can fail too. */
struct error *error__first(struct error *first, struct error *second) __must_check;

#define TRY(call)                                \
	do {                                     \
		struct error *failure_ = (call); \
		if (unlikely(failure_))          \
			return failure_;         \
	} while (0)
