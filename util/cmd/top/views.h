/* The two ways to watch a live profile. Each returns when the user leaves. */
#pragma once

#include "cmd/top/live.h"

struct error *top__browse(struct live *live) __must_check;
/* Also ends with its targets, its reader or its iterations; or by a signal, which it passes on. */
struct error *top__print(struct live *live, int *stop_signal) __must_check;
