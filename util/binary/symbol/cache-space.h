/* How much the build-id cache at @root holds, and making it smaller on request. */
#pragma once

#include "binary/symbol/buildid-cache.h"

struct cache_usage {
	size_t entries;
	u64 bytes; /* the files' sizes, of which reflinks and hard links take up less */
};

struct error *cache_space__measure(const char *root, struct cache_usage *usage) __must_check;
/* 0 if there is none. */
u64 cache_space__of_entry(const char *root, const struct build_id *id);
/* "12.3 MiB in 4 entries", to be freed. */
char *cache_usage__text(struct cache_usage usage);
/* Says that the cache is large, the first time that it is. */
void cache_space__note_if_large(const char *root);

/* The argument of buildid-cache --prune: an age, a size, or both. */
struct cache_limits {
	bool has_age, has_size;
	u64 seconds, bytes;
};

/* Adds to a struct cache_limits. What could be misread is refused: files are deleted by it. */
struct error *option_cache_limits(void *limits, const char *argument);

struct pruning {
	struct cache_limits limits;
	bool dry_run;
	/* The results. */
	cache_entries entries; /* that were removed, the longest unused first */
	struct cache_usage removed, left;
};

struct error *cache_space__prune(const char *root, struct pruning *pruning) __must_check;
