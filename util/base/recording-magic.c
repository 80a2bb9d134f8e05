#include "base/recording-magic.h"

#include "base/file.h"

#define PERF_MAGIC_SIZE 8

bool bytes_start_sysprof(const void *bytes, size_t size)
{
	/* The version is a small number, where a text would go on. */
	return size > 3 && memcmp(bytes, "ljs", 3) == 0 && ((const u8 *)bytes)[3] < '\t';
}

bool file_is_recording(const char *path)
{
	autoclose int fd = file_open_regular(path, NULL);
	char magic[PERF_MAGIC_SIZE];

	if (fd < 0 || read(fd, magic, sizeof(magic)) != sizeof(magic))
		return false;
	return memcmp(magic, "PERFILE2", sizeof(magic)) == 0 ||
	       memcmp(magic, "2ELIFREP", sizeof(magic)) == 0 ||
	       bytes_start_sysprof(magic, sizeof(magic));
}
