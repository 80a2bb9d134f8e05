/*
 * Finding and reading a DSO's symbols; private to this folder. Each may run on a worker and touches
 * only its own DSO. Symbols come only from a file that is known to match the recording.
 */
#pragma once

#include "symbol/dso.h"

void dso__load_file(struct dso *dso);
void dso__load_jit_map(struct dso *dso);
void dso__load_kernel(struct dso *dso);
void dso__load_module(struct dso *dso);

/* Sets dso->binary and dso->debug to the files that can be found, or dso->problem. */
void dso__find_files(struct dso *dso);
/* Reads the symbols of those files. */
void dso__read_elf_symbols(struct dso *dso);
/* @path below --symfs. To be freed. */
char *dso__rooted_path(const struct dso *dso, const char *path);
