/* Whole-file and descriptor helpers. Functions that return int give 0 or an errno value. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"

int write_all(int fd, const void *bytes, size_t size);
int pwrite_all(int fd, const void *bytes, size_t size, u64 offset);

/* Appends everything up to the end of the file. Fails with EFBIG past 1 GiB. */
int file_read_fd(int fd, struct strbuf *contents);
struct error *file_read(const char *path, struct strbuf *contents) __must_check;

/* For /proc and /sys: the contents without surrounding white space, to be freed, or NULL. */
char *file_read_value(const char *path_format, ...) __printf(1, 2);
/* Likewise for a number. Leaves @value alone and returns false if there is none. */
bool file_read_number(s64 *value, const char *path_format, ...) __printf(2, 3);

/*
 * Opens a path that a recording names. Returns -1 with errno set unless it is a regular file, so
 * that a device is never opened and a FIFO never blocks.
 */
int file_open_regular(const char *path, struct stat *status);

/* Appends the names in a folder, but for "." and "..", sorted. */
int directory_list(const char *path, str_vec *names);
/* Like mkdir -p. */
int directory_create(const char *path, mode_t mode);

const char *path_basename(const char *path);
/* To be freed. "." for a bare name. */
char *path_dirname(const char *path);
