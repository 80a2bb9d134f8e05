/* How much the build-id cache at @root holds, and making it smaller on request. */
#pragma once

#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/cache-limits.h"

struct cache_usage {
	size_t entries;
	u64 bytes; /* the files' sizes, of which reflinks and hard links take up less */
};

struct error *cache_space__measure(const char *root, struct cache_usage *usage) __must_check;
/* "12.3 MiB in 4 entries", to be freed. */
char *cache_usage__text(struct cache_usage usage);
/* Says that the cache is large, the first time that it is. */
void cache_space__note_if_large(const char *root);

struct pruning {
	struct cache_limits limits;
	bool dry_run;
	/* The results. */
	cache_entries entries; /* that were removed, the longest unused first */
	struct cache_usage removed, left;
};

struct error *cache_space__prune(const char *root, struct pruning *pruning) __must_check;
