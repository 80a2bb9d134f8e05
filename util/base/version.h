#pragma once

/* The release of upstream whose behaviour and file format we follow, then ours. Clients parse the
 * start. */
#define FULL_VERSION "6.1.0-fast-" PERF_VERSION
