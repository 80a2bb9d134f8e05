/* The HTTP headers that the user supplies. Each is treated as a secret, so no error quotes one. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* All zeroes is none. */
struct secrets {
	str_vec headers; /* "Name: value" */

	/* Private. */
	char *token, *lines; /* from the environment, or NULL */
};

/* Moves the variables out of the environment, and out of /proc/PID/environ. */
void secrets__take_environment(struct secrets *secrets);
/* Makes the headers anew from those and from @file, which may be NULL. */
struct error *secrets__read(struct secrets *secrets, const char *file) __must_check;
/* Adds the headers of @text, one a line. */
struct error *secrets__add_lines(struct secrets *secrets, const char *text) __must_check;
bool secrets__have(const struct secrets *secrets, const char *header_name);
/* A printable copy of a server's text, without any secret that it repeats. To be freed. */
char *secrets__hide_in(const struct secrets *secrets, const char *text);
void secrets__free(struct secrets *secrets);
