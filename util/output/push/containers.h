/* Which container a cgroup belongs to. */
#pragma once

#define CONTAINER_ID_LENGTH 64

/* Where the innermost container's id starts in a cgroup's path, or NULL. */
const char *cgroup__container_id(const char *path);
