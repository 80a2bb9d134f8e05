/* A runtime whose frames are found while its process runs, by reading its memory. */
#pragma once

#include "binary/unwind/unwind.h"
#include "format/abi/sample.h"
#include "model/machine/machine.h"
#include "model/stacks/frame-names.h"

struct live_runtime {
	/* Returns whether the mapping makes its process one of this runtime's. */
	bool (*note_code)(struct live_runtime *runtime, const struct mmap_record *mmap);
	/* The process has ended, or become another program. */
	void (*forget)(struct live_runtime *runtime, s32 pid);
	/* What crosses its frames in this sample; or NULL. It says once why it cannot. */
	struct foreign_code *(*code_of)(struct live_runtime *runtime, const struct machine *machine,
					const struct address_space *space,
					const struct sample *sample);
	void (*free)(struct live_runtime *runtime);
};
