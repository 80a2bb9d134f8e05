/*
 * Hands the text of tracepoint formats to libtraceevent, whose parser can crash, spin or leak on
 * text that it does not expect. Each format is therefore tried in a child process first.
 */
#pragma once

#include "base/vec.h"

struct tep_handle;

struct trace_format {
	const char *system;
	const char *text;
	size_t size;
};

typedef VEC(struct trace_format) trace_formats;

/* A format whose print rule cannot be parsed keeps its fields, and gets TEP_EVENT_FL_FAILED. */
void trace_formats__load(const trace_formats *formats, struct tep_handle *tep);
/* Takes the lines of printk_formats, the kernel's constant strings by address. Cuts up @text. */
void trace_formats__load_strings(char *text, struct tep_handle *tep);
