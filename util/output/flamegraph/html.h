/* The page of page/page.html, with its style, its script and its profile. */
#pragma once

#include "base/output.h"
#include "output/flamegraph/encode.h"

void flame_page__write(const struct flame_page *page, struct output *out);
