/* Counts as a table, CSV or JSON. Only the table follows the locale. */
#pragma once

#include "cmd/stat/rows.h"

/* It switches the process's locale meanwhile, so no other thread may be formatting numbers. */
void stat_view__print(const struct stat_view *view, struct strbuf *out);
