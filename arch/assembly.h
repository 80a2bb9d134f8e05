/* What listing and probing a processor's code takes. Like struct isa, it is built on every host. */
#pragma once

#include "arch/isa.h"
#include "arch/operand.h"
#include "base/vec.h"

/* How objdump is run, and how its listing reads. */
struct listing_rules {
	const char *cross_objdump; /* for other hosts; ISAs that share one share the host's too */
	const char *package;	   /* Debian's, of that program */
	const char *architecture;  /* GNU objdump's name, for code that is in no ELF file */
	const char *llvm_option;   /* makes llvm-objdump decode extensions; or NULL */
	const char *comment;	   /* what starts one */
	/* Mnemonics, as patterns for FNM_EXTMATCH. */
	const char *prefixes, *calls, *returns, *jumps;
};

struct probe_rules {
	const struct isa *kernel; /* the ISA of the kernels that can set these probes */

	/* Each returns the kernel's name for a register, or NULL if probes cannot read it. */
	const char *(*register_by_number)(u64 dwarf_number);
	const char *(*register_by_name)(const char *typed);
	const char *argument_advice;
	bool (*parse_operand)(const char *text, struct operand *operand);

	u8 instruction_size; /* 0 if it varies */
	/* Whether the first instruction is of a kind that some kernels cannot step over. */
	bool (*may_be_unsteppable)(const u8 *code, size_t size);
	int unsteppable_errno; /* what the kernel answers then */
	/*
	 * Why a breakpoint right after @before would break the program although the kernel sets it,
	 * or NULL. The function itself may be NULL.
	 */
	const char *(*hazard_after)(const struct code_bytes *before, bool is_return_probe);

	/* The addresses that a function takes: one is set. 0 is none. */
	void (*addresses_in_code)(const struct code_bytes *function, u64_vec *addresses);
	u64 (*address_in_text)(const char *instruction, bool is_at_fixed_address);
};

struct assembly {
	struct listing_rules listing;
	const struct probe_rules *probes; /* NULL if we know none */
};

extern const struct assembly assembly_x86_64, assembly_i386, assembly_arm64, assembly_arm,
	assembly_riscv;
