/* Where each CPU lies: in which socket, core, cache and so on. All zeroes is an empty topology. */
#pragma once

#include "format/data/features.h"

enum cpu_part {
	PART_SOCKET,
	PART_DIE,
	PART_CLUSTER,
	PART_CORE,
	PART_NODE,
	PART_CACHE_LEVEL,
	PART_CACHE,
	NR_CPU_PARTS
};

struct cpu_location {
	s64 ids[NR_CPU_PARTS]; /* NO_NUMBER where it is unknown */
};

struct cpu_topology {
	VEC(struct cpu_location) cpus; /* by number */
	const char *origin;	       /* for messages */
};

/* The cache is that of @cache_level, or for 0 the last. */
void cpu_topology__read_host(struct cpu_topology *topology, const int_vec *cpus, u32 cache_level);
/* A recording numbers a cache by its first CPU, and has no clusters. */
void cpu_topology__read_features(struct cpu_topology *topology, const struct feature_set *features,
				 u32 cache_level);
/* @cpu is from 0 and below MOST_CPUS. One that is new lies nowhere. */
struct cpu_location *cpu_topology__at(struct cpu_topology *topology, int cpu);
void cpu_topology__free(struct cpu_topology *topology);
