#include "format/abi/byte-order.h"

void swap_bytes(void *bytes, size_t size)
{
	u8 *byte = bytes;

	for (size_t i = 0; i < size / 2; i++) {
		u8 first = byte[i];

		byte[i] = byte[size - 1 - i];
		byte[size - 1 - i] = first;
	}
}

u64 swap_bitfields(u64 word, const u8 *widths, size_t count)
{
	const bool host_is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
	u64 foreign = __builtin_bswap64(word);
	u64 native = 0;

	for (unsigned int low = 0, field = 0, width; low < 64; low += width, field++) {
		unsigned int high;

		width = field < count ? widths[field] : 1;
		high = 64 - low - width;
		native |= (foreign >> (host_is_little ? high : low) & ((1ULL << width) - 1))
			  << (host_is_little ? low : high);
	}
	return native;
}
