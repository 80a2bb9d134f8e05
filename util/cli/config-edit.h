/* Changing a perfconfig file, and nothing else in it. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Fails unless @name is "section.name". */
struct error *config_check_name(const char *name) __must_check;
/* Applies all the "section.name=value" @assignments or none, and replaces the file atomically. */
struct error *config_file_set(const char *path, const str_vec *assignments) __must_check;
