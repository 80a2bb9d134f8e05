/* V8's names for the code of JavaScript functions, such as "JS:*parse /app/main.js:12:15". */
#pragma once

#include "base/strbuf.h"

/*
 * Appends the name that all tiers of the function share, "JS:parse /app/main.js:12:15". Returns
 * false, and appends nothing, if it is not such a name.
 */
bool v8_name__add_without_tier(const char *name, struct strbuf *out);
/* The path of its script, to be freed; or NULL. */
char *v8_name__script(const char *name);
/* Without what an edit or another checkout changes; to be freed. NULL if it is not such a name. */
char *v8_name__stable(const char *name);
