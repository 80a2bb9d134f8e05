#include "model/runtime/java/streams.h"

#include "base/cursor.h"

#define FIRST_WITHOUT_ZERO_BYTES 20
#define LONGEST_NUMBER 5
#define CONTINUING_BYTE 192
#define LONG_PAIR 0xff

/* Each byte counts in full, at 64 times the weight of the one before. */
static u32 read_unsigned(struct cursor *bytes, u32 version)
{
	u32 sum = 0, excluded = version >= FIRST_WITHOUT_ZERO_BYTES;

	for (u32 i = 0; i < LONGEST_NUMBER; i++) {
		u32 byte = cursor__u8(bytes);

		sum += (byte - excluded) << 6 * i;
		if (byte < CONTINUING_BYTE)
			break;
	}
	return sum;
}

/* As two's complement. The sign is the lowest bit. */
static u32 read_signed(struct cursor *bytes, u32 version)
{
	u32 folded = read_unsigned(bytes, version);

	return folded >> 1 ^ (0 - (folded & 1));
}

bool scope__decode(struct scope *scope, const struct strbuf *scopes, u32 offset, u32 version)
{
	struct cursor bytes = cursor__over(scopes->data, scopes->len, false);

	cursor__take(&bytes, offset);
	scope->caller = read_unsigned(&bytes, version);
	scope->method_index = read_unsigned(&bytes, version);
	scope->bytecode = (s32)(read_unsigned(&bytes, version) - 1);
	return !bytes.failed && scope->caller < offset && scope->method_index;
}

/* The entries need not be in order: loops are tested at their ends. */
u32 line_table__find(const struct strbuf *table, u32 bytecode, u32 version)
{
	struct cursor bytes = cursor__over(table->data, table->len, false);
	u32 start = 0, line = 0, best_start = 0, best_line = 0;

	for (u8 pair; (pair = cursor__u8(&bytes));) {
		start += pair == LONG_PAIR ? read_signed(&bytes, version) : (u32)pair >> 3;
		line += pair == LONG_PAIR ? read_signed(&bytes, version) : pair & 7U;
		if (start <= bytecode && start >= best_start && !bytes.failed) {
			best_start = start;
			best_line = line;
		}
	}
	return best_line;
}
