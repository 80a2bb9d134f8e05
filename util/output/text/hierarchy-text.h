/* The text of report --hierarchy: metrics at the left, each sort key indented below the last. */
#pragma once

#include "output/text/report-table.h"

void table_printer__print_hierarchy(struct table_printer *printer);
