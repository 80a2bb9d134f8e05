#pragma once

#include "format/data/features.h"

/* Describes this machine and this command line, as a recording's header does. */
void features__describe_host(struct feature_set *features);
/* Which node has each physical address. A large machine has thousands of blocks to list. */
void features__describe_memory_blocks(struct feature_set *features);
/* Its CPUs' places, nodes, PMUs and caches. */
void features__describe_topology(struct feature_set *features);
