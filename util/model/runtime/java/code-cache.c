#include "model/runtime/java/code-cache.h"

#include <errno.h>

#include "base/text.h"

#define MOST_HEAPS 8
#define LARGEST_BLOB (64 << 20)
#define LARGEST_FRAME_WORDS (1 << 14)
#define FREE_SEGMENT 0xff
/* Both the header of a blob and that of a compiled method fit. */
#define HEADER_SIZE 512

bool code_cache__open(struct code_cache *cache, struct vm *vm)
{
	u64 list = vm__get(vm, 0, VM_HEAPS), items = vm__get(vm, list, LIST_ITEMS);
	u64 count = MIN(vm__get(vm, list, LIST_LENGTH), MOST_HEAPS);

	for (u64 i = 0; i < count; i++) {
		u64 heap = remote__number(&vm->memory, items + i * sizeof(u64), sizeof(u64));
		u64 memory = heap + vm__place(vm, HEAP_MEMORY);

		vec_push(&cache->heaps,
			 { vm__get(vm, memory, SPACE_START), vm__get(vm, memory, SPACE_END),
			   vm__get(vm, heap + vm__place(vm, HEAP_SEGMENT_MAP), SPACE_START),
			   (u32)MIN(vm__get(vm, heap, HEAP_SEGMENT_SHIFT), 31) });
	}
	if (vm->memory.failure)
		cache->heaps.len = 0;
	return cache->heaps.len;
}

static const struct code_heap *heap_of(const struct code_cache *cache, u64 address)
{
	vec_for_each(heap, &cache->heaps) {
		if (address >= heap->start && address < heap->end)
			return heap;
	}
	return NULL;
}

bool code_cache__holds(const struct code_cache *cache, u64 address)
{
	return heap_of(cache, address);
}

/* Each segment's byte says how far back to go towards the start of its block. 0 if it is free. */
static u64 find_start(const struct code_heap *heap, struct vm *vm, u64 address)
{
	u64 segment = (address - heap->start) >> heap->segment_shift, hop, block;

	while ((hop = remote__number(&vm->memory, heap->segment_map + segment, 1))) {
		if (hop == FREE_SEGMENT || hop > segment)
			return 0;
		segment -= hop;
	}
	block = heap->start + (segment << heap->segment_shift);
	return vm__get(vm, block, BLOCK_IS_USED) && !vm->memory.failure ?
		       block + vm__place(vm, BLOCK_HEADER_SIZE) :
		       0;
}

static void copy_between(struct vm *vm, u64 start, u64 end, struct strbuf *bytes)
{
	if (end - start > LARGEST_BLOB)
		vm->memory.failure = EINVAL;
	else
		remote__copy(&vm->memory, start, end - start, bytes);
}

/* From Java 23 these lie outside the blob. */
static void copy_scopes(struct blob *blob, struct vm *vm, const struct strbuf *header)
{
	u64 points = vm__get_copied(vm, header, 0, NMETHOD_POINTS_OFFSET);

	if (vm__has(vm, NMETHOD_IMMUTABLE_DATA)) {
		u64 data = vm__get_copied(vm, header, 0, NMETHOD_IMMUTABLE_DATA);
		u64 scopes = data + vm__get_copied(vm, header, 0, NMETHOD_SCOPES_OFFSET);

		copy_between(vm, data + points, scopes, &blob->points);
		copy_between(vm, scopes,
			     data + vm__get_copied(vm, header, 0, NMETHOD_IMMUTABLE_SIZE),
			     &blob->scopes);
	} else {
		copy_between(vm, vm__get_copied(vm, header, 0, NMETHOD_SCOPES_START),
			     blob->start + points, &blob->scopes);
		copy_between(vm, blob->start + points,
			     blob->start +
				     vm__get_copied(vm, header, 0, NMETHOD_DEPENDENCIES_OFFSET),
			     &blob->points);
	}
}

/* From Java 23 its offset counts from the blob's data, and from 25 it lies outside the blob too. */
static void copy_metadata(struct blob *blob, struct vm *vm, const struct strbuf *header)
{
	if (vm__has(vm, BLOB_MUTABLE_DATA)) {
		u64 data = vm__get_copied(vm, header, 0, BLOB_MUTABLE_DATA);

		copy_between(vm, data + vm__get_copied(vm, header, 0, BLOB_RELOCATION_SIZE),
			     data + vm__get_copied(vm, header, 0, BLOB_MUTABLE_SIZE),
			     &blob->metadata);
	} else {
		u64 base = vm__has(vm, NMETHOD_IMMUTABLE_DATA) ?
				   vm__get_copied(vm, header, 0, BLOB_DATA_OFFSET) :
				   0;
		u64 end = vm__has(vm, NMETHOD_SCOPES_START) ?
				  vm__get_copied(vm, header, 0, NMETHOD_SCOPES_START) :
				  blob->start + blob->size;

		copy_between(vm,
			     blob->start + base +
				     vm__get_copied(vm, header, 0, NMETHOD_METADATA_OFFSET),
			     end, &blob->metadata);
	}
}

/*
 * The VM's flag does not tell, since a method may be older than its setting. Without the flag, a
 * method has scopes only at its safepoints.
 */
static bool has_more_than_safepoints(const struct blob *blob, struct vm *vm,
				     const struct strbuf *header)
{
	u64 safepoints = vm__get_copied(vm, header, 0, BLOB_SAFEPOINTS), scoped = 0;

	for (u64 point = 0; point < blob->points.len; point += vm__place(vm, POINT_SIZE))
		scoped += vm__get_copied(vm, &blob->points, point, POINT_SCOPE) != 0;
	return scoped > (safepoints ? vm__get(vm, safepoints, SAFEPOINTS_COUNT) : 0);
}

