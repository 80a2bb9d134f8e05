#include "cmd/agent/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "base/thread.h"
#include "binary/symbol/cache-space.h"
#include "cmd/agent/outbox.h"
#include "format/data/piece-folder.h"
#include "format/data/reader.h"

#define FOLDER_MODE 0700
#define MARK_TEXT "perf agent, layout 1\n"
#define BLOCK_SIZE (4UL << 10)
/* What the entries that name a piece take. */
#define PIECE_OVERHEAD 256
#define FOLDER_OVERHEAD (4 * BLOCK_SIZE)
#define AMPLE_FREE_SPACE (1ULL << 30)

static char *path_of(const struct shelf *shelf, const char *name)
{
	return xasprintf("%s/%s", shelf->folder, name);
}

static u64 current_number(const struct shelf *shelf)
{
	return shelf->nr_deleted + shelf->pieces.len + 1;
}

static struct shelved_binary *find_binary(const struct shelf *shelf, const struct build_id *id)
{
	vec_for_each(binary, &shelf->binaries) {
		if (build_id__equal(&binary->id, id))
			return binary;
	}
	return NULL;
}

/* A folder for each part of the path and for the id, the link and its folder, and a last block. */
static u64 overhead_of(const char *path)
{
	u64 blocks = 5;

	for (const char *c = path; *c; c++)
		blocks += *c == '/' && c != path;
	return blocks * BLOCK_SIZE;
}

static void set_size(struct shelf *shelf, struct shelved_binary *binary, u64 bytes)
{
	shelf->binary_bytes -= binary->bytes;
	binary->bytes = bytes ? bytes + binary->overhead : 0;
	shelf->binary_bytes += binary->bytes;
}

static void delete_binary(struct shelf *shelf, struct shelved_binary *binary)
{
	struct error *error = buildid_cache__remove(shelf->cache_root, &binary->id);

	if (error && error->code != ENOENT)
		error__warn(steal(error));
	error__free(error);
	set_size(shelf, binary, 0);
	*binary = shelf->binaries.items[--shelf->binaries.len];
}

static void delete_unneeded_binaries(struct shelf *shelf)
{
	for (size_t i = shelf->binaries.len; i--;) {
		if (shelf->binaries.items[i].last_piece <= shelf->nr_deleted)
			delete_binary(shelf, &shelf->binaries.items[i]);
	}
}

static void delete_oldest_piece(struct shelf *shelf)
{
	struct shelved_piece *oldest = shelf->pieces.items;
	autofree char *path = path_of(shelf, oldest->name);

	shelf->nr_dropped += outbox__remove(shelf->folder, oldest->name);
	if (unlink(path) && errno != ENOENT)
		error__warn(error__system(errno, "cannot remove %s", path));
	shelf->piece_bytes -= oldest->bytes;
	memmove(oldest, oldest + 1, --shelf->pieces.len * sizeof(*oldest));
	shelf->nr_deleted++;
	delete_unneeded_binaries(shelf);
}

/* A piece may pass its limit by a round of samples. */
static u64 room(const struct shelf *shelf)
{
	return shelf->limits.bytes - 2 * shelf__largest_piece(shelf) - FOLDER_OVERHEAD;
}

static u64 size_of(const struct shelf *shelf)
{
	return shelf->piece_bytes + shelf->binary_bytes;
}

static void trim(struct shelf *shelf)
{
	u64 now = clock_now_ns(CLOCK_REALTIME), dropped_before = shelf->nr_dropped;

	while (shelf->pieces.len &&
	       (size_of(shelf) > room(shelf) ||
		(shelf->pieces.len > 1 && shelf->piece_bytes > shelf->most_piece_bytes) ||
		shelf->pieces.items[0].ended + shelf->limits.age_ns < now))
		delete_oldest_piece(shelf);
	if (shelf->nr_dropped > dropped_before)
		log_warning("dropped %llu unsent intervals to keep %s within --keep and "
			    "--max-size; %llu since the start",
			    shelf->nr_dropped - dropped_before, shelf->folder, shelf->nr_dropped);
}

void shelf__trim(struct shelf *shelf)
{
	LOCKED(&shelf->lock);
	trim(shelf);
}

/* Returns false if there is no such file. */
static bool add_piece(struct shelf *shelf, const char *name)
{
	struct shelved_piece piece = { 0 };
	autofree char *path = path_of(shelf, name);
	struct stat status;

	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	snprintf(piece.name, sizeof(piece.name), "%s", name);
	piece.bytes = MAX((u64)status.st_size, (u64)status.st_blocks * 512) + PIECE_OVERHEAD;
	piece.ended = MIN(timespec_ns(status.st_mtim), clock_now_ns(CLOCK_REALTIME));
	shelf->piece_bytes += piece.bytes;
	vec_push(&shelf->pieces, piece);
	return true;
}

