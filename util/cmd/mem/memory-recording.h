/* What 'mem record' and 'c2c record' share: they choose the events, and run record. */
#pragma once

#include "cli/command.h"
#include "cli/options.h"

struct memory_recording {
	const char *command; /* "mem" */
	u32 kinds;	     /* an enum memory_kind; 0 unless chosen */
	str_vec tags;	     /* from -e; the caller frees them */
	u32 least_latency;
	bool all_user, all_kernel;
	bool physical_address, page_size, cpu; /* what else a sample holds */
	const char *cpus;
	int verbose;
};

/* The short flags differ between the two. */
// clang-format off
#define OPTIONS_MEMORY_RECORDING(r, latency_flag, user_flag, kernel_flag) \
	OPT_CALLBACK('e', "event", &(r)->tags, "name,...", "what to sample; 'list' lists them", option_name_list), \
	OPT_UINT(latency_flag, "ldlat", &(r)->least_latency, "cycles", "sample only slower loads; the default depends on the CPU"), \
	OPT_FLAG(user_flag, "all-user", &(r)->all_user, "sample only in user space"), \
	OPT_FLAG(kernel_flag, "all-kernel", &(r)->all_kernel, "sample only in the kernel")
// clang-format on

/* @rest, which ends with NULL, is passed on. Returns the exit status. */
int memory_recording__run(const struct memory_recording *recording, const struct command *record,
			  char **rest);
