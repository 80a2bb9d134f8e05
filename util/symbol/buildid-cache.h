/*
 * The build-id cache, in upstream's layout: ROOT/PATH/ID/KIND holds a copy, and ROOT/.build-id/ID
 * (split after two digits) links to its folder. Entries appear whole or not at all.
 */
#pragma once

#include "base/build-id.h"
#include "base/error.h"

#define CACHE_ELF "elf"
#define CACHE_DEBUG "debug"
#define CACHE_VDSO "vdso"
#define CACHE_KALLSYMS "kallsyms"

/* $PERF_BUILDID_DIR or ~/.debug, to be freed; NULL if there is neither. */
char *buildid_cache__default_root(void);
/* Where a file of this kind would be. To be freed. */
char *buildid_cache__path(const char *root, const struct build_id *id, const char *kind);
/* Whether it holds a copy of its own. A hard link, as upstream makes, changes with its original. */
bool buildid_cache__has(const char *root, const struct build_id *id, const char *kind);

/* Copies the ELF file that is open as @fd. Fails if the copy does not have this build id. */
struct error *buildid_cache__add_elf(const char *root, const char *path, const struct build_id *id,
				     const char *kind, int fd) __must_check;
struct error *buildid_cache__add_bytes(const char *root, const char *path,
				       const struct build_id *id, const char *kind,
				       const void *bytes, size_t size) __must_check;
