#pragma once

/* Upstream's release, which we follow in behaviour and format, and clients parse; then ours. */
#define FULL_VERSION "6.1.0-fast-" PERF_VERSION
