/* Gives one runtime's functions their addresses in call chains, and a file the records that name
 * them. */
#pragma once

#include "base/intern.h"
#include "format/abi/runtime-frames.h"
#include "format/abi/sample.h"

struct frame_names {
	const char *binary; /* what views show as the shared object, such as "[java]" */
	u64 first_address;

	/* Private. */
	struct intern_table functions; /* their labels */
	/* The earliest time at which this file names each function, and maps them in a process. */
	u64_vec told_at, mapped_at;
	struct hashmap mapping_by_pid;
};

/* Returns the function's frame, without a line. @path may be empty. */
u64 frame_names__add(struct frame_names *names, const char *name, const char *path);
/* Appends what this file still lacks for the sample's frames, to go just before it. */
void frame_names__tell(struct frame_names *names, const struct sample_layout *layout,
		       const struct sample *sample, struct strbuf *out);
void frame_names__forget_process(struct frame_names *names, s32 pid);
void frame_names__begin_file(struct frame_names *names);
void frame_names__free(struct frame_names *names);

static inline u64 frame_at_line(u64 frame, u64 line)
{
	return frame + (line < LINES_OF_A_FUNCTION ? line : 0);
}
