/*
 * Ids for files that have no build id: binaries linked without one, and the files of JITs. A
 * recording lists them among its build ids, and the cache keeps the files under them.
 */
#pragma once

#include "base/build-id.h"

#define FILE_ID_SIZE 16

/* A hash of the contents; of a very large file, of its size and both its ends. */
struct build_id file_id__of(const void *bytes, size_t size);
/* Listed for a file that the recorder knows it has not seen as it was. No file has this id. */
struct build_id file_id__lost(void);
bool file_id__is_lost(const struct build_id *id);

/*
 * The name that a mapped file is listed under, to be freed. It is not the path alone: several files
 * can have one path, and other tools would refuse a binary that lacks the id listed for it.
 */
char *file_id__listed_name(const char *path, u64 inode, u64 generation);
/*
 * Likewise for a file that shares its build id with another that has other symbols. GNU ld leaves
 * those out of the id, so programs that differ only in their functions' names have one.
 */
char *file_id__twin_name(const char *path, const struct build_id *build_id);
bool file_id__is_listed_name(const char *name);
