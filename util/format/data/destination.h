/*
 * The name of a recording that is being written. A new file appears only when it is published, and
 * no other recording is lost to it. Its writer holds a lock, so that a second one keeps off.
 */
#pragma once

#include "base/error.h"

struct destination {
	char *path;	 /* behind any symbolic link; NULL while all is zeroes */
	int fd;		 /* to write to */
	bool is_pipe;	 /* it cannot seek */
	bool is_regular; /* and not a device */

	/* Private. */
	char *unpublished_path; /* the file's name until it replaces @path */
	int named_fd;		/* opened by name, so that /proc follows it through renames */
};

/* @path can be "-". Close it even if this fails. */
struct error *destination__open(struct destination *destination, const char *path) __must_check;
/* Gives the file its name. With @keep_old, a previous file becomes PATH.old. */
struct error *destination__publish(struct destination *destination, bool keep_old) __must_check;
/* Finds a complete, published file, and saves it again if it was deleted. Free @found. */
struct error *destination__recover(const struct destination *destination, char **found)
	__must_check;
/* Removes a file that was never published. */
void destination__close(struct destination *destination);

struct reader;

/* Fails if publishing at @output would harm the input, other than by being its very file. */
struct error *destination_spares_input(const char *output, const struct reader *input) __must_check;