static void note_needs_of_last_piece(struct shelf *shelf, const struct hashmap *binary_by_id)
{
	autofree char *path = path_of(shelf, vec_last(&shelf->pieces).name);
	__cleanup(reader__close) struct reader reader;
	struct build_id_record entry;
	struct cursor entries;

	error__free(reader__open(&reader, path, true));
	entries = features__cursor(&reader.recording.features, FEATURE_BUILD_ID);
	while (cursor__left(&entries) && record__decode_build_id(&entries, &entry)) {
		u32 index = hashmap__get(binary_by_id, load_u64(entry.build_id.bytes),
					 load_u32(entry.build_id.bytes + sizeof(u64)));

		if (index != NO_ID)
			shelf->binaries.items[index].last_piece = shelf->pieces.len;
	}
}

static struct error *take_stock(struct shelf *shelf, const str_vec *names)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };
	__cleanup(hashmap__free) struct hashmap binary_by_id = { 0 };

	buildid_cache__remove_unfinished(shelf->cache_root, 0);
	TRY(buildid_cache__list(shelf->cache_root, &entries));
	vec_for_each(entry, &entries) {
		hashmap__put(&binary_by_id, load_u64(entry->id.bytes),
			     load_u32(entry->id.bytes + sizeof(u64)), (u32)shelf->binaries.len);
		vec_push(&shelf->binaries,
			 { .id = entry->id, .overhead = overhead_of(entry->path) });
		set_size(shelf, &vec_last(&shelf->binaries),
			 cache_space__of_entry(shelf->cache_root, &entry->id));
	}
	vec_for_each(name, names) {
		u64 start = piece_name__time(*name);

		if (!start || !add_piece(shelf, *name))
			continue;
		shelf->last_start = start;
		note_needs_of_last_piece(shelf, &binary_by_id);
	}
	shelf->most_piece_bytes = shelf->piece_bytes;
	delete_unneeded_binaries(shelf);
	trim(shelf);
	return NULL;
}

static struct error *make_mark(const struct shelf *shelf)
{
	autofree char *mark = path_of(shelf, PIECE_FOLDER_MARK);
	autoclose int fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	int code = fd < 0 ? errno : write_all(fd, MARK_TEXT, strlen(MARK_TEXT));

	return code ? error__system(code, "cannot write in %s", shelf->folder) : NULL;
}

/* What is there before the mark is somebody else's, and must never be deleted. */
static struct error *claim(const struct shelf *shelf, const str_vec *names)
{
	autofree char *mark = path_of(shelf, PIECE_FOLDER_MARK);
	autofree char *text = file_read_value("%s", mark);

	if (text && *text && strncmp(text, MARK_TEXT, strlen(MARK_TEXT) - 1) != 0)
		return error__new("%s was made by a later version of perf", shelf->folder);
	if (text)
		return NULL;
	vec_for_each(name, names) {
		if (str_is_among(*name, PIECE_FOLDER_CACHE " " OUTBOX_FOLDER) ||
		    piece_name__time(*name))
			return error__remedy(
				error__new("%s holds %s, which the agent did not make and would "
					   "delete",
					   shelf->folder, *name),
				"move that away, or choose another --dir");
	}
	return make_mark(shelf);
}

static struct error *lock_folder(struct shelf *shelf)
{
	int code = directory_create(shelf->folder, FOLDER_MODE);
	autoclose int fd = code ? -1 : open(shelf->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return error__system(code ?: errno, "cannot use the folder %s", shelf->folder);
	/* Whoever can write there could have us delete, or send, what they like. */
	if (status.st_uid != geteuid() || status.st_mode & S_IWOTH)
		return error__remedy(error__new("%s %s", shelf->folder,
						status.st_uid != geteuid() ?
							"belongs to another user" :
							"can be written by everyone"),
				     "give --dir a folder of the agent's own");
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return error__new("another agent is recording into %s", shelf->folder);
	close_descriptor(&shelf->fd);
	shelf->fd = steal_fd(&fd);
	return NULL;
}

struct error *shelf__open(struct shelf *shelf, const char *folder, struct shelf_limits limits)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int code;

	*shelf = (struct shelf){ .folder = xstrdup(folder), .limits = limits, .fd = -1 };
	shelf->cache_root = path_of(shelf, PIECE_FOLDER_CACHE);
	pthread_mutex_init(&shelf->lock, NULL);
	TRY(lock_folder(shelf));
	code = directory_list(folder, &names);
	if (code)
		return error__system(code, "cannot read the folder %s", folder);
	TRY(claim(shelf, &names));
	outbox__remove_orphans(folder);
	return take_stock(shelf, &names);
}

