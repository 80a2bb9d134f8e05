#include "capture/preloading.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"

/* The names of the libraries that a program needs lie near its start. */
#define SEARCHED_BYTES (256 << 10)
/* The kernel follows no more. */
#define MOST_INTERPRETERS 5

static const char sanitizers[][sizeof("libasan.so")] = { "libasan.so", "liblsan.so", "libtsan.so" };

bool bytes_name_sanitizer(const char *bytes, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(sanitizers); i++) {
		if (memmem(bytes, size, sanitizers[i], strlen(sanitizers[i])))
			return true;
	}
	return false;
}

bool program__find(const char *name, char path[PATH_MAX])
{
	const char *folders = getenv("PATH") ?: "/bin:/usr/bin";
	struct stat status;

	if (strchr(name, '/'))
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
	for (size_t length; *folders; folders += length + (folders[length] == ':')) {
		length = strcspn(folders, ":");
		snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folders, length ? "/" : "", name);
		if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return true;
	}
	return false;
}

/* Opening a pipe or a device could have effects. */
static int open_program(const char *path)
{
	struct stat status;

	return stat(path, &status) || !S_ISREG(status.st_mode) ? -1 :
								 open(path, O_RDONLY | O_CLOEXEC);
}

bool script__read_first_line(const char *path, char line[FIRST_LINE_SIZE])
{
	char bytes[FIRST_LINE_SIZE] = "";
	int fd = open_program(path);
	const char *start;
	bool is_script;

	if (fd < 0)
		return false;
	is_script = read(fd, bytes, sizeof(bytes) - 1) >= 2 && bytes[0] == '#' && bytes[1] == '!';
	close(fd);
	if (!is_script)
		return false;
	start = bytes + 2 + strspn(bytes + 2, " \t");
	snprintf(line, FIRST_LINE_SIZE, "%.*s", (int)strcspn(start, "\n"), start);
	return true;
}

enum linking {
	WITHOUT_LOADER,
	WITH_LOADER,
	FOREIGN
};

static enum linking find_loader(int fd, struct stat *loader)
{
	char path[FIRST_LINE_SIZE] = "";
	Elf64_Phdr segment;
	Elf64_Ehdr header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return WITHOUT_LOADER;
	if (header.e_ident[EI_CLASS] != ELFCLASS64)
		return FOREIGN;
	for (size_t i = 0; i < header.e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(header.e_phoff + i * sizeof(segment))) != sizeof(segment))
			return FOREIGN;
		if (segment.p_type != PT_INTERP)
			continue;
		return pread(fd, path, sizeof(path) - 1, (off_t)segment.p_offset) > 0 &&
				       stat(path, loader) == 0 ?
			       WITH_LOADER :
			       FOREIGN;
	}
	return WITHOUT_LOADER;
}

/* Another C library, such as musl or an older glibc, ends a program for a symbol that it lacks. */
static bool is_own_loader(const struct stat *loader)
{
	int fd = open_program("/proc/self/exe");
	struct stat own = { 0 };

	if (fd < 0)
		return false;
	find_loader(fd, &own);
	close(fd);
	return own.st_dev == loader->st_dev && own.st_ino == loader->st_ino;
}

static bool needs_sanitizer(int fd)
{
	char bytes[1024];
	const size_t step = sizeof(bytes) - sizeof(sanitizers[0]);
	ssize_t size;

	for (off_t at = 0; at < SEARCHED_BYTES && (size = pread(fd, bytes, sizeof(bytes), at)) > 0;
	     at += (off_t)step) {
		if (bytes_name_sanitizer(bytes, (size_t)size))
			return true;
	}
	return false;
}

bool program__bears_helper(const char *path)
{
	char line[FIRST_LINE_SIZE];
	struct stat loader = { 0 };
	enum linking linking;
	bool bears;
	int fd;

	for (int i = 0; i < MOST_INTERPRETERS && script__read_first_line(path, line); i++) {
		line[strcspn(line, " \t")] = '\0';
		path = line;
	}
	fd = open_program(path);
	if (fd < 0)
		return false;
	linking = find_loader(fd, &loader);
	bears = linking == WITH_LOADER ? is_own_loader(&loader) && !needs_sanitizer(fd) :
					 linking == WITHOUT_LOADER;
	close(fd);
	return bears;
}
