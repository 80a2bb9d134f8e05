#include "in-process/heap/sampler.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "in-process/helper/snapshot.h"

/* No allocation has an odd address. */
#define MAPPING_TAG 1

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
	if (channel__connect() && !channel->is_closed)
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

static void send_release(enum helper_message_kind kind, void *memory, size_t size)
{
	struct helper_message *message = begin(kind, memory, size, 0);

	if (message)
		channel__send(message);
	else
		channel->lost_frees++;
}

void *sampler__take(void *memory, size_t size)
{
	int saved_errno = errno;

	if (memory && enter()) {
		if (is_chosen(size) && !channel->is_paused)
			send_with_stack(HELPER_ALLOCATE, memory, size);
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

bool sampler__release_mapping(void *memory, size_t size)
{
	int saved_errno = errno;
	bool was_taken;

	if (!has_mappings || is_busy)
		return false;
	is_busy = true;
	was_taken = sampled__remove((uintptr_t)memory | MAPPING_TAG);
	send_release(HELPER_UNMAP, memory, size);
	is_busy = false;
	errno = saved_errno;
	return was_taken;
}
