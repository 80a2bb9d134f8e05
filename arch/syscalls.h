/* The host's system calls, by number. */
#pragma once

#include "base/compiler.h"

enum syscall_abi {
	SYSCALL_NATIVE,
	SYSCALL_COMPAT, /* of 32-bit programs */
	NR_SYSCALL_ABIS
};

/*
 * Names that each end in a space, or NULL on a host that we have none for. A name has the number
 * after its predecessor's, unless it is written "NUMBER:name".
 */
const char *arch_syscall_names(enum syscall_abi abi);
/* The user registers that arch_syscall_is_native() needs, as a mask for sample_regs_user. */
u64 arch_syscall_register_mask(void);
/* Whether 64-bit code that entered the kernel with these did so by the native numbers. */
bool arch_syscall_is_native(const unaligned_u64 *registers, const unaligned_u64 *arguments);
