/* For a command that records and then reads. All zeroes has made none. */
#pragma once

#include "cmd/record/recorder.h"

struct scratch_recording {
	char *folder, *path; /* NULL if the recording is kept */
};

/* Records into @kept, or if that is NULL into a folder of its own. options->output is then the
 * path. */
struct error *scratch_recording__make(struct scratch_recording *scratch,
				      struct record_options *options, const char *kept,
				      struct record_result *result) __must_check;
void scratch_recording__remove(struct scratch_recording *scratch);
