/* Libraries that few runs need, loaded on first use so that the others start quickly. */
#pragma once

#include "base/error.h"

struct library_function {
	const char *name;
	void *pointer; /* to the function pointer that is to be set */
};

/* For a list of names: declares a struct's members, and describes those of a variable "library". */
#define LIBRARY_MEMBER(name) __typeof__(name) *(name);
#define LIBRARY_FUNCTION(name) { #name, &library->name },

/* The library stays loaded. @package is the Debian package that has it. */
struct error *optional_library__load(const char *file, const char *package,
				     const struct library_function *functions, size_t count)
	__must_check;
