#include "cmd/record/v8-files.h"

#include <fnmatch.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/process-maps.h"
#include "model/machine/mappings.h"

/* A file's date lags by up to a tick. */
#define DATE_SLACK_NS (20 * NSEC_PER_MSEC)
#define LONGEST_FIRST_LINE 256
/* V8 starts with its own routines. */
#define FIRST_TAG " Builtin:"

void v8_files__init(struct v8_files *files, s32 pid, u64 not_before)
{
	*files = (struct v8_files){ .pid = pid,
				    .inner_pid = process__inner_pid(pid),
				    .started = MAX(process__start_time(pid), not_before),
				    .private_tmp = -1,
				    .map = -1 };
}

static void note_binaries(struct v8_files *files)
{
	__cleanup(process_maps__free) struct process_maps maps = { 0 };

	process_maps__read(&maps, files->pid, files->pid);
	vec_for_each(mmap, &maps.mappings) {
		if (mmap->protection & PROT_EXEC && !mmap__is_anonymous(mmap))
			vec_push(&files->mapped, { mmap->start, mmap->start + mmap->length });
	}
}

bool v8_files__find_map(struct v8_files *files)
{
	char first_line[LONGEST_FIRST_LINE + 1] = "";
	autoclose int map = -1;
	struct stat status;
	char *name, *end;

	if (files->private_tmp < 0)
		files->private_tmp = process__open_private_tmp(files->pid);
	map = jit_map__open(files->private_tmp, files->inner_pid);
	if (map < 0 || fstat(map, &status) ||
	    timespec_ns(status.st_mtim) + DATE_SLACK_NS < files->started ||
	    pread(map, first_line, LONGEST_FIRST_LINE, 0) <= 0)
		return false;
	end = strchr(first_line, '\n');
	name = strstr(first_line, FIRST_TAG);
	if (!end || !name || name > end)
		return false;
	files->first_name = xstrndup(name, (size_t)(end + 1 - name));
	files->map = steal_fd(&map);
	note_binaries(files);
	return true;
}

static void remove_logs_in(const struct v8_files *files, const char *folder)
{
	autofree char *pattern = xasprintf("isolate-0x*-%d-v8.log", files->inner_pid);
	__cleanup(str_vec__free) str_vec names = { 0 };

	directory_list(folder, &names);
	vec_for_each(name, &names) {
		if (fnmatch(pattern, *name, 0) == 0) {
			autofree char *path = xasprintf("%s/%s", folder, *name);

			unlink(path);
		}
	}
}

/* It may have left the folder since. Ours is the best guess for a process that we never saw. */
static void remove_logs(struct v8_files *files)
{
	autofree char *link = xasprintf("/proc/%d/cwd", files->pid);
	autofree char *current = NULL;

	if (!files->removes_logs)
		return;
	current = realpath(link, NULL);
	remove_logs_in(files, link);
	vec_for_each(folder, &files->folders) {
		if (!current || !str_equal(*folder, current))
			remove_logs_in(files, *folder);
	}
	if (current && !str_vec__contains(&files->folders, current))
		vec_push(&files->folders, steal(current));
	if (!files->folders.len)
		remove_logs_in(files, ".");
}

void v8_files__remove(struct v8_files *files, struct wanted_v8_files wanted)
{
	files->removes_logs = !wanted.log;
	remove_logs(files);
	if (!wanted.map)
		jit_map__remove(files->private_tmp, files->inner_pid);
}

static bool is_in_binary(const struct v8_files *files, const char *line)
{
	u64 address = 0;

	scan_hex(line, &address);
	vec_for_each(range, &files->mapped) {
		if (address >= range->start && address < range->end)
			return true;
	}
	return false;
}

/* Reads the whole lines between two offsets into @text. */
static void read_between(const struct v8_files *files, u64 from, u64 to, struct strbuf *text)
{
	ssize_t size = pread(files->map, strbuf__reserve(text, to - from), to - from, (off_t)from);
	const char *last_end = size > 0 ? memrchr(text->data, '\n', (size_t)size) : NULL;

	strbuf__set_len(text, last_end ? (size_t)(last_end + 1 - text->data) : 0);
}

static void add_jit_lines(const struct v8_files *files, const struct strbuf *text,
			  struct strbuf *lines)
{
	for (const char *line = text->data, *next; line < text->data + text->len; line = next) {
		next = (const char *)rawmemchr(line, '\n') + 1;
		if (!is_in_binary(files, line))
			strbuf__add(lines, line, (size_t)(next - line));
	}
}

void v8_files__read_on(struct v8_files *files, struct strbuf *lines)
{
	struct stat status;
	STRBUF(text);

	if (files->map < 0 || fstat(files->map, &status) ||
	    (u64)status.st_size <= files->bytes_read)
		return;
	read_between(files, files->bytes_read, (u64)status.st_size, &text);
	if (files->bytes_read && strstr(text.data, files->first_name))
		remove_logs(files);
	files->bytes_read += text.len;
	add_jit_lines(files, &text, lines);
}

void v8_files__read_again(const struct v8_files *files, struct strbuf *lines)
{
	STRBUF(text);

	if (!files->bytes_read)
		return;
	read_between(files, 0, files->bytes_read, &text);
	add_jit_lines(files, &text, lines);
}

void v8_files__close(struct v8_files *files)
{
	remove_logs(files);
	close_descriptor(&files->private_tmp);
	close_descriptor(&files->map);
	str_vec__free(&files->folders);
	free(files->first_name);
	vec_free(&files->mapped);
}
