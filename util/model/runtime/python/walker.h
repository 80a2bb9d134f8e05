/*
 * The one walk of a thread's Python frames. It is compiled for BPF, into the helper's signal
 * handler and into the recorder, so it has no loops, calls nothing, and trusts no pointer. The
 * thread may have been stopped at any instruction. Whoever includes it defines the three functions
 * below.
 */
#pragma once

#include "model/runtime/python/walk.h"

struct python_reader;

static inline bool python_reader__copy(struct python_reader *reader, u64 address, void *to,
				       u64 size);
/* A hint that the next copies are from here. */
static inline void python_reader__expect(struct python_reader *reader, u64 address, u64 size);
/* Whether the recorder is yet to be told of the code object with this key. Notes that it was. */
static inline bool python_reader__is_news(struct python_reader *reader, u64 key);

#define WALKER static inline __attribute__((always_inline))
/* BPF's verifier must see the bound on the very register that is then used. */
#define KEEP_IN_REGISTER(value) __asm__ volatile("" : "+r"(value))

#define FIRST_OWNER_IN_C 3
/* In 3.11 the owner follows is_entry, and a generator's state lies just before its frame. */
#define OWNED_BY_GENERATOR 1
#define STATE_BEFORE_FRAME 5
#define GENERATOR_IS_EXECUTING 0
#define STACK_REFERENCE_TAGS 3ULL
#define BYTES_OF_AN_INSTRUCTION 2
/* A thread's descriptor in the C library is smaller than this. */
#define THREAD_DESCRIPTOR_SIZE 4096
/* More than fit. */
#define MOST_PYTHON_STEPS 1400

/* 0 if it cannot be read. */
WALKER u64 python_number(struct python_reader *reader, u64 address, u64 size)
{
	u64 number = 0;

	return python_reader__copy(reader, address, &number, size) ? number : 0;
}

WALKER u64 python_word(struct python_reader *reader, u64 address)
{
	return python_number(reader, address, sizeof(u64));
}

WALKER u64 python_mix(u64 hash, u64 value)
{
	return ((hash ^ hash >> 29) + value) * 0x9e3779b97f4a7c15ULL;
}

WALKER u64 python_code__key(u64 code, u32 fingerprint)
{
	return python_mix(code, fingerprint);
}

/* @name_hash is 0 for a name on a page that the kernel is moving, or has swapped out. */
WALKER u32 python_code__mix(const struct python_layout *layout, struct python_reader *reader,
			    u64 code, u64 name_hash)
{
	u64 hash = python_mix(python_word(reader, code + layout->code_name), name_hash);

	hash = python_mix(hash, python_word(reader, code + layout->code_path));
	hash = python_mix(hash, python_word(reader, code + layout->code_line_table));
	hash = python_mix(hash, python_word(reader, code + layout->object_size));
	hash = python_mix(hash, python_number(reader, code + layout->code_first_line, sizeof(u32)));
	return (u32)(hash >> 32) | 1;
}

/* 0 for what is no code object. Freed objects' addresses all come again, so contents count too. */
WALKER u32 python_code__fingerprint(const struct python_process *process,
				    struct python_reader *reader, u64 code)
{
	const struct python_layout *layout = &process->layout;
	u64 name;

	python_reader__expect(reader, code, layout->code_line_table + sizeof(u64));
	if (python_word(reader, code + layout->object_type) != process->code_type)
		return 0;
	name = python_word(reader, code + layout->code_name);
	return python_code__mix(layout, reader, code,
				python_word(reader, name + layout->string_length + sizeof(u64)));
}

