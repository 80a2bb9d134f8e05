/*
 * Output to a file that appears whole or not at all: what was there before stays until the new
 * contents are complete, even if the process is killed.
 */
#pragma once

#include "base/output.h"

struct output_file {
	struct output output; /* write here */

	/* Private. */
	const char *name;
	char *target;	 /* NULL when writing straight to a pipe or a device */
	char *temporary; /* NULL while the new file has no name */
};

/*
 * NULL or "-" is standard output. Refuses to replace a recording. Open it before the work, so that
 * a bad path fails at once. @path must outlive the file. After a failure there is nothing to close.
 */
struct error *output_file__open(struct output_file *file, const char *path) __must_check;
/* Puts the file in place if @failure is NULL, and otherwise discards it and returns @failure. */
struct error *output_file__close(struct output_file *file, struct error *failure) __must_check;

/* For any other output that is not a recording itself: fails if @path holds one. */
struct error *output_spares_recording(const char *path) __must_check;

/*
 * Creates a file that is to replace @target. Where it can, it has no name at all, so that a kill
 * leaves no litter; elsewhere @temporary is set to a hidden one. Both give 0 or an errno value.
 */
int file_create_beside(const char *target, int *fd, mode_t mode, char **temporary);
/* Gives it such a name unless it has one, so that it can be renamed. With no @fd, creates it. */
int file_name_beside(const char *target, int *fd, mode_t mode, char **temporary);
