/* What a recording's header says of the machine's memory: its nodes, and the size of a line. */
#pragma once

#include "format/data/features.h"

#define NO_NODE (-1)

/* Blocks of physical memory, up to the start of the next stretch. */
struct memory_stretch {
	u64 first_block;
	int node;
};

struct memory_topology {
	u32 line_size;
	int_vec nodes; /* ascending; with or without CPUs */

	/* Private. */
	int_vec node_of_cpu;
	u64 block_size;
	VEC(struct memory_stretch) stretches;
};

/* What is absent or damaged is left out. */
void memory_topology__read(struct memory_topology *topology, const struct feature_set *features);
void memory_topology__free(struct memory_topology *topology);
/* Both may return NO_NODE. */
int memory_topology__node_of_cpu(const struct memory_topology *topology, int cpu);
int memory_topology__node_of_address(const struct memory_topology *topology, u64 physical);
