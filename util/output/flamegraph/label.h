/* Names as they appear in frames. */
#pragma once

#include "base/strbuf.h"

/* To be freed. The short name, in which a JIT function's script also loses its folders. */
char *flame_label(const char *name, bool is_jit);
/* Appends the text so that it is plain text in HTML and XML, also inside an attribute. */
void markup_add_text(struct strbuf *out, const char *text);
