/* The running kernel's tracepoints. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct tracepoint {
	char *name; /* "system:event" */
	u64 id;
};

typedef VEC(struct tracepoint) tracepoint_list;

/* Whether tracefs_find() would succeed without mounting anything. */
bool tracefs_is_mounted(void);
/* NULL unless the kernel was built without tracefs. */
struct error *tracefs_check_built_in(void) __must_check;
/* Finds tracefs, and mounts it in its usual place if need be. @path is to be freed. */
struct error *tracefs_find(char **path) __must_check;
/* A file of tracefs, to be freed, or NULL. It mounts nothing that another process could see. */
char *tracefs_peek(const char *path);
/* Adds the tracepoints that match two globs. No match is an error that names the nearest. */
struct error *tracefs_find_events(const char *system, const char *event, tracepoint_list *found)
	__must_check;
/* Appends the "system:event" names that match one glob, ignoring case. */
struct error *tracefs_list_names(const char *pattern, str_vec *names) __must_check;
void tracepoint_list__free(tracepoint_list *list);