/* Returns the bytes copied, at most @most. */
WALKER u64 python_string__copy(const struct python_layout *layout, struct python_reader *reader,
			       u64 string, u8 *to, u64 most, struct python_string *copied)
{
	u64 state = python_number(reader, string + layout->string_state, sizeof(u32)) >>
		    (layout->string_kind_shift & 31);
	bool is_compact = state & 8, is_ascii = state & 16;
	u64 size = python_word(reader, string + layout->string_length) * (state & 7);
	u64 text = string + layout->string_header_size;

	if (!is_ascii)
		text += layout->minor_version < 12 ? 24 : 16;
	KEEP_IN_REGISTER(size);
	if (size > most)
		size = most;
	copied->width = is_compact && python_reader__copy(reader, text, to, size) ? state & 7 : 0;
	copied->size = (u16)size;
	return size;
}

/* Fills at most LARGEST_PYTHON_CODE bytes. Returns how many, or 0 if its names cannot be read. */
WALKER u64 python_code__describe(const struct python_layout *layout, struct python_reader *reader,
				 u64 address, struct python_code *code)
{
	u64 table = python_word(reader, address + layout->code_line_table);
	u64 size = python_word(reader, table + layout->object_size);
	u8 *next = (u8 *)(code + 1);

	code->first_line = (s32)python_number(reader, address + layout->code_first_line, 4);
	code->nameless_fingerprint = python_code__mix(layout, reader, address, 0);
	code->table_address = table + layout->bytes_data;
	code->whole_table_size = (u32)size;
	next += python_string__copy(layout, reader,
				    python_word(reader, address + layout->code_name), next,
				    MOST_PYTHON_NAME_BYTES, &code->name);
	next += python_string__copy(layout, reader,
				    python_word(reader, address + layout->code_path), next,
				    MOST_PYTHON_PATH_BYTES, &code->path);
	KEEP_IN_REGISTER(size);
	if (size > MOST_PYTHON_TABLE_BYTES)
		size = MOST_PYTHON_TABLE_BYTES;
	code->table_size =
		python_reader__copy(reader, code->table_address, next, size) ? (u32)size : 0;
	if (!code->name.width || !code->path.width)
		return 0;
	return ALIGN_UP(sizeof(*code) + code->name.size + code->path.size + code->table_size, 8);
}

/* Returns false if there is no room. */
WALKER bool python_walk__add(struct python_walk *walk, struct python_item item)
{
	u64 used = walk->used;

	KEEP_IN_REGISTER(used);
	if (used > PYTHON_WALK_ROOM - sizeof(item))
		return false;
	*(struct python_item *)(walk->items + used) = item;
	walk->used = (u32)(used + sizeof(item) + item.size);
	return true;
}

/* A module's code is freed as soon as it has run, so names cannot wait for the recorder. */
WALKER void python_walk__describe(struct python_walk *walk, struct python_reader *reader, u64 code,
				  u32 fingerprint)
{
	u64 used = walk->used, size;

	KEEP_IN_REGISTER(used);
	if (used > PYTHON_WALK_ROOM - sizeof(struct python_item) - LARGEST_PYTHON_CODE ||
	    !python_reader__is_news(reader, python_code__key(code, fingerprint)))
		return;
	size = python_code__describe(
		&walk->process.layout, reader, code,
		(struct python_code *)(walk->items + used + sizeof(struct python_item)));
	if (size)
		python_walk__add(walk, (struct python_item){ code, fingerprint, .kind = PYTHON_CODE,
							     .size = (u32)size });
}

/* Negative if the frame does not point into its code. */
WALKER s64 python_frame__instruction(const struct python_layout *layout,
				     struct python_reader *reader, u64 frame, u64 code)
{
	u64 first = code + layout->code_instructions;
	s64 offset;

	if (!layout->code_instructions) {
		offset = (s32)python_number(reader, frame + layout->frame_instruction, sizeof(s32));
		return MAX(offset, 0) * (layout->minor_version == 9 ? 1 : BYTES_OF_AN_INSTRUCTION);
	}
	/* The array of copies starts with its length. */
	if (layout->frame_copy_of_code)
		first = python_word(
			reader,
			python_word(reader, code + layout->code_copies) +
				sizeof(u64) *
					(1 + python_number(reader,
							   frame + layout->frame_copy_of_code, 4)));
	offset = (s64)(python_word(reader, frame + layout->frame_instruction) - first);
	/* Up to 3.12 a frame that has not begun points just before its code. */
	if (offset == -BYTES_OF_AN_INSTRUCTION)
		return 0;
	return (u64)offset / BYTES_OF_AN_INSTRUCTION <
			       python_word(reader, code + layout->object_size) ?
		       offset :
		       -1;
}

