/*
 * The view that exports and flame graphs are written from: the profiles of one or more recordings,
 * with frames known by name. It outlives them, and its parts refer to each other by index. All
 * zeroes is empty. Its strings are UTF-8 without control characters, and equal ones are one
 * pointer.
 */
#pragma once

#include "base/text.h"
#include "format/event/kinds.h"
#include "model/profile/profile.h"
#include "model/session/notes.h"

enum code_kind {
	CODE_USER,
	CODE_KERNEL,
	CODE_JIT,
	CODE_TRUNCATED, /* a marker, such as "[truncated]" at the root of every stack that was cut
			 */
	CODE_BLOCKED,	/* one of these three ends the stack of every wait */
	CODE_RUNNABLE,
	CODE_UNKNOWN_STATE,
};

struct named_binary {
	const char *name, *path;
	struct build_id build_id;
};

/* A part of a binary, at the addresses of the first process that was seen to map it. */
struct named_mapping {
	u32 binary;
	u64 start, end;
	u64 offset; /* the binary's own address of @start */
};

struct named_function {
	const char *name; /* code without a symbol is "[BINARY]", or "[unknown]" */
	u32 binary;	  /* or NO_ID */
	enum code_kind kind;
	bool inlined;
	bool has_symbol;
};

/* Without with_lines a function has one frame, at its own index, and only @function is set. */
struct named_frame {
	u32 function;
	u32 mapping; /* or NO_ID */
	u64 address; /* the binary's own, if there is a mapping; in a caller, inside the call */
	const char *file;   /* or NULL */
	const char *folder; /* the base of a relative @file, or NULL */
	u32 line;	    /* or 0 */
};

struct named_recording {
	const char *name;
	const char *host;	   /* "" if it does not say */
	u64 first_time, last_time; /* of its samples, in nanoseconds; 0 if they have none */
	u64 wall_time; /* of the first, since 1970, perhaps from the file's date; or 0 */
	u64 device, inode;
	struct evlist evlist;
};

/* A thread that is renamed, as by exec, or moves to another cgroup, is a new one. */
struct named_thread {
	const char *comm;
	const char *process; /* the comm of its main thread */
	const char *cgroup;  /* with_cgroups: its path; otherwise, or if it is not known, "" */
	s32 pid, tid;
	u32 recording;
	/* with_times: of its tid, under all of its names; 0 where that was not recorded. */
	u64 forked_at, exited_at;
	s32 parent_pid;
};

/* The kernel reports a loss when it ends. */
struct named_loss {
	u64 time, count;
	u32 recording;
};

/* The bytes that a recording's processes had allocated: the most at this time, and from then on. */
struct named_heap_level {
	u64 time, highest, last;
	u32 recording;
};

/* What ended a wait: a recorded thread, or else what @name says, such as "timer". */
struct named_waker {
	const char *name;    /* "" for a recorded thread */
	s64 tid;	     /* of that; or 0 */
	const char *stack[]; /* the functions that it woke from, leaf first */
};

/* Recordings share an event if it has the same name in both, or counts the same. */
struct sampled_event {
	const char *name;
	struct evsel *evsel; /* of the first */
	bool is_time;	     /* its weights are nanoseconds */
	u64 weight, count;
	u32 nr_recordings, last_recording; /* of those with samples of it */
};

/* All the samples of one event with one stack in one thread. */
struct named_sample {
	u32 event, thread, stack;
	u64 weight; /* the sum of their periods */
	u64 count;
};

struct named_profile {
	VEC(struct named_recording) recordings;
	VEC(struct sampled_event) events; /* those with samples, in the order they were recorded */
	VEC(struct named_thread) threads;
	VEC(struct named_binary) binaries;
	VEC(struct named_mapping) mappings;
	VEC(struct named_function) functions;
	VEC(struct named_frame) frames;
	struct intern_table stacks; /* read it through named_profile__stack() */
	VEC(struct named_sample) samples;
	VEC(struct profile_moment) moments; /* with_times: by recording, and in it as delivered */
	VEC(struct named_loss) losses;	    /* with_times: those that say when they were */
	VEC(struct named_heap_level) heap_levels; /* with_times: each recording's end at 0 */
	u32_vec moment_wakers;	    /* with_wakers: in step with the moments; or NO_ID */
	struct intern_table wakers; /* of struct named_waker */
	struct notes notes;

