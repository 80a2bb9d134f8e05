/*
 * The binaries that a recording names: lists their build ids for its header, and copies each into
 * the build-id cache. A file is opened when it is first seen mapped, and copied on a thread of its
 * own.
 */
#pragma once

#include "base/intern.h"
#include "base/pool.h"
#include "data/features.h"

struct copy_job;

struct binaries {
	struct feature_set *features;
	char *cache_root;	  /* NULL to copy nothing */
	struct intern_table seen; /* paths with their build id or inode */
	VEC(struct build_id) ids; /* in step with seen */
	struct intern_table listed;
	struct pool *pool;
	VEC(struct copy_job *) jobs;
};

void binaries__init(struct binaries *binaries, struct feature_set *features, bool use_cache);
/* Takes note of mapped code, and fills in its build id if the record lacks one that can be found.
 */
void binaries__note(struct binaries *binaries, u8 cpumode, struct mmap_record *mmap);
/* Waits for the copies, and warns if one failed. */
void binaries__finish(struct binaries *binaries);
void binaries__free(struct binaries *binaries);
