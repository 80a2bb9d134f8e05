/* The output of "perf stat", read back: text, CSV or JSON, from any locale, amid other output. */
#pragma once

#include "analysis/regress/saved-counter.h"
#include "base/json.h"

/* @mark is MARKS_BOTH to find it from the file. Free @stat even if this fails. */
struct error *saved_stat__read(struct saved_stat *stat, const char *path, enum decimal_marks mark)
	__must_check;
void saved_stat__write_text(const struct saved_stat *stat, struct strbuf *out);
/* As the member "counters". */
void saved_stat__write_json(const struct saved_stat *stat, struct json *json);
void saved_stat__free(struct saved_stat *stat);

/* An option callback for "." or ",", whose target is an enum decimal_marks. */
struct error *option_decimal_mark(void *mark, const char *argument);
