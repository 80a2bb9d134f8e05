/* How to get from a frame to its caller's, at one address: a row of the call frame table. */
#pragma once

#include "unwind/registers.h"

/* An operation of a DWARF expression. */
struct expression_op {
	u8 code;
	u64 first, second;
};

/* Its result is an address or a value, as its user says. No operations means that there is none. */
struct expression {
	const struct expression_op *ops;
	u32 length;
};

/* Where the caller's value of a register is. */
struct saved_register {
	u8 number;
	bool is_value; /* what is computed is the value, not its address */
	s32 offset;    /* from the canonical frame address, unless there is an expression */
	struct expression expression;
};

struct unwind_rule {
	/* The canonical frame address: the caller's stack pointer. */
	struct expression cfa_expression; /* or else: */
	s32 cfa_offset;
	u8 cfa_register;

	bool is_outermost;    /* it has no caller */
	bool is_signal_frame; /* its caller was interrupted, and made no call */
	u8 nr_saved;
	struct saved_register saved[];
};
