/* The regular expressions that choose functions by name. */
#pragma once

#include <regex.h>

#include "base/error.h"

/* An option callback whose target is a regex_t *, which starts as NULL. */
struct error *option_regex(void *regex, const char *pattern);
/* Leaves it NULL, which it may be already. */
void regex__free(regex_t **regex);
