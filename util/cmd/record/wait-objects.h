/* Names what a thread waits for: a futex by its symbol, and a descriptor by what /proc shows. */
#pragma once

#include "base/intern.h"
#include "cmd/record/kernel-roles.h"
#include "format/event/evsel.h"
#include "model/machine/space.h"

/* Set @clock, and leave the rest zero. */
struct wait_objects {
	const struct evsel *clock;

	/* Private. */
	VEC(struct descriptor_reading) readings;
	struct hashmap reading_by_descriptor, name_by_address;
	struct intern_table names;
	char unnamed[32];
};

struct waiter {
	s32 pid, tid;
	const struct waiting_call *call;
	u64 start, end; /* of its wait */
};

/* As the wait begins, so that a descriptor is read while it lasts. */
void wait_objects__expect(struct wait_objects *objects, struct waiter waiter);
/* Sets the cause's object and its name, which lasts until the next call. */
void wait_objects__describe(struct wait_objects *objects, struct waiter waiter,
			    const struct address_space *space, struct wait_cause *cause);
void wait_objects__free(struct wait_objects *objects);
