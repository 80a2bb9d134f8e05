/*
 * Settings from perfconfig files, in git's syntax: [section], name = value, quotes, and comments
 * after # or ;. Names are kept as "section.name" in lower case.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct config_entry {
	char *name;
	char *value;
	char *origin;	/* "PATH:LINE" */
	u32 start, end; /* in the file's text: from the name to the value's end */
	u32 section;	/* an index, or NO_ID before the first */
};

struct config_section {
	char *name; /* in its own case */
	char *origin;
};

struct config {
	VEC(struct config_entry) entries; /* in the order read; the last of a name counts */
	VEC(struct config_section) sections;
};

#define CONFIG_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define CONFIG_SYSTEM_PATH "/etc/perfconfig"

/* ~/.perfconfig, to be freed; NULL without $HOME. */
char *config_user_path(void);
/* Adds the entries of a file's text. @path is for messages. */
struct error *config__parse(struct config *config, const char *text, const char *path) __must_check;
/* Adds the entries of one file. A file that does not exist has none. */
struct error *config__load_file(struct config *config, const char *path) __must_check;
/* $PERF_CONFIG alone if it is set; otherwise the system's file and then the user's. */
struct error *config__load(struct config *config) __must_check;
void config__free(struct config *config);

const struct config_entry *config__find(const struct config *config, const char *name);
/* The value, or NULL. */
const char *config__get(const struct config *config, const char *name);
/* Leaves @value alone when the name is not set. */
struct error *config__get_bool(const struct config *config, const char *name, bool *value)
	__must_check;
/* Passes the value, if there is one, to an option callback; an error names the file and line. */
struct error *config__apply(const struct config *config, const char *name,
			    struct error *(*parse)(void *target, const char *value), void *target)
	__must_check;
