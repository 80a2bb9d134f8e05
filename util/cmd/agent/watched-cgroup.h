/* A cgroup by its name. A service that restarts gets a new one, which no open event sees. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct watched_cgroup {
	const char *name;

	/* Private. */
	char *path;
	u64 inode; /* of the one that is being recorded */
};

struct error *watched_cgroup__init(struct watched_cgroup *cgroup, const char *name) __must_check;
/* Takes the one that has the name now. Returns false if none has. */
bool watched_cgroup__find(struct watched_cgroup *cgroup);
bool watched_cgroup__is_gone(const struct watched_cgroup *cgroup);
/* Appends its processes, and those of the cgroups below it. */
void watched_cgroup__list_processes(const struct watched_cgroup *cgroup, int_vec *pids);
void watched_cgroup__free(struct watched_cgroup *cgroup);
