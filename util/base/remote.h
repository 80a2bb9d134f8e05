/* The memory of a running process. A read that fails gives zeroes, and stays noted. */
#pragma once

#include "base/strbuf.h"

struct remote {
	s32 pid;
	int failure; /* an errno value, until the caller clears it */
};

bool remote__read(struct remote *remote, u64 address, void *bytes, size_t size);
/* Replaces the contents of @bytes. */
bool remote__copy(struct remote *remote, u64 address, size_t size, struct strbuf *bytes);
/* Of up to 8 bytes. */
u64 remote__number(struct remote *remote, u64 address, size_t size);
/* As much as can be read, which is no failure. The rest is zeroes, and so is the last byte. */
void remote__read_start(struct remote *remote, u64 address, void *bytes, size_t size);
void remote__write_byte(struct remote *remote, u64 address, u8 byte);
