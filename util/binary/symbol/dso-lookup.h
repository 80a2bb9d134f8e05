/* What lies at an address of a DSO. Any thread may ask, and the DSO is loaded on first need. */
#pragma once

#include "binary/symbol/dso.h"

/* The same address always gives the same object, which lives as long as the DSO. Or NULL. */
struct symbol *dso__find_symbol(struct dso *dso, u64 address);
/* Also says for how many bytes on every address has that symbol; 1 if there is none. */
struct symbol *dso__find_extent(struct dso *dso, u64 address, u64 *extent);
/* Whether one starts in this range of link-time addresses. It gives no warning. */
bool dso__has_symbol_in(struct dso *dso, u64 start, u64 length);
/* Converts to the address that the DSO's symbol table and debug information use. */
bool dso__link_address(struct dso *dso, u64 address, u64 *link_address);
/* Whether that is its name, or that of a function that was folded into it. */
bool symbol__is_called(const struct symbol *symbol, const char *name);
/* Its call frame tables; NULL if it has none that we can use. */
struct cfi_table *dso__cfi_table(struct dso *dso);

/* The work of a DSO's loading job. */
void dso__run_loading(struct job *job);
/* For a JIT that is running, while no other thread uses the DSO: reads its jitdump again. */
bool dso__follow_jitdump(struct dso *dso);
/* Likewise for one with recorded names. Returns the function's address in the DSO. */
u64 dso__add_jit_function(struct dso *dso, const char *name, u32 size);
