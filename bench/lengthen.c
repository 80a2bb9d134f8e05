/*
 * usage: lengthen FILE TIMES [distinct] >NEW. Repeats the samples of a "perf record -g" file, at
 * later times. With "distinct", no two samples have the same stack.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "format/abi/record.h"
#include "format/data/format.h"

#define PLAIN_FIELDS                                                                \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_CALLCHAIN)
#define SECONDS_APART 1000
/* A sample's number is written in its stack as this many frames, each one of 16 callers. */
#define DIGITS 6
#define BASE 16

struct plain_sample {
	struct record_header header;
	u64 ip, ids, time, period, depth;
	u64 chain[RECORD_MAX_SIZE / sizeof(u64) + DIGITS];
} __unaligned;

/* Sampled addresses that lie well apart, and so in different functions. */
static bool choose_callers(const char *next, const char *end, u64 *callers)
{
	const struct record_header *record;
	size_t count = 0;

	while (count < BASE && (record = record__next(&next, end))) {
		bool is_new = record->type == PERF_RECORD_SAMPLE &&
			      record__cpumode(record) == PERF_RECORD_MISC_USER;
		u64 ip = is_new ? ((const struct plain_sample *)record)->ip : 0;

		for (size_t i = 0; i < count; i++)
			is_new &= ip - callers[i] + 8192 > 16384;
		if (is_new)
			callers[count++] = ip;
	}
	return count == BASE;
}

static void write_sample(const struct record_header *record, u64 round, const u64 *callers)
{
	static struct plain_sample sample;
	static u64 number;

	memcpy(&sample, record, record->size);
	sample.time += round * SECONDS_APART * NSEC_PER_SEC;
	for (u64 digit = 0, rest = number++; callers && digit < DIGITS; digit++, rest /= BASE) {
		sample.chain[sample.depth++] = callers[rest % BASE];
		sample.header.size += sizeof(u64);
	}
	fwrite(&sample, sample.header.size, 1, stdout);
}

/* The whole old file stays in front, since the table of features points into it. */
static void lengthen(const char *file, size_t size, u64 times, const u64 *callers)
{
	struct file_header header = *(const struct file_header *)file;
	const char *data = file + header.data.offset, *end = data + header.data.size;
	const struct record_header *record;
	size_t nr_features = 0;

	fwrite(file, ALIGN_UP(size, sizeof(u64)), 1, stdout);
	header.data.offset = (u64)ftell(stdout);
	for (u64 round = 0; round < times; round++) {
		for (const char *next = data; (record = record__next(&next, end));) {
			if (record->type == PERF_RECORD_SAMPLE)
				write_sample(record, round, callers);
			else if (!round || record->type == RECORD_FINISHED_ROUND)
				fwrite(record, record->size, 1, stdout);
		}
	}
	header.data.size = (u64)ftell(stdout) - header.data.offset;
	for (size_t i = 0; i < ARRAY_SIZE(header.features); i++)
		nr_features += (size_t)__builtin_popcountll(header.features[i]);
	fwrite(end, sizeof(struct file_section), nr_features, stdout);
	rewind(stdout);
	fwrite(&header, sizeof(header), 1, stdout);
}

int main(int argc, char **argv)
{
	int fd = argc >= 3 ? open(argv[1], O_RDONLY) : -1;
	const struct file_header *header;
	struct stat status;
	u64 callers[BASE];
	const char *file = fstat(fd, &status) ? MAP_FAILED :
						mmap(NULL, (size_t)status.st_size, PROT_READ,
						     MAP_PRIVATE, fd, 0);

	header = (const void *)file;
	if (file == MAP_FAILED || header->magic != FILE_MAGIC ||
	    ((const struct perf_event_attr *)(file + header->attrs.offset))->sample_type !=
		    PLAIN_FIELDS ||
	    !choose_callers(file + header->data.offset,
			    file + header->data.offset + header->data.size, callers)) {
		fputs("usage: lengthen FILE TIMES [distinct] >NEW, of one event with stacks\n",
		      stderr);
		return 1;
	}
	lengthen(file, (size_t)status.st_size, strtoull(argv[2], NULL, 10),
		 argc > 3 ? callers : NULL);
	return fclose(stdout) != 0;
}
