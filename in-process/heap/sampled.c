#include "in-process/heap/sampled.h"

#include <pthread.h>

#include "in-process/helper/pages.h"

#define LEAST_SLOTS 512

/* A fork finds all of it zeroed, which is empty and unlocked whatever other threads were doing. */
struct state {
	atomic_ushort filter[1 << FILTER_BITS];
	pthread_mutex_t lock;
	uintptr_t *slots; /* by open addressing */
	size_t capacity, count;
};

atomic_ushort *_Atomic sampled_filter;

static struct state *get_state(void)
{
	atomic_ushort *known = sampled_filter;
	struct state *made;

	if (known)
		return (struct state *)known;
	made = pages__new(sizeof(*made));
	if (!made || atomic_compare_exchange_strong(&sampled_filter, &known, made->filter))
		return made;
	pages__free(made, sizeof(*made));
	return (struct state *)known;
}

static size_t home_of(const struct state *state, uintptr_t address)
{
	return hash_address(address) >> 20 & (state->capacity - 1);
}

static uintptr_t *find_slot(const struct state *state, uintptr_t address)
{
	size_t index = home_of(state, address);

	while (state->slots[index] && state->slots[index] != address)
		index = (index + 1) & (state->capacity - 1);
	return &state->slots[index];
}

static bool resize(struct state *state, size_t capacity)
{
	uintptr_t *old = state->slots, *slots = pages__new(capacity * sizeof(*slots));
	size_t old_capacity = state->capacity;

	if (!slots)
		return false;
	state->slots = slots;
	state->capacity = capacity;
	for (size_t i = 0; i < old_capacity; i++) {
		if (old[i])
			*find_slot(state, old[i]) = old[i];
	}
	if (old)
		pages__free(old, old_capacity * sizeof(*old));
	return true;
}

static atomic_ushort *counter_of(struct state *state, uintptr_t address)
{
	return &state->filter[hash_address(address) >> (64 - FILTER_BITS)];
}

bool sampled__add(uintptr_t address)
{
	struct state *state = get_state();
	bool has_room;

	if (!state)
		return false;
	pthread_mutex_lock(&state->lock);
	has_room = state->count * 2 < state->capacity ||
		   resize(state, MAX(state->capacity * 2, LEAST_SLOTS));
	if (has_room && !*find_slot(state, address)) {
		*find_slot(state, address) = address;
		state->count++;
		++*counter_of(state, address);
	}
	pthread_mutex_unlock(&state->lock);
	return has_room;
}

/* Moves back each later entry that the hole would hide. */
static void close_hole(struct state *state, size_t hole)
{
	size_t mask = state->capacity - 1;

	for (size_t next = (hole + 1) & mask; state->slots[next]; next = (next + 1) & mask) {
		if (((next - home_of(state, state->slots[next])) & mask) >=
		    ((next - hole) & mask)) {
			state->slots[hole] = state->slots[next];
			hole = next;
		}
	}
	state->slots[hole] = 0;
}

bool sampled__remove_after(uintptr_t address, void (*first)(uintptr_t address))
{
	struct state *state = get_state();
	uintptr_t *slot;
	bool was_there;

	if (!state)
		return false;
	pthread_mutex_lock(&state->lock);
	slot = state->capacity ? find_slot(state, address) : NULL;
	was_there = slot && *slot;
	if (was_there) {
		if (first)
			first(address);
		close_hole(state, (size_t)(slot - state->slots));
		--*counter_of(state, address);
		if (--state->count * 8 < state->capacity && state->capacity > LEAST_SLOTS)
			resize(state, state->capacity / 2);
	}
	pthread_mutex_unlock(&state->lock);
	return was_there;
}

bool sampled__remove(uintptr_t address)
{
	return sampled__remove_after(address, NULL);
}
