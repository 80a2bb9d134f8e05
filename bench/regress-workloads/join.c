/*
 * usage: join BATCHES LINKS
 * Bound by memory: for each batch, inserts keys into a hash table of 64 MiB, probes it with
 * others, and follows a chain of LINKS dependent lookups through it.
 */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SLOT_BITS 23
#define SLOTS (1UL << SLOT_BITS)
#define INSERTS 4000
#define PROBES 12000

static size_t slot_of(uint64_t key)
{
	return (key ^ key >> 29) * 0x9e3779b97f4a7c15ULL >> (64 - SLOT_BITS);
}

static uint64_t next_key(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state | 1;
}

/* A key takes the place of an older one, so that the table never fills up. */
__attribute__((noinline)) static void insert(uint64_t *table, uint64_t *state)
{
	for (int i = 0; i < INSERTS; i++) {
		uint64_t key = next_key(state);
		size_t slot = slot_of(key);

		table[table[slot] ? slot ^ 1 : slot] = key;
	}
}

__attribute__((noinline)) static uint64_t probe(const uint64_t *table, uint64_t *state)
{
	uint64_t matches = 0;

	for (int i = 0; i < PROBES; i++) {
		uint64_t key = next_key(state);

		matches += table[slot_of(key)] == key || table[slot_of(key) ^ 1] == key;
	}
	return matches;
}

__attribute__((noinline)) static uint64_t follow(const uint64_t *table, uint64_t key, long links)
{
	while (links-- > 0)
		key += table[slot_of(key)] + 1;
	return key;
}

int main(int argc, char **argv)
{
	uint64_t *table = mmap(NULL, SLOTS * sizeof(uint64_t), PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t inserted = 1, probed = 2;
	volatile uint64_t result = 0;

	if (argc != 3 || table == MAP_FAILED)
		return 2;
	/* Otherwise the run is mostly page faults. */
	madvise(table, SLOTS * sizeof(uint64_t), MADV_HUGEPAGE);
	for (size_t slot = 0; slot < SLOTS; slot += 4096 / sizeof(uint64_t))
		table[slot] = slot;
	for (long batches = strtol(argv[1], NULL, 10); batches > 0; batches--) {
		insert(table, &inserted);
		result += probe(table, &probed);
		result = follow(table, result, strtol(argv[2], NULL, 10));
	}
	return 0;
}
