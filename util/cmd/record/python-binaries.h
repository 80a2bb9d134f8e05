/* Tells which mappings are of a Python interpreter, and where its structures lie. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "format/abi/record.h"
#include "model/runtime/python/layout.h"

struct python_binary {
	enum python_verdict verdict;
	struct python_process process; /* with addresses relative to the mapping's start */
};

/* Each file is read once. All zeroes is empty. */
struct python_binaries {
	struct intern_table keys;
	VEC(struct python_binary) all;
};

/* By its name alone. */
bool path_may_be_python(const char *path);
/*
 * Returns whether the mapping is of an interpreter that we can read, and then fills in @process.
 * For one that we cannot, it sets *@refusal the first time.
 */
bool python_binaries__find(struct python_binaries *binaries, const struct mmap_record *mmap,
			   struct python_process *process, struct error **refusal);
void python_binaries__free(struct python_binaries *binaries);
