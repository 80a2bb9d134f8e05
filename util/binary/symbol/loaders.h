/*
 * Finding and reading a DSO's symbols; private to this folder. Each may run on a worker and touches
 * only its own DSO. Symbols come only from a file that is known to match the recording.
 */
#pragma once

#include <sys/stat.h>

#include "binary/symbol/debuginfod.h"
#include "binary/symbol/dso.h"

void dso__load_file(struct dso *dso);
void dso__load_jit(struct dso *dso);
void dso__load_kernel(struct dso *dso);
void dso__load_module(struct dso *dso);

/* Returns whether the jitdump has grown, and was read again. */
bool dso__reread_jitdump(struct dso *dso);

/* Reads the symbols of the files that dso__find_files() found. */
void dso__read_elf_symbols(struct dso *dso);
/* After that: sets dso->go, and adds the functions from it unless they have symbols. */
void dso__read_go_table(struct dso *dso);
/* @path below --symfs. To be freed. */
char *dso__rooted_path(const struct dso *dso, const char *path);

/* Sets dso->debug to the richest file with the binary's symbols, if that adds to the binary. */
void dso__find_debug_file(struct dso *dso);
/* Where a cache has a file of this kind, or would have; to be freed. Empty if there is none. */
char *dso__cached_path(const struct dso *dso, const struct build_id *id, const char *kind);
/* The cache's copy of this kind, if it has this id. */
struct elf_file *dso__open_cached(const struct dso *dso, const struct build_id *id,
				  const char *kind);
/* NULL where the options forbid asking. */
struct elf_file *dso__fetch(const struct dso *dso, const struct build_id *id,
			    enum debuginfod_artifact artifact);
/* Converts a file offset with only dso->debug at hand. Returns false if that would be a guess. */
bool dso__address_in_debug_file(const struct dso *dso, u64 offset, u64 *address);

/* Works out dso->offset_shift for a file of the right build. Returns false if that is a guess. */
bool dso__find_offset_shift(const struct dso *dso, const struct elf_file *file, u64 *shift);

/* For a file without any id: whether it is provably another inode than the mapped one. */
bool dso__was_replaced(const struct dso *dso, int fd, const struct stat *status);
/* Likewise: why it cannot be taken for the file that ran, as in "PATH has changed"; or NULL. */
const char *dso__doubt_about(const struct dso *dso, const struct elf_file *file);
