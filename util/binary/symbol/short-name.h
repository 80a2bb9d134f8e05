#pragma once

#include "base/strbuf.h"

/*
 * Appends a C++ or Rust name without its template arguments, parameters, trait and hash:
 * "std::vector<int, std::allocator<int> >::at(unsigned long)" becomes "std::vector<>::at". Names of
 * other languages stay as they are.
 */
void short_name__add(struct strbuf *out, const char *name);
