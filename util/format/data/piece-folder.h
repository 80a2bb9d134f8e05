/* A folder of the pieces of a recording, as "perf agent" or "record --switch-output" leaves it. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* The agent's own build-id cache, and the file that says that the folder is the agent's. */
#define PIECE_FOLDER_CACHE "binaries"
#define PIECE_FOLDER_MARK ".perf-agent"
#define PIECE_PREFIX "piece-"
#define PIECE_SUFFIX ".data"

/* As "record --threads" writes one recording. */
bool path_is_threads_folder(const char *path);
/* Any other folder. */
bool path_is_piece_folder(const char *path);
bool path_is_agent_folder(const char *path);
/* Whether an entry of a folder is a recording, or is named as one, and is no backup of another. */
bool folder_entry_is_recording(const char *path);
/* Appends the paths of the recordings in the folder itself, at least one. */
struct error *piece_folder__list(const char *folder, str_vec *paths) __must_check;
/* The cache that lies beside a piece, to be freed; or NULL. */
char *piece__own_cache(const char *path);
/* Whether its recorder is still at work on it. */
bool piece__is_being_written(const char *path);
/* Appends @path itself, unless it is a folder of pieces; then those that are finished. */
struct error *piece_folder__list_finished(const char *path, str_vec *paths) __must_check;
