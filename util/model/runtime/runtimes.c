#include "model/runtime/runtimes.h"

#include "model/runtime/java/hotspot.h"
#include "model/runtime/lua/sysprof.h"

const struct live_runtime_kind live_runtime_kinds[] = { { "java", "[java]", hotspot__new },
							{ .name = NULL } };

struct error *runtime__open(struct runtime **runtime, struct reader *reader,
			    struct machine *machine, struct runtime_naming naming)
{
	return reader->recording.is_sysprof ? sysprof__open(runtime, reader, machine, naming) :
					      NULL;
}
