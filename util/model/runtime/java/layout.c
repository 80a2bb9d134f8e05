#include "model/runtime/java/layout.h"

#include "base/intern.h"
#include "base/text.h"

/* The tables have about a thousand entries. */
#define MOST_ENTRIES 10000
#define LONGEST_NAME 96
#define FLAG_ORIGIN_MASK 15

struct field_entry {
	u64 owner, name, type;
	s32 is_static;
	u64 offset, address;
};

struct type_entry {
	u64 name, parent;
	s32 is_object, is_integer, is_unsigned;
	u64 size;
};

/* The owners are alternatives. Without a field's name, it is the owner's size that is wanted. */
static const struct {
	const char *owners, *name;
} wanted[NR_VM_FIELDS] = {
	[VM_VERSION] = { "Abstract_VM_Version", "_vm_major_version" },
	[VM_HEAPS] = { "CodeCache", "_heaps" },
	[VM_CALL_STUB_RETURN] = { "StubRoutines", "_call_stub_return_address" },
	[VM_FLAGS] = { "JVMFlag", "flags" },
	[VM_NR_FLAGS] = { "JVMFlag", "numFlags" },
	[FLAG_SIZE] = { "JVMFlag", NULL },
	[FLAG_NAME] = { "JVMFlag", "_name" },
	[FLAG_ADDRESS] = { "JVMFlag", "_addr" },
	[FLAG_ORIGIN] = { "JVMFlag", "_flags" },
	[LIST_LENGTH] = { "GrowableArrayBase", "_len" },
	[LIST_ITEMS] = { "GrowableArray<int>", "_data" },
	[HEAP_MEMORY] = { "CodeHeap", "_memory" },
	[HEAP_SEGMENT_MAP] = { "CodeHeap", "_segmap" },
	[HEAP_SEGMENT_SHIFT] = { "CodeHeap", "_log2_segment_size" },
	[SPACE_START] = { "VirtualSpace", "_low_boundary" },
	[SPACE_END] = { "VirtualSpace", "_high_boundary" },
	[BLOCK_HEADER_SIZE] = { "HeapBlock", NULL },
	[BLOCK_IS_USED] = { "HeapBlock::Header", "_used" },
	[BLOB_NAME] = { "CodeBlob", "_name" },
	[BLOB_SIZE] = { "CodeBlob", "_size" },
	[BLOB_FRAME_WORDS] = { "CodeBlob", "_frame_size" },
	[BLOB_FRAME_COMPLETE] = { "CodeBlob", "_frame_complete_offset" },
	[BLOB_DATA_OFFSET] = { "CodeBlob", "_data_offset" },
	[BLOB_SAFEPOINTS] = { "CodeBlob", "_oop_maps" },
	[SAFEPOINTS_COUNT] = { "ImmutableOopMapSet", "_count" },
	[NMETHOD_METHOD] = { "nmethod CompiledMethod", "_method" },
	[NMETHOD_ID] = { "nmethod", "_compile_id" },
	[NMETHOD_POINTS_OFFSET] = { "nmethod", "_scopes_pcs_offset" },
	[POINT_SIZE] = { "PcDesc", NULL },
	[POINT_OFFSET] = { "PcDesc", "_pc_offset" },
	[POINT_SCOPE] = { "PcDesc", "_scope_decode_offset" },
	[METHOD_CONSTANT] = { "Method", "_constMethod" },
	[CONSTANT_SIZE] = { "ConstMethod", NULL },
	[CONSTANT_POOL] = { "ConstMethod", "_constants" },
	[CONSTANT_FLAGS] = { "ConstMethod", "_flags _flags._flags" },
	[CONSTANT_CODE_SIZE] = { "ConstMethod", "_code_size" },
	[CONSTANT_NAME_INDEX] = { "ConstMethod", "_name_index" },
	[CONSTANT_WORDS] = { "ConstMethod", "_constMethod_size" },
	[POOL_SIZE] = { "ConstantPool", NULL },
	[POOL_HOLDER] = { "ConstantPool", "_pool_holder" },
	[POOL_SOURCE_INDEX] = { "ConstantPool", "_source_file_name_index" },
	[CLASS_NAME] = { "Klass", "_name" },
	[SYMBOL_LENGTH] = { "Symbol", "_length" },
	[SYMBOL_BODY] = { "Symbol", "_body" },
	[BLOB_CODE_START] = { "CodeBlob", "_code_begin" },
	[BLOB_CODE_OFFSET] = { "CodeBlob", "_code_offset" },
	[BLOB_MUTABLE_DATA] = { "CodeBlob", "_mutable_data" },
	[BLOB_MUTABLE_SIZE] = { "CodeBlob", "_mutable_data_size" },
	[BLOB_RELOCATION_SIZE] = { "CodeBlob", "_relocation_size" },
	[NMETHOD_METADATA_OFFSET] = { "nmethod", "_metadata_offset" },
	[NMETHOD_SCOPES_START] = { "CompiledMethod", "_scopes_data_begin" },
	[NMETHOD_SCOPES_OFFSET] = { "nmethod", "_scopes_data_offset" },
	[NMETHOD_DEPENDENCIES_OFFSET] = { "nmethod", "_dependencies_offset" },
	[NMETHOD_IMMUTABLE_DATA] = { "nmethod", "_immutable_data" },
	[NMETHOD_IMMUTABLE_SIZE] = { "nmethod", "_immutable_data_size" },
};

