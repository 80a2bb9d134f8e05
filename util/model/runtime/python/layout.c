#include "model/runtime/python/layout.h"

#include "base/compiler.h"

#define OFFSET_TABLE_COOKIE "xdebugpy"
#define IS_FREE_THREADED_AT 16
#define FIRST_WITH_OFFSET_TABLE 13

#define OBJECTS                                                                     \
	.object_type = 8, .object_size = 16, .bytes_data = 32, .string_length = 16, \
	.string_state = 32

// clang-format off
/* Up to 3.12 these are the offsets. From 3.13 they are where Python's own table has each. */
static const struct python_layout layouts[] = {
	{ 9, .runtime_interpreters = 32, .interpreter_threads = 8,
	  .thread_next = 8, .thread_id = 176, .thread_frame = 24,
	  .frame_previous = 24, .frame_code = 32, .frame_instruction = 104,
	  .code_name = 112, .code_path = 104, .code_first_line = 40, .code_line_table = 120,
	  OBJECTS, .string_header_size = 48 },
	{ 10, .runtime_interpreters = 32, .interpreter_threads = 8,
	  .thread_next = 8, .thread_id = 176, .thread_frame = 24,
	  .thread_call = 48, .call_previous = 8,
	  .frame_previous = 24, .frame_code = 32, .frame_instruction = 96,
	  .code_name = 112, .code_path = 104, .code_first_line = 40, .code_line_table = 120,
	  OBJECTS, .string_header_size = 48 },
	{ 11, .runtime_interpreters = 40, .interpreter_threads = 16,
	  .thread_next = 8, .thread_id = 152,
	  .thread_call = 56, .call_previous = 16, .call_frame = 8,
	  .frame_previous = 48, .frame_code = 32, .frame_instruction = 56, .frame_kind = 68,
	  .code_name = 128, .code_path = 112, .code_first_line = 72, .code_line_table = 136,
	  .code_instructions = 184, OBJECTS, .string_header_size = 48 },
	{ 12, .runtime_interpreters = 40, .interpreter_threads = 72,
	  .thread_next = 8, .thread_id = 136,
	  .thread_call = 56, .call_previous = 8, .call_frame = 0,
	  .frame_previous = 8, .frame_code = 0, .frame_instruction = 56, .frame_kind = 70,
	  .code_name = 128, .code_path = 112, .code_first_line = 68, .code_line_table = 136,
	  .code_instructions = 192, OBJECTS, .string_header_size = 40 },
	{ 13, .runtime_interpreters = 40, .interpreter_next = 64, .interpreter_threads = 72,
	  .thread_next = 168, .thread_id = 192, .thread_frame = 184,
	  .frame_previous = 232, .frame_code = 240, .frame_instruction = 248, .frame_kind = 264,
	  .code_name = 296, .code_path = 280, .code_first_line = 312, .code_line_table = 304,
	  .code_instructions = 344, .object_type = 360, .object_size = 520, .bytes_data = 528,
	  .string_length = 552, .string_state = 544, .string_header_size = 560 },
	{ 14, .runtime_interpreters = 40, .interpreter_next = 64, .interpreter_threads = 72,
	  .thread_next = 192, .thread_id = 216, .thread_frame = 208,
	  .frame_previous = 256, .frame_code = 264, .frame_instruction = 272, .frame_kind = 288,
	  .frame_copy_of_code = 304, .code_copies = 392,
	  .code_name = 336, .code_path = 320, .code_first_line = 352, .code_line_table = 344,
	  .code_instructions = 384, .object_type = 408, .object_size = 600, .bytes_data = 608,
	  .string_length = 632, .string_state = 624, .string_header_size = 640 },
};
// clang-format on

/* Py_Version came with 3.11. The two before it are known by a function that each added. */
static unsigned int find_minor_version(struct python_symbols *symbols)
{
	u64 address = symbols->find(symbols, "Py_Version");
	const void *version = address ? symbols->bytes(symbols, address, sizeof(u32)) : NULL;

	if (version)
		return load_u32(version) >> 24 == 3 ? load_u32(version) >> 16 & 0xff : 0;
	if (symbols->find(symbols, "PyIter_Send"))
		return 10;
	return symbols->find(symbols, "PyCMethod_New") ? 9 : 0;
}

static bool read_offset_table(struct python_layout *layout, const u8 *table)
{
	u16 members[sizeof(*layout) / sizeof(u16)];

	if (!table || memcmp(table, OFFSET_TABLE_COOKIE, strlen(OFFSET_TABLE_COOKIE)) != 0)
		return false;
	memcpy(members, layout, sizeof(members));
	for (size_t i = 1; i < ARRAY_SIZE(members); i++) {
		u64 offset = members[i] ? load_u64(table + members[i]) : 0;

		if (offset > UINT16_MAX)
			return false;
		members[i] = (u16)offset;
	}
	memcpy(layout, members, sizeof(members));
	return true;
}

enum python_verdict python_process__describe(struct python_process *process,
					     struct python_symbols *symbols)
{
	struct python_layout *layout = &process->layout;
	const u8 *table;
	unsigned int minor;

	*process = (struct python_process){ symbols->find(symbols, "_PyRuntime"),
					    .code_type = symbols->find(symbols, "PyCode_Type") };
	if (!process->code_type || !symbols->find(symbols, "PyEval_EvalCode"))
		return PYTHON_ABSENT;
	minor = layout->minor_version = (u16)find_minor_version(symbols);
	if (minor < OLDEST_PYTHON || minor > NEWEST_PYTHON || !process->runtime)
		return PYTHON_OF_UNKNOWN_VERSION;
	*layout = layouts[minor - OLDEST_PYTHON];
	if (minor < FIRST_WITH_OFFSET_TABLE) {
		layout->string_kind_shift = 2;
		/* A build that traces references has larger objects. */
		return symbols->find(symbols, "_Py_ForgetReference") ? PYTHON_OF_UNKNOWN_BUILD :
								       PYTHON_KNOWN;
	}
	table = symbols->bytes(symbols, process->runtime, PYTHON_OFFSET_TABLE_SIZE);
	if (!read_offset_table(layout, table))
		return PYTHON_OF_UNKNOWN_BUILD;
	layout->string_kind_shift = minor >= 14 && load_u64(table + IS_FREE_THREADED_AT) ? 8 : 2;
	return PYTHON_KNOWN;
}
