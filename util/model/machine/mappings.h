#pragma once

#include "model/machine/machine.h"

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
/* Puts a part of a DSO in an address space. */
const struct map *machine__add_map(struct machine *machine, struct address_space **space, u64 start,
				   u64 length, u64 offset_at_start, struct dso *dso);
/* The id of the equal map, or else the next free one. */
u32 machine__map_id(struct machine *machine, const struct map *map);
