#include "format/abi/runtime-frames.h"

/* Other tools take it for the removal of a kernel symbol that they never had, and do nothing. */
#define FUNCTION_TYPE 0x4650

bool record__decode_function(const struct record_header *record, struct function_record *function)
{
	struct ksymbol_record ksymbol;

	if (!record__decode_ksymbol(record, &ksymbol))
		return false;
	*function = (struct function_record){ ksymbol.start, ksymbol.name };
	return ksymbol.type == FUNCTION_TYPE && runtime_of_address(ksymbol.start) < MOST_RUNTIMES;
}

size_t record__begin_function(struct strbuf *out, const struct function_record *function)
{
	size_t start = record__begin(out, PERF_RECORD_KSYMBOL, 0);

	strbuf__add_u64(out, function->start);
	strbuf__add_u32(out, LINES_OF_A_FUNCTION);
	strbuf__add(out, (u16[]){ FUNCTION_TYPE, KSYMBOL_UNREGISTER }, 2 * sizeof(u16));
	record__add_string(out, function->label, sizeof(u64));
	return start;
}
