/* Finds the known word nearest to a mistyped one. Offer each candidate, then ask for the error. */
#pragma once

#include "base/error.h"

struct suggestion {
	const char *typed;
	char best[128]; /* empty while nothing is near */
	size_t distance;
};

void suggestion__offer(struct suggestion *suggestion, const char *candidate);
/* "unknown KIND 'TYPED'", with the nearest word or else @fallback as its remedy. */
struct error *suggestion__error(const struct suggestion *suggestion, const char *kind,
				const char *fallback) ERROR_RESULT;
