/* What depends on the host's architecture. Each function also works, without results, on others. */
#pragma once

#include "base/compiler.h"

/* The CPU as recordings name it, such as "GenuineIntel,6,85,4"; to be freed. NULL if it is not
 * known. */
char *arch_cpu_identity(void);
/* The registers that unwinding needs, as a mask for sample_regs_user; 0 if we cannot unwind. */
u64 arch_unwind_register_mask(void);
