#pragma once

#include "base/text.h"

/* /sys, or the tree at $SYSFS_PATH that stands in for it. */
static inline const char *sysfs_root(void)
{
	return env_value("SYSFS_PATH") ?: "/sys";
}
