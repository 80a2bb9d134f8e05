/*
 * usage: archive BLOCKS CHECKED_BYTES
 * Bound by the processor: writes blocks of text, packs and unpacks each with zlib, and takes a
 * checksum of CHECKED_BYTES for each.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define BLOCK_SIZE 16384
#define VOCABULARY 2000

static unsigned char text[BLOCK_SIZE], packed[2 * BLOCK_SIZE], unpacked[BLOCK_SIZE];

__attribute__((noinline)) static void write_text(uint64_t *state)
{
	for (size_t length = 0; length < BLOCK_SIZE;) {
		uint64_t word;

		*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
		word = (*state >> 48) % (1 + (*state >> 32 & 0xffff) % VOCABULARY) * 7919 + 1;
		for (; word && length < BLOCK_SIZE - 1; word /= 26)
			text[length++] = (unsigned char)('a' + word % 26);
		text[length++] = ' ';
	}
}

__attribute__((noinline)) static uint32_t checksum(uint32_t hash, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ unpacked[i % BLOCK_SIZE]) * 16777619;
	return hash;
}

int main(int argc, char **argv)
{
	volatile uint32_t hash = 2166136261;
	uint64_t state = 1;

	if (argc != 3)
		return 2;
	for (long blocks = strtol(argv[1], NULL, 10); blocks > 0; blocks--) {
		uLongf packed_size = sizeof(packed), size = sizeof(unpacked);

		write_text(&state);
		if (compress(packed, &packed_size, text, BLOCK_SIZE) != Z_OK ||
		    uncompress(unpacked, &size, packed, packed_size) != Z_OK ||
		    memcmp(text, unpacked, BLOCK_SIZE) != 0)
			return 1;
		hash = checksum(hash, strtoul(argv[2], NULL, 10));
	}
	return 0;
}
