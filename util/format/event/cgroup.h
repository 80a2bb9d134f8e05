/* The control groups that -G limits events to. */
#pragma once

#include "base/error.h"

/* @name is relative to the root of the hierarchy that has the perf_event controller. */
struct error *cgroup_open(const char *name, int *fd) __must_check;
/* Where its folder is or would be, to be freed. */
struct error *cgroup_path(const char *name, char **path) __must_check;
/* Where that hierarchy is mounted, to be freed; or NULL. */
char *cgroup_mount_point(void);
/* The id that its samples would have, or 0 if it is gone. @root is that mount point. */
u64 cgroup_of_thread(const char *root, int tid);

/*
 * The callback for -G, whose target is an evlist. The names go in order to the events that precede
 * it and that no earlier -G has covered. An empty name skips an event, and a lone name covers all.
 */
struct error *option_cgroups(void *evlist, const char *argument);
/*
 * The callback for --for-each-cgroup, whose target is a str_vec. A name that is no cgroup's and has
 * a character of regular expressions is one, and stands for the cgroups in whose names it is found.
 */
struct error *option_each_cgroup(void *names, const char *argument);
