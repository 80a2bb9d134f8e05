/* From an MMAP record to a DSO and its place in an address space. */
#pragma once

#include "model/machine/machine.h"

void machine__map(struct machine *machine, u8 cpumode, const struct mmap_record *mmap);
void machine__map_jit_names(struct machine *machine, const struct lines_record *names);
void machine__map_kernel_code(struct machine *machine, const struct ksymbol_record *ksymbol);
/* For a guest's sample in a recording that does not say where the guest's kernel lies. */
void machine__assume_guest_kernel(struct machine *machine);
/* Says which build a path was, for mappings that do not say it themselves. */
void machine__add_build_id(struct machine *machine, const struct build_id_record *entry);

/* Whether no binary lies behind the mapping, so that any code in it is a JIT's. */
bool mmap__is_anonymous(const struct mmap_record *mmap);
/* The id that the recording lists under a name; or none. */
struct build_id machine__listed_id(const struct machine *machine, const char *name);
/*
 * A new DSO, equal to no other, for a recording that gives link-time addresses and names them
 * itself. @build_id may be NULL.
 */
struct dso *machine__add_described_dso(struct machine *machine, enum dso_kind kind,
				       const char *path, const struct build_id *build_id);
void machine__name_function(struct machine *machine, const struct function_record *function);
