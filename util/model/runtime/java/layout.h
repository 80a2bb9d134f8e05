/* Where a HotSpot VM keeps what we read, from the tables that it exports for debuggers. */
#pragma once

#include "base/error.h"
#include "base/remote.h"

#define OLDEST_JAVA 17
#define NEWEST_JAVA 25

enum vm_field {
	VM_VERSION,
	VM_HEAPS,
	VM_CALL_STUB_RETURN,
	VM_FLAGS,
	VM_NR_FLAGS,
	FLAG_SIZE,
	FLAG_NAME,
	FLAG_ADDRESS,
	FLAG_ORIGIN,
	LIST_LENGTH,
	LIST_ITEMS,
	HEAP_MEMORY,
	HEAP_SEGMENT_MAP,
	HEAP_SEGMENT_SHIFT,
	SPACE_START,
	SPACE_END,
	BLOCK_HEADER_SIZE,
	BLOCK_IS_USED,
	BLOB_NAME,
	BLOB_SIZE,
	BLOB_FRAME_WORDS,
	BLOB_FRAME_COMPLETE,
	BLOB_DATA_OFFSET,
	BLOB_SAFEPOINTS,
	SAFEPOINTS_COUNT,
	NMETHOD_METHOD,
	NMETHOD_ID,
	NMETHOD_POINTS_OFFSET,
	POINT_SIZE,
	POINT_OFFSET,
	POINT_SCOPE,
	METHOD_CONSTANT,
	CONSTANT_SIZE,
	CONSTANT_POOL,
	CONSTANT_FLAGS,
	CONSTANT_CODE_SIZE,
	CONSTANT_NAME_INDEX,
	CONSTANT_WORDS,
	POOL_SIZE,
	POOL_HOLDER,
	POOL_SOURCE_INDEX,
	CLASS_NAME,
	SYMBOL_LENGTH,
	SYMBOL_BODY,

	/* Only some versions have these. */
	FIRST_OPTIONAL_FIELD,
	BLOB_CODE_START = FIRST_OPTIONAL_FIELD,
	BLOB_CODE_OFFSET,
	BLOB_MUTABLE_DATA,
	BLOB_MUTABLE_SIZE,
	BLOB_RELOCATION_SIZE,
	NMETHOD_METADATA_OFFSET,
	NMETHOD_SCOPES_START,
	NMETHOD_SCOPES_OFFSET,
	NMETHOD_DEPENDENCIES_OFFSET,
	NMETHOD_IMMUTABLE_DATA,
	NMETHOD_IMMUTABLE_SIZE,
	NR_VM_FIELDS
};

struct vm_layout {
	struct {
		u64 place; /* an offset, a static field's address, or a type's size */
		u8 size;   /* of its value */
		bool exists;
	} fields[NR_VM_FIELDS];
	u32 version;
};

struct vm {
	struct remote memory;
	struct vm_layout layout;
	u64 now; /* the time of the sample in hand */
};

/* What was read is believed for this long, since the VM may free it and use the place again. */
#define VM_TRUST_NS (50 * 1000 * 1000ULL)

/* @fields and @types are the addresses of gHotSpotVMStructs and gHotSpotVMTypes. */
struct error *vm__read_layout(struct vm *vm, u64 fields, u64 types) __must_check;
/* The address of a flag's value, or 0. Sets @is_default if the user did not give the flag. */
u64 vm__find_flag(struct vm *vm, const char *name, bool *is_default);

static inline bool vm__has(const struct vm *vm, enum vm_field field)
{
	return vm->layout.fields[field].exists;
}

static inline u64 vm__place(const struct vm *vm, enum vm_field field)
{
	return vm->layout.fields[field].place;
}

/* @object is 0 for a static field. */
static inline u64 vm__get(struct vm *vm, u64 object, enum vm_field field)
{
	return remote__number(&vm->memory, object + vm__place(vm, field),
			      vm->layout.fields[field].size);
}

/* From a copy of the object; 0 if that is too short. */
static inline u64 vm__get_copied(const struct vm *vm, const struct strbuf *copy, u64 start,
				 enum vm_field field)
{
	u64 number = 0, size = vm->layout.fields[field].size, at = start + vm__place(vm, field);

	if (at < copy->len && size <= copy->len - at)
		memcpy(&number, copy->data + at, size);
	return number;
}
