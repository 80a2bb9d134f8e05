#include "output/push/protobuf-reader.h"

#include "output/export/protobuf.h"

static u64 read_varint(struct cursor *message)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		u8 byte = cursor__u8(message);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	message->failed = true;
	return 0;
}

struct protobuf_value protobuf__find(struct cursor message, u32 field)
{
	const struct protobuf_value missing = { .bytes = cursor__over(NULL, 0, false) };
	struct protobuf_value found = missing;

	while (cursor__left(&message)) {
		struct protobuf_value value = missing;
		u64 tag = read_varint(&message), size;

		switch (tag & 7) {
		case PROTOBUF_VARINT:
			value.number = read_varint(&message);
			break;
		case PROTOBUF_BYTES:
			size = read_varint(&message);
			size = MIN(size, cursor__left(&message));
			value.bytes = cursor__over(cursor__take(&message, size), size, false);
			break;
		case PROTOBUF_FIXED64:
		case PROTOBUF_FIXED32:
			cursor__take(&message, (tag & 7) == PROTOBUF_FIXED64 ? 8 : 4);
			break;
		default:
			return found;
		}
		if (tag >> 3 == field && !message.failed)
			found = value;
	}
	return found;
}
