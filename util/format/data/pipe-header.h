/* The start of a recording in pipe mode, where records take the place of the header's sections. */
#pragma once

#include "base/error.h"
#include "format/data/features.h"

struct error *pipe_header__format(const struct evlist *evlist, const struct feature_set *features,
				  struct strbuf *out) __must_check;
