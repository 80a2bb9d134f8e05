/* c2c's screens: the shared cache lines, and who uses one of them. */
#pragma once

#include "output/text/c2c-columns.h"

/* The caller closes the terminal. */
struct error *c2c_browser__run(const struct c2c *c2c, struct c2c_style style) __must_check;
