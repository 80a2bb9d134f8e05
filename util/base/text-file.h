/* Text files as people save them. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "base/vec.h"

/* Reads a text file as UTF-8 with LF line ends, whatever its byte order mark or line ends. */
struct error *text_read_file(const char *path, struct strbuf *text) __must_check;
/* Appends a comma-separated list of names, where file://PATH is a file with one a line. */
struct error *text_parse_name_list(const char *list, str_vec *names) __must_check;
