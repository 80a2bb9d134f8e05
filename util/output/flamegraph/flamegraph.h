/* From recordings to a flame graph in one file. */
#pragma once

#include "base/output.h"
#include "output/flamegraph/request.h"

struct error *flamegraph__write(const struct flame_request *request, struct output *out)
	__must_check;
