/* The numbers of DWARF's tables and expressions. */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

static inline u64 read_leb128(struct cursor *cursor, bool is_signed)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		u8 byte = cursor__u8(cursor);

		value |= (u64)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
	}
	cursor->failed = true;
	return 0;
}

static inline u64 read_number(struct cursor *cursor, u8 encoding)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return read_leb128(cursor, encoding & DW_EH_PE_signed);
	case DW_EH_PE_udata2:
		return cursor__u16(cursor);
	case DW_EH_PE_sdata2:
		return (u64)(int16_t)cursor__u16(cursor);
	case DW_EH_PE_udata4:
		return cursor__u32(cursor);
	case DW_EH_PE_sdata4:
		return (u64)(s32)cursor__u32(cursor);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor__u64(cursor);
	default:
		cursor->failed = true;
		return 0;
	}
}
