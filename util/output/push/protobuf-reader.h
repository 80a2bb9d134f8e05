/* Reads a field of a server's answer. */
#pragma once

#include "base/cursor.h"

/* One of them is 0 or empty, and both are if the field is missing. */
struct protobuf_value {
	u64 number;
	struct cursor bytes; /* as many as there are, if the message is cut off */
};

/* The last value of the field, before any damage. */
struct protobuf_value protobuf__find(struct cursor message, u32 field);
