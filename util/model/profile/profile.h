/*
 * The symbolized stacks of one or more recordings, which exports and flame graphs are written from.
 * It owns everything in it, and its parts refer to each other by index. All zeroes is an empty
 * profile. Its strings are UTF-8 without control characters, and equal ones are the same pointer.
 */
#pragma once

#include "model/session/notes.h"

enum code_kind {
	CODE_USER,
	CODE_KERNEL,
	CODE_JIT,
	CODE_TRUNCATED, /* "[truncated]", the root of every stack that was cut */
	CODE_BLOCKED,	/* one of these three ends the stack of every wait */
	CODE_RUNNABLE,
	CODE_UNKNOWN_STATE,
};

struct profile_binary {
	const char *name, *path;
	struct build_id build_id;
};

/* A part of a binary, at the addresses of the first process that was seen to map it. */
struct profile_mapping {
	u32 binary;
	u64 start, end;
	u64 offset; /* the binary's own address of @start */
};

struct profile_function {
	const char *name; /* code without a symbol is "[BINARY]", or "[unknown]" */
	u32 binary;	  /* or NO_ID */
	enum code_kind kind;
	bool inlined;
	bool has_symbol;
};

/* Without with_lines a function has one frame, at its own index, and only @function is set. */
struct profile_frame {
	u32 function;
	u32 mapping; /* or NO_ID */
	u64 address; /* the binary's own, if there is a mapping; in a caller, inside the call */
	const char *file; /* or NULL */
	u32 line;	  /* or 0 */
};

struct profile_recording {
	const char *name;
	const char *host;	   /* "" if it does not say */
	u64 first_time, last_time; /* of its samples, in nanoseconds; 0 if they have none */
	u64 wall_time; /* of the first, since 1970, perhaps from the file's date; or 0 */
	u64 device, inode;
};

/* A thread that is renamed, as by exec, is a new one. */
struct profile_thread {
	const char *comm;
	const char *process; /* the comm of its main thread */
	s32 pid, tid;
	u32 recording;
};

/* Recordings share an event if they give it the same name, apart from its precision. */
struct profile_event {
	const char *name;
	bool is_time; /* its weights are nanoseconds */
	u64 weight, count;
	u32 nr_recordings, last_recording; /* of those with samples of it */
};

/* All the samples of one event with one stack in one thread. */
struct profile_sample {
	u32 event, thread, stack;
	u64 weight; /* the sum of their periods */
	u64 count;
};

/* A single sample, for timelines. */
struct profile_moment {
	u64 time;
	u64 weight;
	u32 sample;
};

struct profile {
	VEC(struct profile_recording) recordings;
	VEC(struct profile_event) events; /* those with samples, in the order they were recorded */
	VEC(struct profile_thread) threads;
	VEC(struct profile_binary) binaries;
	VEC(struct profile_mapping) mappings;
	VEC(struct profile_function) functions;
	VEC(struct profile_frame) frames;
	struct intern_table stacks; /* read it through profile__stack() */
	VEC(struct profile_sample) samples;
	VEC(struct profile_moment) moments; /* with_times: by recording, and in it as delivered */
	struct notes notes;

	/* Private. */
	struct intern_table strings;
	struct intern_table binary_keys, mapping_keys, function_keys, frame_keys;
	struct hashmap sample_index;
};

struct profile_request {
	const struct session_options *session; /* its filters apply; its input does not */
	bool with_lines;  /* tell frames apart by address, with source lines and inlined calls */
	bool with_times;  /* keep each sample's time */
	const char *name; /* for messages, in place of the path; or NULL */
};

/* Adds a recording, unless it is there; NULL is the default one. Free the profile if this fails. */
struct error *profile__read(struct profile *profile, const struct profile_request *request,
			    const char *path) __must_check;
void profile__free(struct profile *profile);

/*
 * Finds the event called @name, which may leave out modifiers such as ":u"; for NULL, the first.
 * Fails, naming the choices, unless there is exactly one; and so also if there are no samples.
 */
struct error *profile__find_event(const struct profile *profile, const char *name, u32 *event)
	__must_check;

/* Whether they differ at most in precision. */
bool event_names_agree(const char *a, const char *b);

/* Frames, root first. There is at least one. */
static inline const u32 *profile__stack(const struct profile *profile, u32 stack, size_t *depth)
{
	*depth = intern__size(&profile->stacks, stack) / sizeof(u32);
	return intern__bytes(&profile->stacks, stack);
}

static inline const struct profile_function *profile__function_of(const struct profile *profile,
								  u32 frame)
{
	return &profile->functions.items[profile->frames.items[frame].function];
}
