/*
 * Turns addresses into frames. Each thread has a resolver of its own, which holds its caches and
 * the frames that it has made. What it reads is fixed: snapshots of threads, and binaries.
 */
#pragma once

#include "model/machine/machine.h"
#include "model/stacks/runtime.h"

/* How much is found out about frames, and how many addresses share one. */
struct frame_rules {
	bool with_symbols;
	bool with_lines;  /* look them up at once, which views can also do later */
	bool by_function; /* one frame stands for all of a function */
	bool by_binary;	  /* and one for all of a binary that has no name */
};

/* Beside a cpumode, these say how an address is meant. */
#define ADDRESS_IS_RETURN 8
#define ADDRESS_IS_EXACT 16	/* it gets a frame of its own, whatever the rules */
#define ADDRESS_WITH_INLINES 32 /* private */
#define ADDRESS_IS_SKID 64	/* it stands for the unknown callers of a precise sample */

#define FRAME_CACHE_BITS 13
#define CACHED_SPANS 512
/* Addresses in one chunk share a place in the cache of spans. */
#define SPAN_CHUNK_BITS 20

struct cached_frame {
	u64 ip;
	u64 tag; /* the version of the address space, and the address's flags; never 0 */
	u32 id;	 /* with inlines, the start of a run */
};

struct cached_span {
	struct span span;
	u64 version;
};

struct resolver {
	struct frame_rules rules;
	struct frame_table table;
	struct runtime *runtime; /* or NULL */

	/* Private. */
	struct cached_frame *frames; /* of code alone, since versions do not follow data */
	struct cached_span spans[CACHED_SPANS];
	u32_vec runs; /* each a count, and so many frames */
	struct hashmap run_by_address;
};

/* Set @rules and @runtime, and leave the rest zero. Freeing empties it for use again. */
void resolver__free(struct resolver *resolver);

/* The frame without its symbol. It is not added to the table. */
struct frame resolver__locate(struct resolver *resolver, const struct thread_snapshot *thread,
			      u8 flags, u64 ip);
const struct map *resolver__map_slowly(struct cached_span *cached,
				       const struct address_space *space, u64 ip);
u32 resolver__find_slowly(struct resolver *resolver, const struct thread_snapshot *thread, u8 flags,
			  u64 ip);
/* For a data or branch address, which may lie on the other side from the sample's @cpumode. */
frame_id resolver__frame_anywhere(struct resolver *resolver, const struct thread_snapshot *thread,
				  u8 cpumode, u64 address);
/* Likewise, but a variable in .bss belongs to its binary. */
frame_id resolver__data_frame(struct resolver *resolver, const struct thread_snapshot *thread,
			      u8 cpumode, u64 address);

/* NULL where a recording has no mappings, as for a guest's programs. */
static inline const struct address_space *
thread_snapshot__space(const struct thread_snapshot *thread, u8 flags)
{
	switch (flags & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_USER:
		return thread->space;
	case PERF_RECORD_MISC_KERNEL:
		return thread->host.space;
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return thread->guest.space;
	default:
		return NULL;
	}
}

/* NULL if nothing is mapped there. @space may be NULL. */
static inline const struct map *resolver__map(struct resolver *resolver,
					      const struct address_space *space, u64 ip)
{
	struct cached_span *cached;

	if (unlikely(!space))
		return NULL;
	cached = &resolver->spans[((ip >> SPAN_CHUNK_BITS) + space->version * 97) % CACHED_SPANS];
	return likely(cached->version == space->version &&
		      ip - cached->span.start < cached->span.end - cached->span.start) ?
		       cached->span.map :
		       resolver__map_slowly(cached, space, ip);
}

static inline u64 frame_cache_tag(const struct thread_snapshot *thread, u8 flags)
{
	const struct address_space *space = thread_snapshot__space(thread, flags);

	return (space ? space->version : 0) << 8 | 0x80 | flags;
}

static inline struct cached_frame *resolver__cached(const struct resolver *resolver, u64 tag,
						    u64 ip)
{
	return &resolver->frames[(ip + tag * 0x10001) * 0x9e3779b97f4a7c15ULL >>
				 (64 - FRAME_CACHE_BITS)];
}

/* @tag is frame_cache_tag(), which is the same for many addresses of a stack. */
static inline u32 resolver__find(struct resolver *resolver, const struct thread_snapshot *thread,
				 u64 tag, u64 ip)
{
	const struct cached_frame *cached =
		likely(resolver->frames) ? resolver__cached(resolver, tag, ip) : NULL;

	return likely(cached && cached->ip == ip && cached->tag == tag) ?
		       cached->id :
		       resolver__find_slowly(resolver, thread, tag & 0x7f, ip);
}

static inline frame_id resolver__frame(struct resolver *resolver,
				       const struct thread_snapshot *thread, u8 flags, u64 ip)
{
	return resolver__find(resolver, thread, frame_cache_tag(thread, flags), ip);
}

/* The pointer lasts until the next frame is made. */
static inline const struct frame *resolver__at(const struct resolver *resolver, frame_id id)
{
	return &resolver->table.frames.items[id];
}
