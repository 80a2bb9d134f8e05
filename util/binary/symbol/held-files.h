/*
 * The binaries that a recorder has most lately opened, for its other threads: a file may be deleted
 * before they look for it, and not yet be in the cache. Any thread may call these.
 */
#pragma once

#include "binary/symbol/elf-file.h"

struct held_files;

/* One is looked for by its build id, or else by its path and inode. */
struct mapped_file {
	const char *path;
	struct build_id build_id;
	u64 inode, inode_generation;
};

struct held_files *held_files__new(void);
/* Keeps a descriptor of its own. */
void held_files__add(struct held_files *held, struct mapped_file file, int fd);
/* NULL if it is not held. */
struct elf_file *held_files__open(struct held_files *held, const struct mapped_file *file);
void held_files__free(struct held_files *held);
