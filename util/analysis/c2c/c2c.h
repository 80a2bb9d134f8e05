/* The view of a profile that shows which cache lines move between CPUs, and who moves them. */
#pragma once

#include "analysis/c2c/access.h"
#include "analysis/c2c/topology.h"
#include "analysis/hist/call-tree.h"

/* What sets the rows of one offset apart. */
enum sharer_key {
	SHARER_PID = 1 << 0,
	SHARER_TID = 1 << 1,
	SHARER_CODE = 1 << 2,
	SHARER_DSO = 1 << 3,
};

/* The loads that count against a line, and what they are called. */
struct snoop_kind {
	const char *name; /* for -d */
	const char *title, *heading;
	enum access_counter counted;
	enum access_counter local, remote, both;
};

struct c2c_options {
	const struct snoop_kind *snoops; /* or NULL for the kind that the recording has */
	u32 keys;			 /* of enum sharer_key */
	bool double_lines;
	bool show_all;
	bool with_source;
	bool only_totals;
	struct graph_options graph;
};

/* Where the data was, by its physical addresses. */
struct memory_home {
	u32 nr_places; /* distinct lines of physical memory */
	int_vec nodes;
};

struct cpu_use {
	int node, cpu;
	u64 contended, stores;
};

enum latency_kind {
	LATENCY_REMOTE,
	LATENCY_LOCAL,
	LATENCY_UNCONTENDED,
	NR_LATENCY_KINDS
};

/* The accesses to one offset of a line that agree in the keys. */
struct sharer {
	u32 offset;
	u32 rank; /* by the keys */
	s32 pid, tid;
	u64 code_address;
	const char *comm, *symbol, *dso, *source;
	struct access_counts counts;
	double mean_latency[NR_LATENCY_KINDS];
	struct memory_home home;
	VEC(struct cpu_use) cpus; /* by node, and then by CPU */
	struct hist_row *stacks;  /* for a call tree, or NULL */
};

struct shared_line {
	u64 address; /* as its first sample had it */
	u32 id;	     /* in order of first sight */
	u64 period;
	struct access_counts counts;
	struct memory_home home;
	VEC(struct sharer) sharers; /* by offset, and then worst first */
};

struct c2c {
	const struct c2c_options *options;
	const struct snoop_kind *snoops;
	struct session *session;
	struct memory_topology topology;
	u32 line_size;
	struct access_counts total;
	u64 nr_contended_lines;
	struct access_counts on_contended_lines;
	VEC(struct shared_line) lines; /* those that are shown, worst first */
	struct hists hists;	       /* what call trees are built from */

	/* Private to this folder. */
	struct hist_options hist_options;
	struct profile_plan plan;
	struct profile profile;
	struct profile stacks; /* borrows all from that but its samples */
	struct arena storage;
};
