/*
 * The maps of the nodes that a launched command starts. What a map gains is put among the records
 * at once, ahead of the samples that need it, so the recording holds the names whatever happens
 * next. The files that V8 wrote only because of us are then unlinked. All zeroes follows none.
 */
#pragma once

#include "capture/ring.h"
#include "cmd/record/record-options.h"

struct jit_child;

struct node_maps {
	char *variable; /* for the command's environment, or NULL */

	/* Private. */
	const struct record_options *options;
	u64 started; /* on CLOCK_REALTIME */
	VEC(struct jit_child *) children;
};

void node_maps__init(struct node_maps *maps, const struct record_options *options);
/* Learns of processes from the records that begin at @start, and appends what their maps gained. */
void node_maps__follow(struct node_maps *maps, ring_list *rings, struct strbuf *batch,
		       size_t start);
/* For the start of a further file: all that was read so far of the nodes that still run. */
void node_maps__repeat(struct node_maps *maps, struct strbuf *out);
/* Call it once the command has ended, to remove the last files. */
void node_maps__free(struct node_maps *maps);
