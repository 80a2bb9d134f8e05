/* A sysprof file's outgoing bytes. Safe in a signal handler, with one owner at a time. */
#pragma once

#include <sys/types.h>

#include "base/compiler.h"

struct stream {
	int fd;	   /* or -1 */
	int error; /* the first errno value of a write; nothing more is written then */
	dev_t device;
	ino_t inode;
	size_t used;
	u8 buffer[64 << 10];
};

/* Empties the file. Returns 0 or an errno value, which is EBUSY if another process is writing it.
 */
int stream__open(struct stream *stream, const char *path);
/* Does not flush. A failure goes to stream->error. */
void stream__close(struct stream *stream);

void stream__bytes(struct stream *stream, const void *bytes, size_t size);
void stream__byte(struct stream *stream, u8 byte);
/* As unsigned LEB128. */
void stream__number(struct stream *stream, u64 number);
void stream__string(struct stream *stream, const char *text, size_t length);
/* Returns stream->error. A closed pipe or a file size limit is an error here, and no signal. */
int stream__flush(struct stream *stream);
