/* usage: scan FILE. The floor for any reader: walks the records and hashes each sample. */
#define XXH_INLINE_ALL
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "format/abi/record.h"
#include "format/data/format.h"

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	const struct record_header *record;
	const struct file_header *header;
	const char *next, *end;
	u64 hash = 0, samples = 0;
	struct stat status;

	header = fstat(fd, &status) ?
			 MAP_FAILED :
			 mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (header == MAP_FAILED || header->magic != FILE_MAGIC) {
		fputs("usage: scan FILE, a whole and uncompressed recording\n", stderr);
		return 1;
	}
	next = (const char *)header + header->data.offset;
	end = next + header->data.size;
	while ((record = record__next(&next, end)) && record->size) {
		if (record->type == PERF_RECORD_SAMPLE) {
			hash ^= XXH3_64bits(record, record->size);
			samples++;
		}
	}
	printf("%llu samples, hash %llx\n", samples, hash);
	return 0;
}
