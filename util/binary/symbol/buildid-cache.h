/*
 * The build-id cache, in upstream's layout: ROOT/PATH/ID/KIND holds a copy, and ROOT/.build-id/ID
 * (split after two digits) links to its folder. Entries appear whole or not at all.
 */
#pragma once

#include "base/build-id.h"
#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"
#include "binary/symbol/elf-file.h"

#define CACHE_LINK_FOLDER ".build-id"
#define CACHE_FOLDER_MODE 0700
/* After so long, nobody is still writing a partial copy. */
#define ABANDONED_AFTER_SECONDS 3600

#define CACHE_ELF "elf"
#define CACHE_DEBUG "debug"
#define CACHE_DWARF_PACKAGE "dwp"
#define CACHE_VDSO "vdso"
#define CACHE_KALLSYMS "kallsyms"
#define CACHE_JIT_MAP "perf.map"
#define CACHE_JITDUMP "jit.dump"
#define CACHE_JIT_CLOCK "clock" /* beside a jitdump */

/* $PERF_BUILDID_DIR or ~/.debug, to be freed; NULL if there is neither. */
char *buildid_cache__default_root(void);
/* The same, for commands that are about the cache. */
struct error *buildid_cache__require_root(char **root) __must_check;
/* Closes a cache that others could read to them. Call it before changing one. */
void buildid_cache__make_private(const char *root);
/* The link to an entry's folder. To be freed. */
char *buildid_cache__link(const char *root, const struct build_id *id);
/* Where a file of this kind would be, to be freed. Empty, after a warning, if it is damaged. */
char *buildid_cache__path(const char *root, const struct build_id *id, const char *kind);
/* Whether it holds a copy of its own. A hard link, as upstream makes, changes with its original. */
bool buildid_cache__has(const char *root, const struct build_id *id, const char *kind);

/* Whether it lacks a copy of its own with all that this file has. If not, that is a use. */
bool buildid_cache__wants(const char *root, const struct build_id *id, const char *kind,
			  const struct elf_file *file);
/* Like buildid_cache__has(), and a use. False if the copy lacks a checksum and could get one. */
bool buildid_cache__renew(const char *root, const struct build_id *id, const char *kind);
/* Whether it holds a file of any kind that has this id, even a hard link. */
bool buildid_cache__has_any(const char *root, const struct build_id *id);
bool buildid_cache__is_kind(const char *name);
/* Appends the folder of an entry, relative to the root. No @path leads out of the cache. */
void buildid_cache__folder(const char *path, const struct build_id *id, struct strbuf *folder);

/* Each fails if the copy does not have this id. Kallsyms, clocks and packages cannot show it. */
struct error *buildid_cache__add_file(const char *root, const char *path, const struct build_id *id,
				      const char *kind, int fd) __must_check;
struct error *buildid_cache__add_bytes(const char *root, const char *path,
				       const struct build_id *id, const char *kind,
				       const void *bytes, size_t size) __must_check;

struct cache_entry {
	struct build_id id;
	char *path;	    /* of the original */
	u64 bytes, used_ns; /* 0 until cache-space.c measures them */
};

typedef VEC(struct cache_entry) cache_entries;

/* Appends all entries, by id. */
struct error *buildid_cache__list(const char *root, cache_entries *entries) __must_check;
void cache_entries__free(cache_entries *entries);
/* Fails with ENOENT if there is no such entry. */
struct error *buildid_cache__remove(const char *root, const struct build_id *id) __must_check;
/* Removes the partial copies that killed commands left: those not written for so many seconds. */
void buildid_cache__remove_unfinished(const char *root, int seconds);
