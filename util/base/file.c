#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>

#include "base/number.h"
#include "base/text.h"

#define READ_CHUNK (16UL << 10)
#define LARGEST_WHOLE_FILE (1UL << 30)

int file_read_fd(int fd, struct strbuf *contents)
{
	struct stat status;

	if (fstat(fd, &status) == 0 && status.st_size > 0) {
		if ((u64)status.st_size > LARGEST_WHOLE_FILE)
			return EFBIG;
		strbuf__reserve(contents, (size_t)status.st_size + READ_CHUNK);
	}
	while (contents->len <= LARGEST_WHOLE_FILE) {
		char *end = strbuf__reserve(contents, READ_CHUNK);
		ssize_t got = read(fd, end, contents->cap - contents->len - 1);

		if (got == 0)
			return 0;
		if (got > 0)
			strbuf__set_len(contents, contents->len + (size_t)got);
		else if (errno != EINTR)
			return errno;
	}
	return EFBIG;
}

struct error *file_read(const char *path, struct strbuf *contents)
{
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	int code = fd < 0 ? errno : file_read_fd(fd, contents);

	return code ? error__system(code, "cannot read %s", path) : NULL;
}

char *file_read_value(const char *path_format, ...)
{
	STRBUF(path);
	STRBUF(contents);
	autoclose int fd = -1;

	strbuf__add_arguments(&path, path_format);
	fd = open(path.data, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || file_read_fd(fd, &contents))
		return NULL;
	return xstrdup(text_trim(contents.data));
}

s64 file_read_number(s64 fallback, const char *path_format, ...)
{
	autofree char *text = NULL;
	STRBUF(path);
	s64 value;

	strbuf__add_arguments(&path, path_format);
	text = file_read_value("%s", path.data);
	return text && parse_s64(text, &value) ? value : fallback;
}

int file_open_regular(const char *path, struct stat *status)
{
	status = status ?: &(struct stat){ 0 };
	if (stat(path, status))
		return -1;
	if (!S_ISREG(status->st_mode)) {
		errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

int directory_list(const char *path, str_vec *names)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return errno;
	while ((entry = readdir(directory))) {
		if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
			vec_push(names, xstrdup(entry->d_name));
	}
	closedir(directory);
	vec_sort(names, compare_names);
	return 0;
}

int directory_create(const char *path, mode_t mode)
{
	autofree char *prefix = xstrdup(path);

	for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (*prefix && mkdir(prefix, mode) && errno != EEXIST)
			return errno;
		*slash = '/';
	}
	return mkdir(path, mode) && errno != EEXIST ? errno : 0;
}

int file_copy(int from, int to)
{
	const size_t step = 1UL << 30;
	off_t offset = 0;
	ssize_t copied;

	/* Only the second works across file systems. */
	do {
		copied = copy_file_range(from, &offset, to, NULL, step, 0);
		if (copied < 0)
			copied = sendfile(to, from, &offset, step);
	} while (copied > 0 || (copied < 0 && errno == EINTR));
	return copied < 0 ? errno : 0;
}

bool path_names_file(const char *path, const struct stat *file)
{
	struct stat status;

	return stat(path, &status) == 0 && is_same_file(&status, file);
}

const char *path_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

char *path_dirname(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

void directory_list_numbers(const char *path, int_vec *numbers)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	u64 number;

	(void)directory_list(path, &names);
	vec_for_each(name, &names) {
		if (parse_u64(*name, &number))
			vec_push(numbers, (int)number);
	}
	int_vec__normalize(numbers);
}

const char *sysfs_root(void)
{
	return env_value("SYSFS_PATH") ?: "/sys";
}

const char *temporary_folder(void)
{
	return env_value("TMPDIR") ?: "/tmp";
}

struct error *directory_create_temporary(const char *prefix, char **path)
{
	autofree char *pattern = xasprintf("%s/%s-XXXXXX", temporary_folder(), prefix);

	if (!mkdtemp(pattern))
		return error__system(errno, "cannot create a folder in %s", temporary_folder());
	*path = steal(pattern);
	return NULL;
}
