#include "model/runtime/runtimes.h"

#include "model/runtime/lua/sysprof.h"

struct error *runtime__open(struct runtime **runtime, struct reader *reader,
			    struct machine *machine, struct runtime_naming naming)
{
	return reader->recording.is_sysprof ? sysprof__open(runtime, reader, machine, naming) :
					      NULL;
}
