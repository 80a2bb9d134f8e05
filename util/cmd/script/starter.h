/* script -g: a Python script to start from, with a handler for each of a recording's events. */
#pragma once

#include "format/event/evlist.h"

/* A file that is in the way is kept as PATH.old. */
struct error *starter_script__write(const struct evlist *evlist, const char *path) __must_check;
