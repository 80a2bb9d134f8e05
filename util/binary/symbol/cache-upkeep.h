/* Changes to the build-id cache at @root, for binaries and debug files that a person names. */
#pragma once

#include "base/error.h"

struct error *cache_upkeep__add(const char *root, const char *path) __must_check;
/* Likewise, and replaces a copy that is there. */
struct error *cache_upkeep__update(const char *root, const char *path) __must_check;
/* Removes the build that is at the path now. */
struct error *cache_upkeep__remove(const char *root, const char *path) __must_check;
/* Removes every build that had this path, or with NULL everything. */
struct error *cache_upkeep__purge(const char *root, const char *path) __must_check;
