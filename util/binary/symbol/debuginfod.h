/* Files from the servers of $DEBUGINFOD_URLS. Any thread may ask. */
#pragma once

#include "binary/symbol/elf-file.h"

enum debuginfod_artifact {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG_FILE,
};

/* NULL if no server is named, or none has a file with this build id. */
struct elf_file *debuginfod__fetch(const struct build_id *id, enum debuginfod_artifact artifact);