WALKER u64 python_walk__innermost_frame(const struct python_walk *walk,
					struct python_reader *reader, u64 call)
{
	const struct python_layout *layout = &walk->process.layout;

	return python_word(reader, layout->thread_frame ? walk->thread + layout->thread_frame :
							  call + layout->call_frame);
}

/* Call python_walk__step() after it until that returns false. @thread may be 0. */
WALKER void python_walk__begin(struct python_walk *walk, struct python_reader *reader, u64 thread)
{
	const struct python_layout *layout = &walk->process.layout;

	walk->thread = thread;
	walk->call = thread && layout->thread_call ?
			     python_word(reader, thread + layout->thread_call) :
			     0;
	walk->frame = thread ? python_walk__innermost_frame(walk, reader, walk->call) : 0;
	walk->used = 0;
	walk->steps = 0;
	walk->landmark = 0;
	walk->end = PYTHON_WALK_TOO_DEEP;
	walk->is_between_calls = true;
	walk->may_restart = walk->call != 0;
}

/*
 * The evaluator links its record before it has filled that in, so the innermost may lead to frames
 * of an earlier call. Then that call has not begun, and the stack is its caller's.
 */
WALKER bool python_walk__fail(struct python_walk *walk, struct python_reader *reader)
{
	const struct python_layout *layout = &walk->process.layout;

	if (!walk->may_restart) {
		walk->end = PYTHON_WALK_FAILED;
		return false;
	}
	walk->may_restart = false;
	walk->landmark = 0;
	walk->is_between_calls = true;
	walk->call = python_word(reader, python_word(reader, walk->thread + layout->thread_call) +
						 layout->call_previous);
	walk->frame = python_walk__innermost_frame(walk, reader, walk->call);
	return python_walk__add(walk, (struct python_item){ .kind = PYTHON_RESTART });
}

/* @frame may be the outermost of its call of the evaluator. The walk is at the one before it. */
WALKER bool python_walk__end_call(struct python_walk *walk, struct python_reader *reader, u64 frame)
{
	const struct python_layout *layout = &walk->process.layout;
	u64 place = layout->minor_version < 13 ? walk->call : frame;

	if (walk->call) {
		u64 outer = python_word(reader, walk->call + layout->call_previous);

		/* throw() links a generator's frame with no call of the evaluator. */
		if (!layout->thread_frame &&
		    (!outer || python_word(reader, outer + layout->call_frame) != walk->frame))
			return true;
		walk->call = outer ? outer : walk->call;
	}
	walk->is_between_calls = true;
	return python_walk__add(walk, (struct python_item){ place, .kind = PYTHON_CALL });
}

/*
 * The outermost record is the thread's own, and stands for no call. Nor does the one that greenlet
 * puts after it, which from 3.11 is known by having no frame.
 */
WALKER bool python_walk__has_calls_left(const struct python_walk *walk,
					struct python_reader *reader)
{
	const struct python_layout *layout = &walk->process.layout;
	u64 outer = walk->call ? python_word(reader, walk->call + layout->call_previous) : 0;

	return outer &&
	       (layout->thread_frame || python_word(reader, walk->call + layout->call_frame) ||
		python_word(reader, outer + layout->call_previous));
}

WALKER bool python_walk__finish(struct python_walk *walk, struct python_reader *reader)
{
	if (!walk->is_between_calls || python_walk__has_calls_left(walk, reader))
		return python_walk__fail(walk, reader);
	walk->end = PYTHON_WALK_WHOLE;
	return false;
}

