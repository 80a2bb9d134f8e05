/* What the running kernel's part of a call chain says of a wait, or of a wake-up. */
#pragma once

#include "base/hashmap.h"
#include "binary/symbol/symtab.h"
#include "format/abi/wait-cause.h"

/* All zeroes at first. It reads the kernel's symbols when it needs them. */
struct kernel_roles {
	bool is_read;
	struct strbuf listing;
	symtab symbols;
	u64 scheduler_start, scheduler_end;
	struct hashmap role_by_address;
};

/* What a thread was doing as it left the CPU. All zeroes is unknown. */
struct waiting_call {
	const char *name; /* of the system call, or NULL */
	enum waited_object object;
	bool waits_for_disk;
	bool has_arguments;
	u64 arguments[3];
};

/* By a system call's name, of @length bytes. */
struct waiting_call waiting_call__named(const char *name, size_t length);
/*
 * Sets @chain to the sample's, less the scheduler's frames. Every wait ends in those, so without
 * them the leaf says what was waited for, as /proc/PID/wchan does.
 */
struct waiting_call kernel_roles__read_wait(struct kernel_roles *roles, const struct sample *sample,
					    u64_vec *chain);
/* Of a wake-up in an interrupt. WAKER_THREAD if the thread was delivering its own packet. */
enum waker_kind kernel_roles__read_interrupt(struct kernel_roles *roles, const unaligned_u64 *chain,
					     size_t length);
/* Reads the kernel's symbols now, and not at the first use, when records would pile up. */
void kernel_roles__load(struct kernel_roles *roles);
void kernel_roles__free(struct kernel_roles *roles);
