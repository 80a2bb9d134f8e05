/* Keeps a command on some CPUs, and tells afterwards whether it stayed there. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* All zeroes is a command that is not pinned. */
struct pinning {
	int_vec clocks; /* of its time anywhere, and then on each of the CPUs */
};

/* Before the command's exec. */
struct error *pinning__start(struct pinning *pinning, int pid, const int_vec *cpus) __must_check;
/* After its end. */
struct error *pinning__check(const struct pinning *pinning) __must_check;
void pinning__free(struct pinning *pinning);
