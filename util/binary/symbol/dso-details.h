/* What few views ask of a DSO. Any thread may ask, and the answers live as long as the DSO. */
#pragma once

#include "arch/isa.h"
#include "binary/symbol/dso.h"

/* Empty if the code is not at hand, or its length cannot be told. @dso may be NULL. */
struct code_bytes dso__instruction_at(struct dso *dso, u64 address);
/* STB_LOCAL, STB_GLOBAL or STB_WEAK. */
int symbol__binding(const struct symbol *symbol);
