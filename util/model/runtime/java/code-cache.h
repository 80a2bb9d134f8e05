/* The code that a VM has generated, a blob at a time. All zeroes is empty. */
#pragma once

#include "base/hashmap.h"
#include "base/vec.h"
#include "model/runtime/java/layout.h"

enum blob_kind {
	BLOB_GONE,
	BLOB_STUB,
	BLOB_INTERPRETER,
	BLOB_COMPILED,
};

struct blob {
	enum blob_kind kind;
	char name[64];
	u64 start, size;
	u64 code;	    /* the address that offsets count from */
	u32 frame_size;	    /* with the return address; 0 if it does not say */
	u32 frame_complete; /* an offset */

	/* Of a compiled method. */
	u64 method;
	struct strbuf instructions;
	struct strbuf points; /* by offset, each with its scope */
	struct strbuf scopes;
	struct strbuf metadata;	 /* the methods of the scopes are among these addresses */
	bool describes_all_code; /* and not only its calls and loop ends */

	/* Private. */
	u64 identity, checked_at;
};

struct code_heap {
	u64 start, end, segment_map;
	u32 segment_shift;
};

struct code_cache {
	VEC(struct code_heap) heaps;
	struct hashmap blob_by_segment, blob_by_start;
	VEC(struct blob *) blobs;
};

/* Returns false if the VM has none yet. */
bool code_cache__open(struct code_cache *cache, struct vm *vm);
bool code_cache__holds(const struct code_cache *cache, u64 address);
/* Or NULL. It lasts as long as the cache, but a later call may give it other contents. */
const struct blob *code_cache__find(struct code_cache *cache, struct vm *vm, u64 address);
void code_cache__free(struct code_cache *cache);
