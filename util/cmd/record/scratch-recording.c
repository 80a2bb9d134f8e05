#include "cmd/record/scratch-recording.h"

#include <unistd.h>

#include "base/file.h"

struct error *scratch_recording__make(struct scratch_recording *scratch,
				      struct record_options *options, const char *kept,
				      struct record_result *result)
{
	if (!kept) {
		TRY(directory_create_temporary("perf-recording", &scratch->folder));
		scratch->path = xasprintf("%s/perf.data", scratch->folder);
	}
	options->output = kept ?: scratch->path;
	options->output_is_scratch = !kept;
	return recorder__run(options, result);
}

void scratch_recording__remove(struct scratch_recording *scratch)
{
	if (scratch->path) {
		unlink(scratch->path);
		rmdir(scratch->folder);
	}
	free(scratch->path);
	free(scratch->folder);
}
