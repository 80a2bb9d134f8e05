/* Writes one pprof profile, of any samples of a named profile. The calls may come in any order. */
#pragma once

#include "analysis/named/named-profile.h"

struct pprof {
	const struct named_profile *profile;
	struct strbuf *out; /* its owner may empty it between calls */

	/* Private. */
	struct intern_table strings, locations;
	struct hashmap function_ids, mapping_ids;
	bool *has_lines; /* by mapping */
	struct strbuf sample, packed;
};

void pprof__start(struct pprof *pprof, const struct named_profile *profile, struct strbuf *out);
void pprof__free(struct pprof *pprof);

void pprof__add_sample_type(struct pprof *pprof, const char *type, const char *unit);
void pprof__set_default_type(struct pprof *pprof, const char *type);
void pprof__set_period(struct pprof *pprof, const char *type, const char *unit, u64 period);
void pprof__set_times(struct pprof *pprof, u64 start, u64 duration);
void pprof__add_comment(struct pprof *pprof, const char *text);
/* Returns its id in the file. A sample adds those that it needs. */
u32 pprof__add_mapping(struct pprof *pprof, u32 index);
/* Adds a text or a number to the @labels of later samples, unless it is empty or 0. */
void pprof__add_label(struct pprof *pprof, struct strbuf *labels, const char *key, const char *text,
		      s64 number);
/* It has a value for each sample type. */
void pprof__add_sample(struct pprof *pprof, u32 stack, const u64 *values, size_t count,
		       const struct strbuf *labels);

/* The types of objects and of bytes. Those of what is allocated and live are Go's. */
const char *const *pprof_heap_types(enum heap_event event);
