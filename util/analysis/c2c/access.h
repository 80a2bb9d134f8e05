/* The labels that make a sample of the profile a memory access. */
#pragma once

#include "analysis/c2c/access-counts.h"
#include "model/profile/profile.h"

/* What an address is an address in. Two accesses touch the same byte only within one of these. */
struct memory_owner {
	enum {
		OWNER_KERNEL,
		OWNER_PROCESS,
		OWNER_GUEST,
		OWNER_SHARED_FILE,
	} kind;
	u32 device;
	u64 number; /* a pid or an inode */
};

struct access {
	access_traits traits;
	u64 address, physical_address; /* or 0 */
	struct memory_owner owner;
	u64 address_in_owner;
	u64 latency;
	s32 pid, tid;
	int cpu; /* or -1 */
};

/* More can be added to it. */
struct profile_plan profile_plan__of_accesses(void);
/* The profile must have such a plan. */
struct access profile__access(const struct profile *profile, const struct profile_sample *sample);
