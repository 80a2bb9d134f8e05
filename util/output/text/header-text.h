/* The text of --header and --header-only. */
#pragma once

#include "format/data/reader.h"

/* With @in_full, as for -I, topology and caches are listed too. */
void header_text__print(struct strbuf *out, const struct reader *reader, bool in_full);