struct type_sizes {
	struct intern_table names;
	u64_vec sizes;
};

struct name {
	char text[LONGEST_NAME];
};

static struct name name_at(struct vm *vm, u64 address)
{
	struct name name;

	remote__read_start(&vm->memory, address, name.text, sizeof(name.text));
	return name;
}

/* What the table does not list is a pointer. */
static u64 size_of(const struct type_sizes *types, const char *name)
{
	u32 index = intern__find(&types->names, name, strlen(name));

	return index == NO_ID ? sizeof(u64) : types->sizes.items[index];
}

static void read_types(struct vm *vm, u64 table, struct type_sizes *types)
{
	struct type_entry entry;

	for (u64 i = 0;
	     i < MOST_ENTRIES &&
	     remote__read(&vm->memory, table + i * sizeof(entry), &entry, sizeof(entry)) &&
	     entry.name;
	     i++) {
		struct name name = name_at(vm, entry.name);

		if (intern__add_str(&types->names, name.text) == types->sizes.len)
			vec_push(&types->sizes, entry.size);
		for (enum vm_field field = 0; field < NR_VM_FIELDS; field++) {
			if (!wanted[field].name && str_equal(name.text, wanted[field].owners)) {
				vm->layout.fields[field].place = entry.size;
				vm->layout.fields[field].exists = true;
			}
		}
	}
}

static void take_field(struct vm *vm, const struct field_entry *entry,
		       const struct type_sizes *types)
{
	struct name owner = name_at(vm, entry->owner), name = name_at(vm, entry->name);

	for (enum vm_field field = 0; field < NR_VM_FIELDS; field++) {
		if (!wanted[field].name || !str_is_among(owner.text, wanted[field].owners) ||
		    !str_is_among(name.text, wanted[field].name))
			continue;
		vm->layout.fields[field].place = entry->is_static ? entry->address : entry->offset;
		vm->layout.fields[field].size =
			(u8)MIN(size_of(types, name_at(vm, entry->type).text), sizeof(u64));
		vm->layout.fields[field].exists = true;
	}
}

static bool has_code_layout(const struct vm *vm)
{
	bool is_inside =
		vm__has(vm, NMETHOD_SCOPES_START) && vm__has(vm, NMETHOD_DEPENDENCIES_OFFSET);
	bool is_apart = vm__has(vm, NMETHOD_IMMUTABLE_DATA) &&
			vm__has(vm, NMETHOD_IMMUTABLE_SIZE) && vm__has(vm, NMETHOD_SCOPES_OFFSET);
	bool is_mutable = vm__has(vm, BLOB_MUTABLE_DATA) && vm__has(vm, BLOB_MUTABLE_SIZE) &&
			  vm__has(vm, BLOB_RELOCATION_SIZE);

	return (vm__has(vm, BLOB_CODE_START) || vm__has(vm, BLOB_CODE_OFFSET)) &&
	       (is_inside || is_apart) && (is_mutable || vm__has(vm, NMETHOD_METADATA_OFFSET));
}

static struct error *check_layout(struct vm *vm)
{
	u32 version = vm->layout.version =
		vm__has(vm, VM_VERSION) ? (u32)vm__get(vm, 0, VM_VERSION) : 0;

	if (vm->memory.failure)
		return error__system(vm->memory.failure, "its memory cannot be read");
	if (version < OLDEST_JAVA || version > NEWEST_JAVA)
		return error__new("it is Java %u, and %d to %d are known", version, OLDEST_JAVA,
				  NEWEST_JAVA);
	for (enum vm_field field = 0; field < FIRST_OPTIONAL_FIELD; field++) {
		if (!vm__has(vm, field))
			return error__new("its VM does not describe %s %s", wanted[field].owners,
					  wanted[field].name ?: "");
	}
	return has_code_layout(vm) && vm__place(vm, POINT_SIZE) ?
		       NULL :
		       error__new("its VM lays compiled code out in an unknown way");
}

struct error *vm__read_layout(struct vm *vm, u64 fields, u64 types)
{
	u64 table = remote__number(&vm->memory, fields, sizeof(u64));
	struct type_sizes sizes = { 0 };
	struct field_entry entry;

	read_types(vm, remote__number(&vm->memory, types, sizeof(u64)), &sizes);
	for (u64 i = 0;
	     i < MOST_ENTRIES &&
	     remote__read(&vm->memory, table + i * sizeof(entry), &entry, sizeof(entry)) &&
	     entry.owner;
	     i++)
		take_field(vm, &entry, &sizes);
	intern__free(&sizes.names);
	vec_free(&sizes.sizes);
	return check_layout(vm);
}

u64 vm__find_flag(struct vm *vm, const char *name, bool *is_default)
{
	u64 flag = vm__get(vm, 0, VM_FLAGS);

	for (u64 left = MIN(vm__get(vm, 0, VM_NR_FLAGS), MOST_ENTRIES); left--;
	     flag += vm__place(vm, FLAG_SIZE)) {
		if (!str_equal(name_at(vm, vm__get(vm, flag, FLAG_NAME)).text, name))
			continue;
		*is_default = !(vm__get(vm, flag, FLAG_ORIGIN) & FLAG_ORIGIN_MASK);
		return vm__get(vm, flag, FLAG_ADDRESS);
	}
	return 0;
}
