/* A runtime whose frames are found while its process runs, by reading its memory. */
#pragma once

#include "binary/unwind/unwind.h"
#include "format/abi/sample.h"
#include "model/machine/machine.h"
#include "model/stacks/frame-names.h"

/* What was read of a thread at the moment of a sample. It is ordered just before that. */
struct runtime_note {
	struct record_header header;
	u64 runtime; /* the number of its kind */
	u64 time;
	s32 pid, tid;
} __unaligned;

/* Appends it with @size bytes of contents, which only that runtime understands. */
static inline void runtime_note__add(struct strbuf *records, struct runtime_note note,
				     const void *contents, size_t size)
{
	size = MIN(size, RECORD_MAX_SIZE - sizeof(note)) / sizeof(u64) * sizeof(u64);
	note.header = (struct record_header){ RECORD_RUNTIME_NOTE, 0, (u16)(sizeof(note) + size) };
	strbuf__add(records, &note, sizeof(note));
	strbuf__add(records, contents, size);
}

/* A call chain whose user half has just been unwound. */
struct native_stack {
	u64_vec *chain;
	size_t first;		   /* the index of its innermost user frame */
	const u64 *stack_pointers; /* of so many frames from there on: */
	size_t count;
};

/* A runtime has either pair of functions, or both. */
struct live_runtime {
	/* The process has ended, or become another program. */
	void (*forget)(struct live_runtime *runtime, s32 pid);
	void (*free)(struct live_runtime *runtime);

	/* For frames on the stack. Returns whether the mapping makes its process one of its own. */
	bool (*note_code)(struct live_runtime *runtime, const struct mmap_record *mmap);
	/* What crosses its frames in this sample; or NULL. It says once why it cannot. */
	struct foreign_code *(*code_of)(struct live_runtime *runtime, const struct machine *machine,
					const struct address_space *space,
					const struct sample *sample);

	/* For frames on the heap. */
	void (*take_note)(struct live_runtime *runtime, const struct runtime_note *note,
			  struct cursor contents);
	void (*add_frames)(struct live_runtime *runtime, const struct address_space *space,
			   const struct sample *sample, const struct native_stack *native);
};