void shelf__let_go(struct shelf *shelf)
{
	close(steal_fd(&shelf->fd));
}

void shelf__close(struct shelf *shelf)
{
	if (!shelf->folder)
		return;
	close_descriptor(&shelf->fd);
	vec_free(&shelf->pieces);
	vec_free(&shelf->binaries);
	free(shelf->cache_root);
	free(steal(shelf->folder));
}

/* The folder may have been deleted or moved. What went with it is the oldest, and soon forgotten.
 */
static struct error *keep_folder(struct shelf *shelf)
{
	struct stat status;

	if (fstat(shelf->fd, &status) || !path_names_file(shelf->folder, &status))
		TRY(lock_folder(shelf));
	return path_is_agent_folder(shelf->folder) ? NULL : make_mark(shelf);
}

/* Names keep their order when the clock is set back. */
struct error *shelf__begin_piece(struct shelf *shelf, char **path)
{
	LOCKED(&shelf->lock);
	shelf->last_start =
		MAX(clock_now_ns(CLOCK_REALTIME), shelf->last_start + PIECE_NAME_STEP_NS);
	piece_name__format(shelf->last_start, shelf->current.name);
	*path = path_of(shelf, shelf->current.name);
	TRY(keep_folder(shelf));
	return shelf->queues_pieces ? outbox__add(shelf->folder, shelf->current.name) : NULL;
}

/* Whatever is profiled needs the last of the disk more than we do. */
static bool may_grow(struct shelf *shelf)
{
	struct statvfs disk;
	u64 available;

	if (fstatvfs(shelf->fd, &disk) || !disk.f_blocks)
		return true;
	available = (u64)disk.f_bavail * disk.f_frsize;
	if (available >= MIN(size_of(shelf), AMPLE_FREE_SPACE))
		return true;
	if (!shelf->has_told_of_disk)
		log_warning("the disk of %s has only %s left, so new pieces replace the oldest",
			    shelf->folder, readable_bytes(available).text);
	shelf->has_told_of_disk = true;
	return false;
}

bool shelf__end_piece(struct shelf *shelf)
{
	LOCKED(&shelf->lock);
	bool is_there;

	if (!*shelf->current.name)
		return false;
	vec_for_each(binary, &shelf->binaries) {
		if (binary->measured_from == current_number(shelf) && !binary->is_refused)
			set_size(shelf, binary,
				 cache_space__of_entry(shelf->cache_root, &binary->id));
	}
	is_there = add_piece(shelf, shelf->current.name);
	if (!is_there)
		outbox__remove(shelf->folder, shelf->current.name);
	*shelf->current.name = '\0';
	if (may_grow(shelf))
		shelf->most_piece_bytes = shelf->piece_bytes;
	trim(shelf);
	return is_there;
}

/* The binaries in use may take three quarters of the room, so that pieces have the rest. */
static bool can_fit(const struct shelf *shelf, const struct shelved_binary *wanted, u64 bytes)
{
	u64 in_use = bytes + wanted->overhead;

	vec_for_each(binary, &shelf->binaries)
		in_use += binary != wanted && binary->last_piece >= current_number(shelf) ?
				  binary->bytes :
				  0;
	return in_use <= room(shelf) / 4 * 3;
}

bool shelf__admit(struct shelf *shelf, const struct build_id *id, const char *path, u64 bytes)
{
	LOCKED(&shelf->lock);
	struct shelved_binary *binary = find_binary(shelf, id);
	/* The start of the next piece is made before this one ends. */
	u64 next = current_number(shelf) + 1;
	bool is_in_use = binary && binary->bytes && binary->last_piece >= current_number(shelf);

	if (!binary) {
		vec_push(&shelf->binaries, { .id = *id, .overhead = overhead_of(path) });
		binary = &vec_last(&shelf->binaries);
	}
	if (!is_in_use && !can_fit(shelf, binary, binary->bytes ?: bytes)) {
		if (!binary->is_refused)
			log_warning("%s (%s) does not fit within --max-size, so its samples have "
				    "names only while that file is unchanged",
				    path, readable_bytes(bytes).text);
		binary->is_refused = true;
		binary->last_piece = binary->bytes ? binary->last_piece : next;
		return false;
	}
	binary->is_refused = false;
	binary->last_piece = next;
	if (!binary->bytes) {
		binary->measured_from = next;
		set_size(shelf, binary, MAX(bytes, 1));
		trim(shelf);
	}
	return true;
}