static void describe(struct blob *blob, struct vm *vm, const struct strbuf *header)
{
	u64 words = vm__get_copied(vm, header, 0, BLOB_FRAME_WORDS);

	remote__read_start(&vm->memory, vm__get_copied(vm, header, 0, BLOB_NAME), blob->name,
			   sizeof(blob->name));
	blob->kind = str_equal(blob->name, "nmethod") || str_equal(blob->name, "native nmethod") ?
			     BLOB_COMPILED :
		     str_equal(blob->name, "Interpreter") ? BLOB_INTERPRETER :
							    BLOB_STUB;
	blob->size = vm__get_copied(vm, header, 0, BLOB_SIZE);
	blob->code = vm__has(vm, BLOB_CODE_START) ?
			     vm__get_copied(vm, header, 0, BLOB_CODE_START) :
			     blob->start + vm__get_copied(vm, header, 0, BLOB_CODE_OFFSET);
	blob->frame_size = words <= LARGEST_FRAME_WORDS ? (u32)(words * sizeof(u64)) : 0;
	blob->frame_complete = (u32)vm__get_copied(vm, header, 0, BLOB_FRAME_COMPLETE);
	if (blob->kind == BLOB_COMPILED) {
		blob->method = vm__get_copied(vm, header, 0, NMETHOD_METHOD);
		copy_between(vm, blob->code,
			     blob->start + vm__get_copied(vm, header, 0, BLOB_DATA_OFFSET),
			     &blob->instructions);
		copy_scopes(blob, vm, header);
		copy_metadata(blob, vm, header);
		blob->describes_all_code = has_more_than_safepoints(blob, vm, header);
	}
	if (vm->memory.failure || !*blob->name)
		blob->kind = BLOB_GONE;
}

/* Where a compiled method has its number, any other blob has code, which does as well. */
static u64 identity_of(const struct vm *vm, const struct strbuf *header)
{
	return vm__get_copied(vm, header, 0, BLOB_NAME) ^
	       vm__get_copied(vm, header, 0, BLOB_SIZE) << 40 ^
	       vm__get_copied(vm, header, 0, NMETHOD_ID) * 0x9e3779b97f4a7c15ULL;
}

static u32 read_blob(struct code_cache *cache, struct vm *vm, u64 start)
{
	u32 index = hashmap__add(&cache->blob_by_start, start, 0, cache->blobs.len);
	struct blob *blob;
	STRBUF(header);

	if (index == cache->blobs.len)
		vec_push(&cache->blobs, xcalloc(1, sizeof(*blob)));
	blob = cache->blobs.items[index];
	strbuf__fill(&header, '\0', HEADER_SIZE);
	remote__read_start(&vm->memory, start, header.data, header.len);
	blob->checked_at = vm->now;
	if (blob->kind == BLOB_GONE || blob->identity != identity_of(vm, &header)) {
		blob->start = start;
		blob->identity = identity_of(vm, &header);
		describe(blob, vm, &header);
	}
	return index;
}

static bool blob__holds(const struct blob *blob, u64 address)
{
	return blob && blob->kind != BLOB_GONE && address >= blob->code &&
	       address - blob->start < blob->size;
}

/* Once the process has gone, the latest blob that was known to lie there stands. */
static u32 find_among_known(const struct code_cache *cache, u64 address)
{
	u32 latest = NO_ID;

	for (u32 i = 0; i < cache->blobs.len; i++) {
		if (blob__holds(cache->blobs.items[i], address) &&
		    (latest == NO_ID ||
		     cache->blobs.items[i]->checked_at > cache->blobs.items[latest]->checked_at))
			latest = i;
	}
	return latest;
}

const struct blob *code_cache__find(struct code_cache *cache, struct vm *vm, u64 address)
{
	const struct code_heap *heap = heap_of(cache, address);
	u64 segment = heap ? address >> heap->segment_shift : 0, start;
	u32 index = hashmap__get(&cache->blob_by_segment, segment, 0);
	const struct blob *blob = index == NO_ID ? NULL : cache->blobs.items[index];

	if (!heap)
		return NULL;
	if (blob__holds(blob, address) && vm->now - blob->checked_at <= VM_TRUST_NS)
		return blob;
	vm->memory.failure = 0;
	start = find_start(heap, vm, address);
	index = start			    ? read_blob(cache, vm, start) :
		vm->memory.failure == ESRCH ? find_among_known(cache, address) :
					      NO_ID;
	if (index == NO_ID || !blob__holds(cache->blobs.items[index], address))
		return NULL;
	cache->blobs.items[index]->checked_at = vm->now;
	hashmap__put(&cache->blob_by_segment, segment, 0, index);
	return cache->blobs.items[index];
}

void code_cache__free(struct code_cache *cache)
{
	vec_for_each(blob, &cache->blobs) {
		strbuf__free(&(*blob)->instructions);
		strbuf__free(&(*blob)->points);
		strbuf__free(&(*blob)->scopes);
		strbuf__free(&(*blob)->metadata);
		free(*blob);
	}
	vec_free(&cache->blobs);
	vec_free(&cache->heaps);
	hashmap__free(&cache->blob_by_segment);
	hashmap__free(&cache->blob_by_start);
}
