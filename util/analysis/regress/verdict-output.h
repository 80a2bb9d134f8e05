/* A verdict for a person, a pull request or a program. The content is the same. */
#pragma once

#include "analysis/regress/verdict.h"
#include "base/strbuf.h"

#define SINGLE_RUN_LABEL "sampling noise only"

void verdict__write_page(const struct verdict *verdict, bool markdown, struct strbuf *out);
void verdict__write_json(const struct verdict *verdict, struct strbuf *out);