/*
 * 3.11 can make a frame current before it has linked it. The old link may lead to a generator that
 * has stopped, and whose frame, having no caller, looks like the thread's outermost.
 */
WALKER bool python_walk__is_at_dead_end(const struct python_walk *walk,
					struct python_reader *reader, u64 frame)
{
	const struct python_layout *layout = &walk->process.layout;

	return layout->minor_version == 11 && !walk->frame &&
	       python_number(reader, frame + layout->frame_kind + 1, sizeof(u8)) ==
		       OWNED_BY_GENERATOR &&
	       python_number(reader, frame - STATE_BEFORE_FRAME, sizeof(u8)) !=
		       GENERATOR_IS_EXECUTING;
}

/* Takes one frame. Returns whether there is more to do. */
WALKER bool python_walk__step(struct python_walk *walk, struct python_reader *reader)
{
	const struct python_layout *layout = &walk->process.layout;
	u64 frame = walk->frame, kind = 1, code;
	s64 instruction;
	u32 fingerprint;

	if (!frame)
		return python_walk__finish(walk, reader);
	/* Links that are not set yet can form a circle. The landmark moves at each power of two. */
	if (frame == walk->landmark || ++walk->steps > MOST_PYTHON_STEPS)
		return python_walk__fail(walk, reader);
	if (!(walk->steps & (walk->steps - 1)))
		walk->landmark = frame;
	python_reader__expect(reader, frame,
			      MAX(layout->frame_instruction, layout->frame_kind) + sizeof(u64));
	if (!python_reader__copy(reader, frame + layout->frame_previous, &walk->frame,
				 sizeof(u64)) ||
	    python_walk__is_at_dead_end(walk, reader, frame))
		return python_walk__fail(walk, reader);
	if (layout->frame_kind)
		kind = python_number(reader, frame + layout->frame_kind, sizeof(u8));
	if (layout->minor_version >= 12 && kind >= FIRST_OWNER_IN_C)
		return python_walk__end_call(walk, reader, frame);
	code = python_word(reader, frame + layout->frame_code) & ~STACK_REFERENCE_TAGS;
	instruction = python_frame__instruction(layout, reader, frame, code);
	fingerprint = python_code__fingerprint(&walk->process, reader, code);
	if (!fingerprint || instruction < 0)
		return python_walk__fail(walk, reader);
	python_walk__describe(walk, reader, code, fingerprint);
	walk->is_between_calls = false;
	if (!python_walk__add(walk, (struct python_item){ code, fingerprint, (u32)instruction,
							  .kind = PYTHON_FRAME }))
		return false;
	return layout->minor_version >= 12 || !kind || python_walk__end_call(walk, reader, frame);
}

/* For whoever does not know the thread's state: call python_walk__search() after it. */
WALKER void python_walk__begin_search(struct python_walk *walk, struct python_reader *reader)
{
	const struct python_layout *layout = &walk->process.layout;

	walk->interpreter =
		python_word(reader, walk->process.runtime + layout->runtime_interpreters);
	walk->thread = python_word(reader, walk->interpreter + layout->interpreter_threads);
}

/*
 * Looks at one thread state. Returns false once walk->thread is the one that runs Python code on
 * the thread whose descriptor holds @descriptor, or is 0 because there is none.
 */
WALKER bool python_walk__search(struct python_walk *walk, struct python_reader *reader,
				u64 descriptor)
{
	const struct python_layout *layout = &walk->process.layout;
	u64 thread = walk->thread;

	if (!thread) {
		walk->interpreter =
			python_word(reader, walk->interpreter + layout->interpreter_next);
		walk->thread = python_word(reader, walk->interpreter + layout->interpreter_threads);
		return walk->interpreter != 0;
	}
	if (descriptor - python_word(reader, thread + layout->thread_id) < THREAD_DESCRIPTOR_SIZE &&
	    python_walk__innermost_frame(walk, reader,
					 python_word(reader, thread + layout->thread_call)))
		return false;
	walk->thread = python_word(reader, thread + layout->thread_next);
	return true;
}
