#include "lua/stream.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static void discard_signal(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	sigtimedwait(&set, NULL, &(struct timespec){ 0 });
}

int stream__flush(struct stream *stream)
{
	sigset_t fatal, before;

	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);
	for (size_t done = 0; done < stream->used && !stream->error;) {
		ssize_t written = write(stream->fd, stream->buffer + done, stream->used - done);

		if (written > 0)
			done += (size_t)written;
		else if (!written || errno != EINTR)
			stream->error = written ? errno : EIO;
		if (stream->error == EPIPE || stream->error == EFBIG)
			discard_signal(stream->error == EPIPE ? SIGPIPE : SIGXFSZ);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	stream->used = 0;
	return stream->error;
}

void stream__byte(struct stream *stream, u8 byte)
{
	if (stream->used == sizeof(stream->buffer))
		stream__flush(stream);
	stream->buffer[stream->used++] = byte;
}

void stream__bytes(struct stream *stream, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		stream__byte(stream, ((const u8 *)bytes)[i]);
}

void stream__number(struct stream *stream, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		stream__byte(stream, (u8)number | 0x80);
	stream__byte(stream, (u8)number);
}

void stream__string(struct stream *stream, const char *text, size_t length)
{
	stream__number(stream, length);
	stream__bytes(stream, text, length);
}
