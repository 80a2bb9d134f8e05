/*
 * What a system call's arguments are called and how each is shown. Names and types come from the
 * running kernel's description of the call, and meanings from a table of rules.
 */
#pragma once

#include "arch/syscalls.h"
#include "cmd/trace/kernel-enums.h"

#define MOST_ARGUMENTS 6

enum value_kind {
	VALUE_NUMBER,
	VALUE_HEX,
	VALUE_STRING, /* a pointer, unless the kernel gave us the text */
	VALUE_DESCRIPTOR,
	VALUE_PID,
	VALUE_ACCESS_MODE,
	VALUE_CONSTANTS,
	VALUE_READY_COUNT, /* of a result: 0 is a timeout */
};

struct parameter {
	char name[32];
	enum value_kind kind;
	const struct vocabulary *vocabulary; /* for VALUE_CONSTANTS */
	bool is_signed, is_32_bits;
	u16 text_offset; /* in the call's own tracepoint, of where the string lies; or 0 */
};

struct signature {
	struct parameter parameters[MOST_ARGUMENTS];
	unsigned int nr_parameters;
	enum value_kind result;
	u8 descriptors;	   /* a bit for each parameter that is one */
	u64 tracepoint_id; /* of the call's own tracepoint if that copies strings; or 0 */
};

struct tep_event;

/* Where a call is described. */
struct signature_source {
	const struct tep_event *recorded; /* its own tracepoint's format; or NULL for tracefs's */
	const char *tracefs;		  /* its folder, or NULL if it has not been looked for */
	struct kernel_enums *enums;
};

/* A call that the kernel does not describe gets six nameless arguments. */
void signature__load(struct signature *signature, struct signature_source source, const char *name,
		     enum syscall_abi abi);
