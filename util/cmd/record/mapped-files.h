/* The files behind a running process's mappings. */
#pragma once

#include <sys/stat.h>

#include "capture/process-maps.h"

/*
 * The process may have another root than ours, and the file may have been deleted or replaced.
 * Returns -1 unless it finds the very file, or can put it together from the process's memory.
 */
int open_mapped_file(const struct mmap_record *mmap, struct stat *status);
/*
 * Whether the anonymous mapping lies where a file that is still mapped around it has its code. If
 * so, sets @file to the mapping that it took the place of, whose path lives as long as @maps.
 */
bool find_moved_text(const struct process_maps *maps, const struct mmap_record *anonymous,
		     struct mmap_record *file);
