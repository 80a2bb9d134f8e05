/*
 * Which programs inherit the helper. It stands in for the C library's ways to run a program, and
 * adds itself to LD_PRELOAD or takes itself out.
 */
#pragma once

enum heirs {
	HEIRS_NONE,
	HEIRS_PYTHONS, /* and this one does not see the helper in its own environment */
	HEIRS_ALL,     /* that can load it */
};

void children__choose(const char *helper_path, enum heirs heirs);
