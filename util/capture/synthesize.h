/* Records for what existed before the recording began, made from /proc. They carry no time. */
#pragma once

#include "format/event/evlist.h"

struct synthesizer {
	struct strbuf *out;
	const struct sample_layout *layout; /* of the first event */
	bool with_data_maps, with_namespaces;
	bool without_maps;
	bool with_inodes; /* in place of the build ids of user code */
	/* May fill in the build id of a file that is mapped. Optional. */
	void (*identify)(void *context, u8 cpumode, struct mmap_record *mmap);
	void *context;
};

void synthesize_comm(const struct synthesizer *synthesizer, int pid, int tid, const char *name);
void synthesize_mapping(const struct synthesizer *synthesizer, struct mmap_record *mmap);
void synthesize_exit(const struct synthesizer *synthesizer, int pid, int tid);
void synthesize_namespaces(const struct synthesizer *synthesizer, int pid, int tid);
/* The id and the path of each cgroup. */
void synthesize_cgroups(const struct synthesizer *synthesizer);
/* Its threads' names and its mappings. A process that is gone gives nothing. */
void synthesize_process(const struct synthesizer *synthesizer, int pid);
/* The kernel, whose first @symbol is at @text_address (0 if that is hidden), and its modules. */
void synthesize_kernel(const struct synthesizer *synthesizer, const char *symbol, u64 text_address);
