/* Saved counters in one form, whatever form and locale they were saved in. */
#pragma once

#include "analysis/regress/saved-stat.h"
#include "base/json.h"

void saved_stat__write_text(const struct saved_stat *stat, struct strbuf *out);
/* As an array called @key. */
void saved_stat__write_json(const struct saved_stat *stat, struct json *json, const char *key);
