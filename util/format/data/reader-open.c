/* Opening a recording: which kind of input it is, and what comes before its records. */
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "format/data/reader.h"

#define LONGEST_PREAMBLE (64UL << 20)

static struct error *map_file(struct reader *reader, int fd)
{
	struct mapping mapping;

	TRY(mapping__open(&mapping, fd));
	vec_push(&reader->files, mapping);
	return NULL;
}

/* File mode keeps its features at the end, so a file that comes through a pipe is stored first. */
static struct error *spool_pipe(struct reader *reader)
{
	const char *folder = temporary_folder();
	autofree char *path = xasprintf("%s/perf-input-XXXXXX", folder);
	autoclose int fd = mkostemp(path, O_CLOEXEC);
	struct input *pipe = &reader->outer;
	int code = fd < 0 ? errno : 0;

	if (fd >= 0)
		unlink(path);
	while (!code && input__need(pipe, 1)) {
		code = write_all(fd, pipe->next, input__available(pipe));
		pipe->next = pipe->end;
	}
	if (code)
		return error__remedy(
			error__system(code, "cannot store the piped file in %s", folder),
			"name the file with -i");
	if (pipe->error)
		return steal(pipe->error);
	input__free(pipe);
	return map_file(reader, fd);
}

static struct error *map_thread_files(struct reader *reader, const char *folder)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	int code = directory_list(folder, &names);
	u64 highest = 0;

	if (code)
		return error__system(code, "cannot list the folder");
	vec_for_each(name, &names) {
		autofree char *path = xasprintf("%s/%s", folder, *name);
		const char *number = str_after(*name, "data.");
		autoclose int fd = -1;
		struct stat status;

		if (!number || !*number || number[strspn(number, "0123456789")])
			continue;
		fd = file_open_regular(path, &status);
		if (fd < 0)
			return error__system(errno, "cannot open %s", *name);
		TRY(map_file(reader, fd));
		reader->bytes_total += vec_last(&reader->files).size;
		highest = MAX(highest, strtoull(number, NULL, 10));
	}
	if (reader->recording.has_parts && reader->files.len - 1 <= highest)
		reader->damage =
			error__new("some of its parts up to data.%llu are missing", highest);
	return NULL;
}

/* Pipe mode describes its events in records. They are read now and handed out again later. */
static struct error *read_preamble(struct reader *reader)
{
	struct record record;

	while (reader->preamble.len < LONGEST_PREAMBLE && reader__next_slowly(reader, &record)) {
		u32 type = record.header->type;

		strbuf__add_u64(&reader->preamble, record.offset);
		strbuf__add(&reader->preamble, record.header, record.header->size);
		if (type == PERF_RECORD_SAMPLE || type == RECORD_FINISHED_INIT ||
		    type == RECORD_STAT)
			break;
	}
	reader->replaying = true;
	reader->direct = false;
	if (evlist__count(&reader->recording.evlist))
		return NULL;
	return reader->damage ? steal(reader->damage) :
				error__new("the stream ends before it describes an event");
}

static struct error *start_records(struct reader *reader)
{
	struct recording *recording = &reader->recording;
	const struct mapping *file = reader->files.items;

	if (recording->is_sysprof || recording->is_pipe) {
		reader->ended = recording->is_sysprof;
		reader->data_start = recording->is_pipe ? PIPE_HEADER_SIZE : 0;
		if (file) {
			input__init_mapped(&reader->outer, file, 0, file->size);
			reader->bytes_total = file->size - reader->data_start;
		}
		reader->outer.next += reader->data_start;
		return recording->is_pipe ? read_preamble(reader) : NULL;
	}
	TRY(recording__read_header(recording, file));
	reader->data_start = recording->data.offset;
	reader->bytes_total =
		recording->data.size ? recording->data.size : file->size - reader->data_start;
	input__init_mapped(&reader->outer, file, reader->data_start,
			   reader->data_start +
				   MIN(reader->bytes_total, file->size - reader->data_start));
	return NULL;
}

