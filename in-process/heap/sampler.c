#include "in-process/heap/sampler.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "in-process/helper/snapshot.h"

/* No allocation's address has these bits. */
#define MAPPING_TAG 1
#define MOVING_TAG 2

PER_THREAD u64 bytes_until_sample, sampler_random_state;
static PER_THREAD pid_t seeded_in;
/* The helper is at work on this thread, which a signal handler may have interrupted. */
static PER_THREAD bool is_busy;
static atomic_bool has_mappings;

static u64 next_random(void)
{
	u64 mixed = sampler_random_state += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return mixed ^ mixed >> 31;
}

static u64 draw_distance(void)
{
	u64 mean = channel->settings.heap_interval;
	double uniform = (double)((next_random() >> 11) + 1) * 0x1p-53;

	return mean == 1 ? 0 : (u64)(-log(uniform) * (double)mean);
}

/* Libraries allocate before our constructor has run. The C library is ready once it has its
 * environment. */
static bool enter(void)
{
	if (is_busy || !environ)
		return false;
	is_busy = true;
	if (channel__connect() && channel__is_open())
		return true;
	bytes_until_sample = UINT64_MAX;
	is_busy = false;
	return false;
}

/* A new thread's distance was never drawn, so its first allocation gets its fair chance here. */
static bool is_chosen(size_t size)
{
	bool is_first = !seeded_in;

	if (seeded_in != channel__own_pid()) {
		seeded_in = channel__own_pid();
		sampler_random_state =
			channel__now() ^ (u64)seeded_in << 40 ^ (uintptr_t)&sampler_random_state;
	}
	bytes_until_sample = draw_distance();
	if (!is_first)
		return true;
	if (!sampler__is_due(size))
		return false;
	bytes_until_sample = draw_distance();
	return true;
}

/* Or all children of a server would take their first sample at the same byte. */
static void forget_distance(void)
{
	bytes_until_sample = 0;
	seeded_in = 0;
}

static __attribute__((constructor(HELPER_START_ORDER))) void follow_forks(void)
{
	pthread_atfork(NULL, NULL, forget_distance);
}

static struct helper_message *begin(enum helper_message_kind kind, void *memory, size_t size,
				    size_t further)
{
	struct helper_message *message =
		channel__await(kind, sizeof(struct helper_range) + further);

	if (!message)
		return NULL;
	*(struct helper_range *)message__end(message) =
		(struct helper_range){ (uintptr_t)memory, size };
	message->size += sizeof(struct helper_range);
	return message;
}

static void send_release(enum helper_message_kind kind, void *memory, size_t size)
{
	struct helper_message *message = begin(kind, memory, size, 0);

	if (message)
		channel__send(message);
	else
		channel->lost_frees++;
}

static void send_move(uintptr_t key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was one */
	send_release(HELPER_FREE, (void *)(key - MOVING_TAG), 0);
}

/* By the thread that moved it, or by one that got the old address before that thread could tell. */
static void finish_move(const void *memory)
{
	uintptr_t key = (uintptr_t)memory | MOVING_TAG;

	if (sampled__may_have(key))
		sampled__remove_after(key, send_move);
}

static __attribute__((noinline)) void send_with_stack(enum helper_message_kind kind, void *memory,
						      size_t size)
{
	uintptr_t key = (uintptr_t)memory | (kind == HELPER_MAP ? MAPPING_TAG : 0);
	struct helper_message *message =
		sampled__add(key) ? begin(kind, memory, size, snapshot__largest()) : NULL;
	ucontext_t context;

	if (!message) {
		sampled__remove(key);
		channel->lost_allocations++;
		return;
	}
	getcontext(&context);
	snapshot__add(message, &context);
	channel__send(message);
}

void *sampler__take(void *memory, size_t size)
{
	int saved_errno = errno;

	if (memory && !allocates_for_helper && enter()) {
		if (is_chosen(size) && !channel->is_paused) {
			finish_move(memory);
			send_with_stack(HELPER_ALLOCATE, memory, size);
		}
		is_busy = false;
	}
	errno = saved_errno;
	return memory;
}

void *sampler__take_mapping(void *memory, size_t size)
{
	int saved_errno = errno;

	if (enter()) {
		has_mappings = true;
		if (!channel->is_paused)
			send_with_stack(HELPER_MAP, memory, size);
		is_busy = false;
	}
	errno = saved_errno;
	return memory;
}

void sampler__release_slowly(void *memory)
{
	int saved_errno = errno;

	/* The lock may be ours. While we connect nothing has been sampled, and we free nothing
	 * later. */
	if (is_busy) {
		channel->lost_frees++;
		return;
	}
	is_busy = true;
	if (sampled__remove((uintptr_t)memory))
		send_release(HELPER_FREE, memory, 0);
	is_busy = false;
	errno = saved_errno;
}

/* Returns false if @from was not there. */
static bool change_key(uintptr_t from, uintptr_t to)
{
	int saved_errno = errno;
	bool was_there;

	is_busy = true;
	was_there = sampled__remove(from);
	if (was_there && !sampled__add(to))
		channel->lost_frees++;
	is_busy = false;
	errno = saved_errno;
	return was_there;
}

void *sampler__move(void *(*reallocate)(void *memory, size_t size, int flags), void *memory,
		    size_t size, int flags)
{
	uintptr_t key = (uintptr_t)memory;
	int saved_errno;
	void *moved;

	if (is_busy)
		channel->lost_frees++;
	if (is_busy || !change_key(key, key | MOVING_TAG))
		return reallocate(memory, size, flags);
	moved = reallocate(memory, size, flags);
	if (!moved && size) {
		change_key(key | MOVING_TAG, key);
		return NULL;
	}
	saved_errno = errno;
	is_busy = true;
	finish_move(memory);
	is_busy = false;
	errno = saved_errno;
	return moved;
}

bool sampler__release_mapping(void *memory, size_t size)
{
	int saved_errno = errno;
	bool was_taken;

	if (!has_mappings || is_busy || channel__is_stranger())
		return false;
	is_busy = true;
	was_taken = sampled__remove((uintptr_t)memory | MAPPING_TAG);
	send_release(HELPER_UNMAP, memory, size);
	is_busy = false;
	errno = saved_errno;
	return was_taken;
}
