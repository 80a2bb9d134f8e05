/* Source code, with numbers on the lines that can take a probe. */
#pragma once

#include "cmd/probe/image.h"

/* @typed is FUNCTION[@FILE] or FILE, and then :FIRST, :FIRST-LAST, :FIRST+COUNT or nothing. */
struct error *list_source(struct probe_image *image, const char *typed, const char *source_folder,
			  struct strbuf *out) __must_check;
