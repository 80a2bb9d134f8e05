#pragma once

#include "base/error.h"

/* Starts $BROWSER, or else xdg-open, and does not wait for it. */
struct error *open_in_browser(const char *path) __must_check;
