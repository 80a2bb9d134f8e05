/* cmocka, and assertions on error objects. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

static inline void assert_no_error(const struct error *error)
{
	if (error)
		fail_msg("unexpected error: %s", error->message);
}

/* Frees the error. */
static inline void assert_error_says(struct error *error, const char *text)
{
	assert_non_null(error);
	if (!strstr(error->message, text) && !(error->remedy && strstr(error->remedy, text)))
		fail_msg("'%s' is not in: %s", text, error->message);
	error__free(error);
}
