/* A binary's SDT notes, and the arguments in them. */
#include "cmd/probe/sdt.h"
#include "tests/fuzz/fuzz.h"

static void parse_arguments(const char *text)
{
	autovec sdt_arguments arguments = { 0 };
	struct arena arena = { 0 };

	sdt_arguments__parse(&arguments, text, assembly_x86_64.probes, &arena);
	sdt_arguments__parse(&arguments, text, assembly_arm64.probes, &arena);
	arena__free(&arena);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	autoelf struct elf_file *file = elf_file__open(fuzz_input_file(bytes, size));
	autofree char *text = xstrndup((const char *)bytes, size);
	autovec sdt_notes notes = { 0 };

	parse_arguments(text);
	if (file)
		sdt_notes__read(&notes, file);
	vec_for_each(note, &notes)
		parse_arguments(note->arguments);
	return 0;
}
