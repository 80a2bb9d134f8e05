#pragma once

#include "base/strbuf.h"

/* Appends the readable form of a Rust or C++ name, or else the name as it is. */
void demangle_name(const char *name, bool with_parameters, struct strbuf *out);
