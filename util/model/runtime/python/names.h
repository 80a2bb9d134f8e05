/* What views call a Python function. */
#pragma once

#include "base/strbuf.h"
#include "model/runtime/python/walk.h"

/* Appends a Python string's characters as UTF-8. */
void python_string__add(struct python_string string, const void *characters, struct strbuf *out);
/*
 * "json.decoder.JSONDecoder.decode" in a library, and "app.py:main" in the program's own files. To
 * be freed.
 */
char *python_function_name(const char *name, const char *path);
