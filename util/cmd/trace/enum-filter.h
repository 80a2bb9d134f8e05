/* The kernel's filters take no names of an enum's members, which are what a trace shows. */
#pragma once

#include "cmd/trace/kernel-enums.h"

/*
 * To be freed. @filter with a number for each member that a field is compared with. @format is the
 * text of the tracepoint's file in tracefs. All else stays, for the kernel to judge.
 */
char *enum_filter__to_numbers(const char *filter, const char *format, struct kernel_enums *enums);