	/* Private. */
	struct intern_table strings;
	struct intern_table binary_keys, mapping_keys, function_keys, frame_keys;
	struct hashmap sample_index;
};

/* Each of these returns the entry that is there already, if there is one. */
const char *named_profile__string(struct named_profile *profile, const char *text);
/* Two events of one recording stay apart, or one cost would count twice. */
u32 named_profile__add_event(struct named_profile *profile, struct evsel *evsel);
u32 named_profile__add_binary(struct named_profile *profile, const struct dso *dso);
u32 named_profile__add_mapping(struct named_profile *profile, const struct map *map);
/* The strings in these two must come from named_profile__string(). */
u32 named_profile__add_function(struct named_profile *profile,
				const struct named_function *function);
u32 named_profile__add_frame(struct named_profile *profile, const struct named_frame *frame);
/* Adds to the weight and count of an equal sample. */
u32 named_profile__add_sample(struct named_profile *profile, const struct named_sample *sample);
void named_profile__free(struct named_profile *profile);

/*
 * Finds the event called @name, which may leave out modifiers such as ":u"; for NULL, the first.
 * Fails, naming the choices, unless there is exactly one; and so also if there are no samples.
 */
struct error *named_profile__find_event(const struct named_profile *profile, const char *name,
					u32 *event) __must_check;

/* The bytes allocated if it has those, and otherwise the first. */
u32 named_profile__main_event(const struct named_profile *profile);

static inline bool sampled_event__is(const struct sampled_event *event, struct evsel *evsel)
{
	return str_equal(event->name, evsel__name(evsel)) ||
	       evsel__counts_the_same(event->evsel, evsel);
}

/* Whether every sample has a time, and all are from one machine. It was read with_times. */
bool named_profile__has_one_clock(const struct named_profile *profile);

/* Of a kind that ends a wait. */
static inline const char *code_kind__state_name(enum code_kind kind)
{
	return kind == CODE_BLOCKED  ? "blocked" :
	       kind == CODE_RUNNABLE ? "runnable" :
				       "blocked or runnable";
}

static inline bool code_kind__is_wait(enum code_kind kind)
{
	return kind == CODE_BLOCKED || kind == CODE_RUNNABLE || kind == CODE_UNKNOWN_STATE;
}

/* Frames, root first. There is at least one. */
static inline const u32 *named_profile__stack(const struct named_profile *profile, u32 stack,
					      size_t *depth)
{
	*depth = intern__size(&profile->stacks, stack) / sizeof(u32);
	return intern__bytes(&profile->stacks, stack);
}

static inline const struct named_function *
named_profile__function_of(const struct named_profile *profile, u32 frame)
{
	return &profile->functions.items[profile->frames.items[frame].function];
}

/* The frame before @end is inlined into the one that this finds, unless it is that one. */
static inline size_t named_profile__start_of_call(const struct named_profile *profile,
						  const u32 *frames, size_t end)
{
	size_t start = end - 1;

	while (start && named_profile__function_of(profile, frames[start])->inlined)
		start--;
	return start;
}

/* The innermost function of a sample, which for a wait is its state. */
static inline const struct named_function *
named_profile__leaf_of(const struct named_profile *profile, u32 sample)
{
	size_t depth;
	const u32 *frames =
		named_profile__stack(profile, profile->samples.items[sample].stack, &depth);

	return named_profile__function_of(profile, frames[depth - 1]);
}

static inline bool named_profile__is_wait(const struct named_profile *profile, u32 sample)
{
	return code_kind__is_wait(named_profile__leaf_of(profile, sample)->kind);
}
