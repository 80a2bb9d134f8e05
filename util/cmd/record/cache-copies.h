/* Copies into the build-id cache, made on a thread of their own. */
#pragma once

#include <stdatomic.h>

#include "base/intern.h"
#include "base/pool.h"
#include "cmd/record/steward.h"

struct copy_job;

struct cache_copies {
	char *root;		 /* NULL to copy nothing */
	struct steward *steward; /* who has a say in what is copied, or NULL */
	struct pool *pool;
	atomic_uint nr_under_way;
	VEC(struct copy_job *) jobs;
	struct intern_table ids; /* that a copy was started for */
	struct error *failure;	 /* the first */
	bool has_grown;		 /* known after cache_copies__finish() */
};

void cache_copies__init(struct cache_copies *copies, bool use_cache, struct steward *steward);
/* Says that a file is needed. Returns whether the cache may hold it. */
bool cache_copies__need(struct cache_copies *copies, const char *path, const struct build_id *id,
			u64 bytes);
/* Copies a binary, unless the cache has as good a one. Takes ownership of @fd. */
void cache_copies__add_binary(struct cache_copies *copies, const char *path,
			      const struct build_id *id, int fd);
void cache_copies__add_kallsyms(struct cache_copies *copies, const char *name,
				const struct build_id *id);
/* Writes at once, unless the cache has it. */
void cache_copies__add_bytes(struct cache_copies *copies, const char *path,
			     const struct build_id *id, const char *kind, const void *bytes,
			     size_t size);
/* Waits for the copies, and warns if one failed. */
void cache_copies__finish(struct cache_copies *copies);
void cache_copies__free(struct cache_copies *copies);
