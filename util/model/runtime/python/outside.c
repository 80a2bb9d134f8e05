#include "model/runtime/python/outside.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/remote.h"
#include "model/runtime/python/walker.h"

#define CHUNK_SIZE 1024
#define CACHED_CHUNKS 16
#define MOST_THREADS 65536
#define LARGEST_TABLE (16U << 20)

/* A walk reads many small fields that lie close together. */
struct python_reader {
	struct remote memory;
	u64 starts[CACHED_CHUNKS];
	u8 chunks[CACHED_CHUNKS][CHUNK_SIZE];
};

static inline bool python_reader__copy(struct python_reader *reader, u64 address, void *to,
				       u64 size)
{
	u64 start = address / CHUNK_SIZE * CHUNK_SIZE;
	size_t slot = address / CHUNK_SIZE % CACHED_CHUNKS;

	if (!start || size > CHUNK_SIZE - (address - start))
		return start && remote__read(&reader->memory, address, to, size);
	if (reader->starts[slot] != start)
		reader->starts[slot] =
			remote__read(&reader->memory, start, reader->chunks[slot], CHUNK_SIZE) ?
				start :
				0;
	memcpy(to, reader->chunks[slot] + (address - start), size);
	return reader->starts[slot] == start;
}

static inline void python_reader__expect(struct python_reader *reader, u64 address, u64 size)
{
}

/* A blocked thread's code stays, so it is read once its name is wanted. */
static inline bool python_reader__is_news(struct python_reader *reader, u64 key)
{
	return false;
}

bool python_walk__read_thread(struct python_walk *walk, s32 tid)
{
	struct python_reader reader = { .memory.pid = tid };
	uintptr_t descriptor = 0;
	size_t size;

	/* The list lies in the thread's descriptor. */
	if (syscall(SYS_get_robust_list, tid, &descriptor, &size) || !descriptor)
		return false;
	python_walk__begin_search(walk, &reader);
	for (size_t seen = 0; python_walk__search(walk, &reader, descriptor); seen++) {
		if (seen == MOST_THREADS)
			return false;
	}
	python_walk__begin(walk, &reader, walk->thread);
	while (python_walk__step(walk, &reader))
		continue;
	return walk->thread != 0;
}

bool python_process__read_code(const struct python_process *process, s32 pid,
			       const struct python_item *frame, struct strbuf *description)
{
	struct python_reader reader = { .memory.pid = pid };
	struct python_code code;
	u32 fingerprint;

	strbuf__clear(description);
	if (!python_code__describe(&process->layout, &reader, frame->address,
				   (void *)strbuf__extend(description, LARGEST_PYTHON_CODE)))
		return false;
	memcpy(&code, description->data, sizeof(code));
	code.table_size = MIN(code.whole_table_size, LARGEST_TABLE);
	memcpy(description->data, &code, sizeof(code));
	strbuf__set_len(description, sizeof(code) + code.name.size + code.path.size);
	if (!remote__read(&reader.memory, code.table_address,
			  strbuf__extend(description, code.table_size), code.table_size))
		return false;
	/* Read afresh and last, so that it vouches for all the rest. */
	memset(reader.starts, 0, sizeof(reader.starts));
	fingerprint = python_code__fingerprint(process, &reader, frame->address);
	return fingerprint == frame->fingerprint ||
	       (fingerprint && python_code__mix(&process->layout, &reader, frame->address, 0) ==
				       frame->fingerprint);
}
