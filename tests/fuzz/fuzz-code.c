/* Reads bytes as the machine code of a binary without unwind tables. */
#include "binary/unwind/infer.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct code_image code = { .isa = size && bytes[size - 1] % 2 ? &isa_arm64 : &isa_x86_64 };
	struct rule_storage storage;

	vec_push(&code.segments, { bytes, size, 0x1000 });
	infer_rule(&code, 0x1000, &storage);
	code_image__is_dead_end(&code, 0x1000);
	code_image__may_be_returned_to(&code, 0x1000 + size);
	vec_free(&code.segments);
	return 0;
}