static struct error *read_start(struct reader *reader)
{
	struct recording *recording = &reader->recording;
	const struct mapping *file;

	if (S_ISREG(reader->status.st_mode)) {
		TRY(map_file(reader, reader->fd));
		file = reader->files.items;
		TRY(recording__read_magic(recording, file->bytes, file->size));
	} else {
		input__init_pipe(&reader->outer, reader->fd);
		if (!input__need(&reader->outer, PIPE_HEADER_SIZE) && reader->outer.error)
			return steal(reader->outer.error);
		TRY(recording__read_magic(recording, reader->outer.next,
					  input__available(&reader->outer)));
		if (!recording->is_pipe && !recording->is_sysprof)
			TRY(spool_pipe(reader));
	}
	TRY(start_records(reader));
	recording__complete_events(recording);
	return NULL;
}

static struct error *open_input(struct reader *reader, const char *path, bool *is_folder)
{
	bool is_stdin = str_equal(path, "-");

	reader->name = xstrdup(is_stdin ? "standard input" : path);
	reader->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
				open(path, O_RDONLY | O_CLOEXEC);
	if (reader->fd < 0 || fstat(reader->fd, &reader->status)) {
		struct error *error = error__system(errno, "cannot open %s", reader->name);

		if (error->code != ENOENT || !str_starts_with(path, "perf.data"))
			return error;
		if (access("sysprof.bin", F_OK) == 0)
			return error__remedy(error,
					     "read the Lua profile here with -i sysprof.bin");
		return error__remedy(error, "make one with 'perf record'");
	}
	if (isatty(reader->fd))
		return error__new("%s is a terminal, not a recording", reader->name);
	*is_folder = S_ISDIR(reader->status.st_mode);
	if (*is_folder) {
		autoclose int folder = reader->fd;

		reader->fd = openat(folder, "data", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (reader->fd < 0 || fstat(reader->fd, &reader->status) ||
		    !S_ISREG(reader->status.st_mode))
			return error__new("%s is a folder that holds no recording", path);
	}
	return NULL;
}

static bool next_record(struct record_source *source, struct record *record)
{
	return reader__next(container_of(source, struct reader, source), record);
}

struct error *reader__open(struct reader *reader, const char *path, bool force)
{
	uid_t owner;
	bool is_folder = false;

	memset(reader, 0, sizeof(*reader));
	reader->source.next = next_record;
	TRY(open_input(reader, path, &is_folder));
	owner = reader->status.st_uid;
	if (!force && !str_equal(path, "-") && S_ISREG(reader->status.st_mode) && owner &&
	    owner != geteuid())
		return error__remedy(error__new("%s belongs to another user", path),
				     "use -f to read it anyway");
	TRY(error__context(read_start(reader), "%s", reader->name));
	if (is_folder)
		return error__context(map_thread_files(reader, path), "%s", path);
	if (reader->recording.has_parts)
		return error__remedy(
			error__new("%s is one part of a recording made with --threads", path),
			"name its folder with -i");
	return NULL;
}

struct error *reader__refuse_sysprof(const struct reader *reader)
{
	if (!reader->recording.is_sysprof)
		return NULL;
	return error__remedy(
		error__new(
			"%s is a Lua profile from sysprof, and this command needs a perf.data file",
			reader->name),
		"report, script, diff, flamegraph and export read it");
}

void reader__close(struct reader *reader)
{
	if (!reader->name)
		return;
	recording__free(&reader->recording);
	input__free(&reader->outer);
	input__free(&reader->inner);
	vec_for_each(file, &reader->files)
		mapping__close(file);
	vec_free(&reader->files);
	strbuf__free(&reader->copy);
	strbuf__free(&reader->trace);
	strbuf__free(&reader->preamble);
	error__free(reader->damage);
	close_descriptor(&reader->fd);
	free(steal(reader->name));
}
