#include "model/runtime/runtimes.h"

#include "model/runtime/java/hotspot.h"
#include "model/runtime/lua/sysprof.h"
#include "model/runtime/python/python.h"

const struct live_runtime_kind live_runtime_kinds[NR_LIVE_RUNTIMES] = {
	[LIVE_JAVA] = { "java", "[java]", hotspot__new },
	[LIVE_PYTHON] = { "python", "[python]", python__new },
};

struct error *runtime__open(struct runtime **runtime, struct reader *reader,
			    struct machine *machine, struct runtime_naming naming)
{
	return reader->recording.is_sysprof ? sysprof__open(runtime, reader, machine, naming) :
					      NULL;
}
