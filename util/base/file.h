/* Whole-file and descriptor helpers. Functions that return int give 0 or an errno value. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"
#include "base/write.h"

/* Copies all of a file into an empty one, sharing the blocks where the file system can. */
int file_copy(int from, int to);

/* Appends everything up to the end of the file. Fails with EFBIG past 1 GiB. */
int file_read_fd(int fd, struct strbuf *contents);
struct error *file_read(const char *path, struct strbuf *contents) __must_check;

/* For /proc and /sys: the contents without surrounding white space, to be freed, or NULL. */
char *file_read_value(const char *path_format, ...) __printf(1, 2);
#define NO_NUMBER INT64_MIN
/* Likewise for a number, or @fallback if there is none. */
s64 file_read_number(s64 fallback, const char *path_format, ...) __printf(2, 3);

/*
 * Opens a path that a recording names. Returns -1 with errno set unless it is a regular file, so
 * that a device is never opened and a FIFO never blocks. @status may be NULL.
 */
int file_open_regular(const char *path, struct stat *status);

/* Appends the names in a folder, but for "." and "..", sorted. */
int directory_list(const char *path, str_vec *names);
/* Adds the names that are numbers, as under /proc, and sorts the vector. None if it is gone. */
void directory_list_numbers(const char *path, int_vec *numbers);
/* Like mkdir -p. */
int directory_create(const char *path, mode_t mode);
/* /sys, or the tree at $SYSFS_PATH that stands in for it. */
const char *sysfs_root(void);
/* $TMPDIR, or /tmp. */
const char *temporary_folder(void);
/* Makes a private folder in that. @path is to be freed. */
struct error *directory_create_temporary(const char *prefix, char **path) __must_check;

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool path_names_file(const char *path, const struct stat *file);
const char *path_basename(const char *path);
/* To be freed. "." for a bare name. */
char *path_dirname(const char *path);
